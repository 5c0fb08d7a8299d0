"""Codex's rollouts. A reply's items come first, and its usage after them."""

from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation.recording import PROSE, SUMMARY, THINKING, Recording, Request, Usage
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.codex.config import config_folder
from ctxsieve.hosts.json_lines import Json, count, optional_count, optional_text, text, text_of, text_size, time_of


def find() -> list[Path]:
    """Oldest first, so that an original comes before its forks."""
    folders = (Path(config_folder(), name) for name in ("sessions", "archived_sessions"))
    return sorted((path for folder in folders for path in folder.rglob("rollout-*.jsonl")), key=lambda path: path.name)


def recognises(head: bytes) -> bool:
    return b'"type":"session_meta"' in json_lines.opening(head)


def read(path: Path) -> Iterator[Recording]:
    rollout = _Rollout(Recording("codex", path.stem))
    json_lines.read_lines(path, rollout.recording, rollout.add)
    yield json_lines.finished(rollout.recording)


class _Rollout:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._origin = ""  # the thread in which this history began
        self._turn = ""
        self._model = ""
        self._open: Request | None = None  # its usage is yet to come
        self._response_id = ""  # of the last request
        self._is_counted = False  # the last reply has had its `token_usage_record`
        self._totals = Usage()

    def add(self, record: Json) -> None:
        payload = record["payload"]
        match text(record, "type"):
            case "session_meta":
                self._add_thread(payload)
            case "turn_context":
                self._open = None
                self._turn, self._model = optional_text(payload, "turn_id"), text(payload, "model")
            case "response_item":
                self._add_item(payload)
            case "event_msg":
                self._add_event(payload, record["timestamp"])
            case "token_usage_record":
                self._add_usage_record(payload, time_of(record["timestamp"]))
            case "compacted":
                if payload.get("compaction_response_id") == self._response_id != "":
                    self.recording.requests[-1].is_aside = True
                self._open = None
                self.recording.add_compaction(SUMMARY)

    def _add_thread(self, meta: Json) -> None:
        """The first is the file's own. Any others open the history that it has copied."""
        is_own = not self._origin
        thread = text(meta, "id")
        self._origin = optional_text(meta, "forked_from_id") or thread
        if not is_own:
            return
        self._is_counted = "history_base" in meta  # such a fork inherits its totals, and copies nothing
        self.recording.project = optional_text(meta, "cwd")
        self.recording.id = optional_text(meta, "session_id") or _parent_of(meta) or thread
        self.recording.agent = thread if self.recording.id != thread else ""

    def _add_event(self, event: Json, timestamp: object) -> None:
        """Prompts are taken from events, since the items of the user's role also hold Codex's own instructions."""
        match event:
            case {"type": "user_message", "message": prompt}:
                self.recording.add_prompt(text_of(prompt))
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": prompt}}:
                self.recording.add_prompt(text_of(prompt))
            case {"type": "token_count", "info": info} if info is not None:
                self._add_token_count(info, time_of(timestamp))

    def _add_item(self, item: Json) -> None:
        kind = text(item, "type")
        if kind == "message" and item["role"] == "assistant":
            self.recording.add_reply(self._replying(), PROSE, text_size(item["content"]))
        elif kind == "reasoning":
            self.recording.add_reply(self._replying(), THINKING, text_size(item.get("content") or item["summary"]))
        elif kind == "agent_message":
            self.recording.add_prompt(text_of(item["content"]))
        elif kind.endswith("_call"):
            given = item.get("arguments") or item.get("input") or item.get("action") or ""
            call_id, size = optional_text(item, "call_id"), json_lines.json_size(given)
            self.recording.add_call(self._replying(), call_id, _tool_of(item), _input_of(given), size)
        elif kind == "tool_search_output":
            self.recording.add_result(optional_text(item, "call_id"), json_lines.json_size(item["tools"]))
        elif kind.endswith("_call_output"):
            self.recording.add_result(text(item, "call_id"), text_size(item["output"]))

    def _add_usage_record(self, record: Json, time: float) -> None:
        usage = _usage_of(record["usage"])
        response_id = optional_text(record, "response_id")
        # A local model's response ids may repeat.
        request_id = f"{text(record, 'turn_id')} {response_id} {usage}"
        self._close(request_id, time, optional_text(record, "model") or self._model, usage)
        self._response_id, self._is_counted = response_id, True

    def _add_token_count(self, info: Json, time: float) -> None:
        """Older rollouts have only this event. It is repeated, so it stands for a request only if the totals moved."""
        totals, usage = _usage_of(info["total_token_usage"]), _usage_of(info["last_token_usage"])
        if totals != self._totals and not self._is_counted:
            # A fork's copy has a new time, so only the totals identify it.
            self._close(f"{self._origin} {self._turn} {totals}", time, self._model, usage)
        self._totals = totals

    def _replying(self) -> Request:
        self._is_counted = False
        self._open = self._open or self.recording.add_request("", 0, "", Usage())
        return self._open

    def _close(self, request_id: str, time: float, model: str, usage: Usage) -> None:
        request = self._replying()
        request.id, request.time, request.model, request.usage = request_id, time, model, usage
        self._open = None


def _usage_of(tokens: Json) -> Usage:
    read, written = optional_count(tokens, "cached_input_tokens"), optional_count(tokens, "cache_write_input_tokens")
    return json_lines.usage_from_context(count(tokens, "input_tokens"), read, written, count(tokens, "output_tokens"))


def _parent_of(meta: Json) -> str:
    match meta:
        case {"source": {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}}:
            return parent
    return ""


def _tool_of(call: Json) -> str:
    name = optional_text(call, "name") or text(call, "type").removesuffix("_call")
    namespace = optional_text(call, "namespace")
    return f"{namespace.removesuffix('__')}__{name}" if namespace.startswith("mcp__") else name


def _input_of(given: object) -> object:
    """A function's arguments are JSON in a string, unless the model got them wrong. A script or a patch is text."""
    try:
        decoded = json_lines.decode(given.encode()) if isinstance(given, str) else given
    except ValueError:
        return given
    match decoded:
        case {"command": [_, "-lc" | "-c", command]}:  # the older shell tool
            return command
    return decoded
