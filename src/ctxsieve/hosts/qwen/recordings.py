"""Qwen Code's chats.

A chat has a telemetry event for each request, its subagents' too. Most requests also have a reply, in the chat or in
a subagent's file, with the same usage. An event that no reply claims is an aside, such as a summary.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation.recording import PROSE, SUMMARY, THINKING, Recording, Request, Usage
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.gemini.parts import result_size
from ctxsieve.hosts.json_lines import Json, count, optional_count, optional_text, text, text_of, text_size, time_of
from ctxsieve.hosts.qwen.install import HOST

# What a reply and an event call the input, the cached input, the output and the total.
_REPLY_KEYS = ("promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "totalTokenCount")
_EVENT_KEYS = ("input_token_count", "cached_content_token_count", "output_token_count", "total_token_count")


def find() -> list[Path]:
    folder = os.environ.get("QWEN_RUNTIME_DIR") or HOST.folder()
    return sorted(Path(os.path.expanduser(folder), "projects").glob("*/chats/**/*.jsonl"))


def recognises(head: bytes) -> bool:
    opening = json_lines.opening(head)
    return opening.startswith(b'{"uuid":') and b'"parentUuid":' in opening and b'"parts":' in head


def read(path: Path) -> Iterator[Recording]:
    unclaimed: dict[str, list[Request]] = defaultdict(list)
    chats = [_Chat(file, unclaimed) for file in (path, *_subagent_files(path))]
    for chat in chats:
        json_lines.read_lines(chat.path, chat.recording, chat.add)
    requests = chats[0].recording.requests
    for aside in (event for events in unclaimed.values() for event in events):
        requests.insert(sum(request.time <= aside.time for request in requests), aside)
    return (json_lines.finished(chat.recording) for chat in chats)


def _subagent_files(path: Path) -> list[Path]:
    chats = next((folder for folder in path.absolute().parents if folder.name == "chats"), path)
    return sorted((chats.parent / "subagents" / path.stem).glob("agent-*.jsonl"))


class _Chat:
    def __init__(self, path: Path, unclaimed: dict[str, list[Request]]) -> None:
        self.path = path
        self.recording = Recording("qwen-code", path.stem)
        self._unclaimed = unclaimed  # events, by their usage

    def add(self, record: Json) -> None:
        self.recording.id = text(record, "sessionId")
        self.recording.project = self.recording.project or optional_text(record, "cwd")
        if record.get("isSidechain"):
            self.recording.agent = text(record, "agentId")
        match text(record, "type"), record.get("subtype"):
            case "user", _:
                self.recording.add_prompt(text_of(record["message"]["parts"]))
            case "assistant", _:
                self._add_reply(record)
            case "tool_result", _:
                for part in record["message"]["parts"]:
                    if response := part.get("functionResponse"):
                        self.recording.add_result(optional_text(response, "id"), result_size(response))
            case "system", "chat_compression":
                self.recording.add_compaction(SUMMARY)
            case "system", "ui_telemetry":
                self._add_event(record, record["systemPayload"]["uiEvent"])

    def _add_event(self, record: Json, event: Json) -> None:
        # A fork copies a subagent's events but not its file, so they would look like new asides.
        if event["event.name"] != "qwen-code.api_response" or ("forkedFrom" in record and "subagent_name" in event):
            return
        usage = _usage_of(event, _EVENT_KEYS)
        request = Request(text(record, "uuid"), time_of(record["timestamp"]), text(event, "model"), usage, [])
        request.is_aside = True
        self._unclaimed[str(usage)].append(request)

    def _add_reply(self, record: Json) -> None:
        """A subagent's calls have a record of their own, with no usage. Its replies do not name the model."""
        tokens = record.get("usageMetadata")
        usage = _usage_of(tokens, _REPLY_KEYS) if tokens else Usage()
        request_id, time, model = text(record, "uuid"), time_of(record["timestamp"]), optional_text(record, "model")
        if events := self._unclaimed[str(usage)]:
            event = events.pop()
            model = model or event.model
        request = self.recording.add_request(request_id, time, model, usage)
        for part in record.get("message", {}).get("parts", []):
            if call := part.get("functionCall"):
                size = json_lines.json_size(call.get("args", ""))
                self.recording.add_call(request, optional_text(call, "id"), text(call, "name"), call.get("args"), size)
            elif "text" in part:
                self.recording.add_reply(request, THINKING if part.get("thought") else PROSE, text_size([part]))


def _usage_of(tokens: Json, keys: tuple[str, str, str, str]) -> Usage:
    context = count(tokens, keys[0])
    cached, output, total = (optional_count(tokens, key) for key in keys[1:])
    # Whether the output includes the reasoning depends on the provider. The total always does.
    return json_lines.usage_from_context(context, cached, 0, max(output, total - context))
