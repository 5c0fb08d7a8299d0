"""Claude Code's transcripts, read as the hook payloads that their conversations would have sent."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.conversation.events import Event
from ctxsieve.hosts.claude_code import protocol
from ctxsieve.hosts.claude_code.tools import MAX_FAILURE_BYTES

if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

_REMINDER = re.compile(r"(?:(?<!\n)\n++)?<system-reminder>.*?(?:</system-reminder>\n*|\Z)", re.DOTALL)


@dataclass
class TranscriptItem:
    """Something that entered the context, and the hook event that went with it, if any."""

    speaker: str  # "user", "model" or "tool"; empty where nothing entered
    text: str = ""
    event: Event | None = None
    call_id: str = ""  # of a tool's result
    edited: str = ""  # file text that the model had to know to make its edits


def items(path: Path) -> Iterator[TranscriptItem]:
    """The main conversation. Subagents' own calls are not in it."""
    calls: dict[str, Json] = {}
    started = False
    for record in _records(path):
        content = record["message"].get("content") if isinstance(record.get("message"), dict) else None
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
        if not started and content:
            started = True
            yield TranscriptItem("", event=_event(record, "SessionStart", source="startup"))
        if record.get("subtype") == "compact_boundary":
            yield TranscriptItem("", event=_event(record, "SessionStart", source="compact"))
        elif record.get("type") == "assistant":
            made = [block for block in blocks if _is_call(block)]
            calls |= {call.get("id", ""): call for call in made}
            yield _model_turn(_text(content), [call["input"] for call in made])
        elif record.get("type") == "user":
            if said := _text(content):
                typed = not (record.get("isMeta") or record.get("isCompactSummary"))
                yield TranscriptItem("user", said, _event(record, "UserPromptSubmit", prompt=said) if typed else None)
            for block in blocks:
                if call := calls.get(block.get("tool_use_id", "?")):
                    yield _result(record, call, block)


def _records(path: Path) -> Iterator[Json]:
    compacted_at = ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            try:
                record = json.loads(line)
            except ValueError:
                continue  # such as the last line of a conversation that is still going
            if not isinstance(record, dict) or record.get("isSidechain"):
                continue
            time = str(record.get("timestamp") or compacted_at)
            if record.get("subtype") == "compact_boundary":
                compacted_at = time
            if time >= compacted_at or record.get("isCompactSummary"):  # the others are copies that a sweep kept
                yield record


def _is_call(block: Json) -> bool:
    return block.get("type") == "tool_use" and isinstance(block.get("input"), dict)


def _model_turn(text: str, tool_inputs: list[Json]) -> TranscriptItem:
    edits = [edit for tool_input in tool_inputs for edit in tool_input.get("edits") or [tool_input]]
    edited = _flatten([edit.get("old_string") for edit in edits if isinstance(edit, dict)])
    return TranscriptItem("model", text + _flatten(tool_inputs), edited=edited)


def _result(record: Json, call: Json, block: Json) -> TranscriptItem:
    text = _text(block.get("content"))
    fields = {"tool_name": call.get("name", ""), "tool_input": call["input"]}
    if not block.get("is_error"):
        event = _event(record, "PostToolUse", tool_response=record.get("toolUseResult") or text, **fields)
    else:
        event = _event(record, "PostToolUseFailure", error=text, **fields)
    if event and (code := re.match(r"Exit code (\d{1,3})\n", text)) and event.result.failed:
        # The exit trap would have reached it.
        event.result.exit_code = int(code[1])
        event.limits.max_bytes = MAX_FAILURE_BYTES
        event.limits.is_replaceable = True
    return TranscriptItem("tool", text, event, str(call.get("id")))


def _event(record: Json, name: str, **fields: object) -> Event | None:
    try:
        (event,) = protocol.decode(protocol.NAME, name, {"session_id": "audit", "cwd": record.get("cwd"), **fields})
        if "timestamp" in record:
            event.time = datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, AttributeError, OSError):
        return None  # a result in an older form, which is then counted as it is
    return event


def _text(content: object) -> str:
    if isinstance(content, list):
        content = "\n".join(str(block["text"]) for block in content if isinstance(block, dict) and "text" in block)
    return _REMINDER.sub("", content) if isinstance(content, str) else ""


def _flatten(value: object) -> str:
    if isinstance(value, (dict, list)):
        return "\n".join(map(_flatten, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""
