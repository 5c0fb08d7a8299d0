"""Kimi Code's logs, one for each agent: SESSION/agents/AGENT/wire.jsonl. A fork copies them line for line."""

from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation.recording import PROSE, SUMMARY, THINKING, Recording, Request, Usage
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.json_lines import Json, count, optional_count, text, text_of, text_size, time_of
from ctxsieve.hosts.kimi.install import HOST


def find() -> list[Path]:
    return sorted(Path(HOST.folder(), "sessions").glob("*/*/agents/*/wire.jsonl"))


def recognises(head: bytes) -> bool:
    return json_lines.opening(head).startswith(b'{"type":"metadata","protocol_version":')


def read(path: Path) -> Iterator[Recording]:
    recording = Recording("kimi", path.stem)
    folder = path.absolute().parent
    if folder.parent.name == "agents":
        recording.id = folder.parent.parent.name
        recording.agent = "" if folder.name == "main" else folder.name
    json_lines.read_lines(path, recording, _Wire(recording).add)
    yield json_lines.finished(recording)


class _Wire:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._step_id = ""
        self._step: Request | None = None
        self._model = ""  # a record of usage has only the user's alias for it

    def add(self, record: Json) -> None:
        match text(record, "type"):
            case "profile.bind" if "environmentDisclosure" in record:
                self._recording.project = text(record["environmentDisclosure"], "cwd")
            case "turn.prompt" | "turn.steer":
                self._recording.add_prompt(text_of(record["input"]))
            case "llm.request":
                self._model = text(record, "model")
            case "usage.record":
                self._add_usage(record)
            case "context.append_loop_event":
                self._add_event(record["event"])
            case "context.apply_compaction":
                self._recording.add_compaction(SUMMARY)

    def _add_usage(self, record: Json) -> None:
        tokens = record["usage"]
        read, written = optional_count(tokens, "inputCacheRead"), optional_count(tokens, "inputCacheCreation")
        usage = Usage(count(tokens, "inputOther"), read, written, count(tokens, "output"))
        time, model = time_of(record["time"]), self._model or text(record, "model")
        request_id = f"{self._step_id} {time} {usage}"
        if record.get("usageScope") != "turn":
            self._recording.add_aside(request_id, time, model, usage)
        elif self._step and not self._step.id:
            self._step.id, self._step.time, self._step.model, self._step.usage = request_id, time, model, usage
        else:  # the step was tried again
            self._step = self._recording.add_request(request_id, time, model, usage)

    def _add_event(self, event: Json) -> None:
        match text(event, "type"):
            case "step.begin":
                self._step_id = text(event, "uuid")
                self._step = self._recording.add_request("", 0, "", Usage())
            case "content.part" if self._step:
                part = event["part"]
                kind, key = (THINKING, "think") if part["type"] == "think" else (PROSE, "text")
                self._recording.add_reply(self._step, kind, text_size(part.get(key)))
            case "tool.call" if self._step:
                call_id, tool, given = text(event, "toolCallId"), text(event, "name"), event["args"]
                self._recording.add_call(self._step, call_id, tool, given, json_lines.json_size(given))
            case "tool.result":
                self._recording.add_result(text(event, "toolCallId"), text_size(event["result"]["output"]))
