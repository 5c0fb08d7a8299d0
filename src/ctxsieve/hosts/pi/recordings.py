"""Pi's sessions. The entries form a tree, but every branch was paid for, so they are read in the order written."""

import os
from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation.recording import PROSE, SUMMARY, SWEEP, THINKING, Recording, Usage
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.json_lines import Json, count, optional_count, optional_text, text, text_of, text_size, time_of
from ctxsieve.hosts.pi.install import PI

_SWEEP_ENTRY = "ctx-sweep"  # as in sweeps.js


def find() -> list[Path]:
    """Oldest first, so that an original comes before its forks."""
    folder = os.environ.get("PI_CODING_AGENT_SESSION_DIR") or os.path.join(PI.folder(), "sessions")
    return sorted(Path(os.path.expanduser(folder)).rglob("*.jsonl"), key=lambda path: path.name)


def recognises(head: bytes) -> bool:
    return json_lines.opening(head).startswith(b'{"type":"session",')


def read(path: Path) -> Iterator[Recording]:
    recording = Recording("pi", path.stem)
    json_lines.read_lines(path, recording, _Session(recording).add)
    yield json_lines.finished(recording)


class _Session:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._model = ""  # a summary does not name its own

    def add(self, entry: Json) -> None:
        match text(entry, "type"):
            case "session":
                self._recording.id, self._recording.project = text(entry, "id"), text(entry, "cwd")
            case "model_change":
                self._model = text(entry, "modelId")
            case "message":
                self._add_message(entry, entry["message"])
            case "compaction":
                self._recording.add_compaction(SUMMARY)
                self._add_aside(entry, entry)
            case "branch_summary" | "usage":
                self._add_aside(entry, entry)
            case "custom" if entry["customType"] == _SWEEP_ENTRY:
                self._recording.add_compaction(SWEEP)

    def _add_message(self, entry: Json, message: Json) -> None:
        match text(message, "role"):
            case "user":
                self._recording.add_prompt(text_of(message["content"]))
            case "assistant":
                self._add_reply(entry, message)
            case "toolResult":
                self._add_aside(entry, message)  # the tool may have asked a model
                self._recording.add_result(text(message, "toolCallId"), text_size(message["content"]))

    def _add_reply(self, entry: Json, message: Json) -> None:
        self._model = optional_text(message, "responseModel") or text(message, "model")
        usage = _usage_of(message["usage"])
        request = self._recording.add_request(_id_of(entry), time_of(entry["timestamp"]), self._model, usage)
        for block in message["content"]:
            if block["type"] == "toolCall":
                size = json_lines.json_size(block["arguments"])
                self._recording.add_call(request, text(block, "id"), text(block, "name"), block["arguments"], size)
            elif block["type"] == "thinking":
                self._recording.add_reply(request, THINKING, text_size(block["thinking"]))
            else:
                self._recording.add_reply(request, PROSE, text_size([block]))

    def _add_aside(self, entry: Json, holder: Json) -> None:
        if holder.get("usage") is not None:
            model = optional_text(holder, "model") or self._model
            self._recording.add_aside(_id_of(entry), time_of(entry["timestamp"]), model, _usage_of(holder["usage"]))


def _id_of(entry: Json) -> str:
    """A fork keeps both. The id alone is too short to be unique beyond its file."""
    return f"{entry['timestamp']} {optional_text(entry, 'id')}"


def _usage_of(tokens: Json) -> Usage:
    read, written, hourly = (optional_count(tokens, key) for key in ("cacheRead", "cacheWrite", "cacheWrite1h"))
    return Usage(count(tokens, "input"), read, written, count(tokens, "output"), min(hourly, written))
