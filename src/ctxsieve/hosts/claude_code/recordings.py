"""The usage in Claude Code's transcripts. They can be hundreds of megabytes, so texts are measured without decoding."""

import codecs
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Raw, Struct

from ctxsieve.conversation.recording import PROSE, SUMMARY, SWEEP, THINKING, Recording, Request, Usage
from ctxsieve.hosts.claude_code import config, loaded_tools, planning_tools
from ctxsieve.hosts.claude_code.protocol import NAME

_Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)] | None
_BUFFER_BYTES = 1 << 20


class _CacheWrites(Struct):
    ephemeral_1h_input_tokens: _Count = 0


class _Usage(Struct):
    input_tokens: _Count = 0
    cache_read_input_tokens: _Count = 0
    cache_creation_input_tokens: _Count = 0
    output_tokens: _Count = 0
    cache_creation: _CacheWrites | None = None


class _Block(Struct):
    type: str = ""
    text: Raw = Raw(b'""')
    thinking: Raw = Raw()
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    content: Raw = Raw()


class _Message(Struct):
    id: str = ""
    model: str = ""
    usage: _Usage | None = None
    content: str | list[_Block] = ""


class _Progress(Struct, rename="camel"):
    agent_id: str = ""
    message: "_Record | str | None" = None


class _Record(Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    timestamp: str = ""
    session_id: str = ""
    cwd: str = ""
    agent_id: str = ""
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    request_id: str | None = None
    request_ref: str | None = None
    message: _Message | None = None
    data: _Progress | None = None
    shape: Raw = Raw()
    attachment: Raw = Raw()


class _Typed(Struct):
    type: str = ""


_decode = msgspec.json.Decoder(_Record).decode


def find() -> list[Path]:
    return list(Path(config.config_folder(), "projects").glob("*/**/*.jsonl"))


def recognises(head: bytes) -> bool:
    return b'"sessionId"' in head or (b'"message"' in head and (b'"user"' in head or b'"assistant"' in head))


def read(path: Path) -> Iterator[Recording]:
    main = _Agent(Recording(NAME, path.stem))
    agents = {"": main}
    with path.open("rb", buffering=_BUFFER_BYTES) as file:
        for line in file:
            try:
                record = _decode(line.removeprefix(codecs.BOM_UTF8))
                name = (record.agent_id or "subagent") if record.is_sidechain else ""
                main.note_origin(record)
                # Older versions also copy a subagent's messages into its parent's file.
                if record.type == "progress" and record.data and isinstance(record.data.message, _Record):
                    name, record = record.data.agent_id or "subagent", record.data.message
                if name not in agents:
                    agents[name] = _Agent(Recording(NAME, "", agent=name))
                agents[name].take(record)
            except (ValueError, RecursionError):
                main.recording.damaged_lines += _is_damage(line)
    for agent in agents.values():
        agent.recording.id, agent.recording.project = main.recording.id, main.recording.project
        yield agent.recording


def _is_damage(line: bytes) -> bool:
    """A record of another type may use the same keys in its own way."""
    try:
        return msgspec.json.decode(line, type=_Typed).type in ("user", "assistant")
    except (ValueError, RecursionError):
        return bool(line.strip())


class _Agent:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._requests: dict[str, Request] = {}
        self._compacted_at = ""

    def note_origin(self, record: _Record) -> None:
        """A resumed conversation may start with copies from another, so the last id counts."""
        self.recording.id = record.session_id or self.recording.id
        self.recording.project = self.recording.project or record.cwd

    def take(self, record: _Record) -> None:
        if record.subtype == "compact_boundary":
            self._compacted_at = record.timestamp
            self.recording.add_compaction(SWEEP)  # unless a summary follows
        elif record.is_compact_summary:
            self.recording.add_compaction(SUMMARY)
        elif record.shape:
            self.recording.loaded_tools |= loaded_tools.in_shape(bytes(record.shape))
        elif record.attachment:
            self.recording.loaded_tools |= loaded_tools.in_attachment(bytes(record.attachment))
        elif record.type == "assistant" and record.message:
            self._take_reply(record, record.message)
        elif record.type == "user" and record.message and record.timestamp >= self._compacted_at:
            self._take_arrival(record, record.message)  # an earlier one is a copy that the compaction kept

    def _take_reply(self, record: _Record, message: _Message) -> None:
        """Each block of a reply has a line of its own, and each line has the usage so far."""
        usage = _usage_of(message.usage or _Usage())
        if not usage.context + usage.output:  # the host made it up, or it is a copy that a compaction kept
            return
        key = f"{message.id} {record.request_id or record.request_ref}"
        if not (request := self._requests.get(key) if message.id else None):
            time = datetime.fromisoformat(record.timestamp).timestamp() if record.timestamp else 0.0
            unique = f"{message.id} {record.request_id or record.timestamp}"  # a gateway may reuse its ids
            request = self._requests[key] = self.recording.add_request(unique, time, message.model, usage)
        elif usage.context + usage.output > request.usage.context + request.usage.output:
            request.usage = usage
        for block in message.content if isinstance(message.content, list) else ():
            if block.type == "tool_use":
                self.recording.add_call(request, block.id, block.name, _decoded(block.input), len(block.input))
            elif block.type == "thinking":
                self.recording.add_reply(request, THINKING, len(block.thinking))
            else:
                self.recording.add_reply(request, PROSE, len(block.text))

    def _take_arrival(self, record: _Record, message: _Message) -> None:
        texts = [message.content] if isinstance(message.content, str) else []
        for block in message.content if isinstance(message.content, list) else ():
            if block.type == "tool_result":
                self.recording.add_result(block.tool_use_id, len(block.content))
            else:
                texts.append(str(_decoded(block.text) or ""))
        if not record.is_meta and (typed := planning_tools.user_text("\n".join(texts))):
            self.recording.add_prompt(typed)


def _usage_of(usage: _Usage) -> Usage:
    written = usage.cache_creation_input_tokens or 0
    hourly = min(written, usage.cache_creation.ephemeral_1h_input_tokens or 0) if usage.cache_creation else 0
    return Usage(usage.input_tokens or 0, usage.cache_read_input_tokens or 0, written, usage.output_tokens or 0, hourly)


def _decoded(raw: Raw) -> object:
    try:
        return msgspec.json.decode(raw)
    except ValueError:  # such as half of a surrogate pair
        return None
