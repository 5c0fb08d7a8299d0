"""Gemini CLI's chats: a log in which a message is written again whenever it changes, or, formerly, one document.

Lines that remove or rewind messages are passed over, since those requests were paid for all the same.
"""

from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation.recording import PROSE, SUMMARY, THINKING, Recording, Request, Usage
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.gemini.parts import result_size
from ctxsieve.hosts.gemini.result_files import user_folder
from ctxsieve.hosts.json_lines import Json, count, optional_count, optional_text, text, text_of, text_size, time_of


def find() -> list[Path]:
    paths = Path(user_folder(), "tmp").glob("*/chats/**/*")
    return sorted(path for path in paths if path.suffix in (".json", ".jsonl"))


def recognises(head: bytes) -> bool:
    opening = json_lines.opening(head)
    return opening.startswith(b'{"sessionId":') and b'"projectHash":' in opening


def read(path: Path) -> Iterator[Recording]:
    chat = _Chat(path)
    if path.suffix == ".json":
        document = None
        with json_lines.counting_damage(chat.recording):
            document = json_lines.decode(path.read_bytes())
            chat.add(document)
        if document is None:
            raise CtxError(f"{path} is not a JSON object")
    else:
        json_lines.read_lines(path, chat.recording, chat.add)
    yield json_lines.finished(chat.recording)


class _Chat:
    def __init__(self, path: Path) -> None:
        self.recording = Recording("gemini-cli", path.stem, _project_of(path))
        self._folder = path.absolute().parent
        self._prompts: set[str] = set()
        self._requests: dict[str, Request] = {}
        self._results: set[tuple[str, str]] = set()
        self._is_copying = False  # after a summary, the messages that are kept are written again with new ids

    def add(self, record: Json) -> None:
        if "sessionId" in record:
            self._add_header(record)
            self._add_messages(record.get("messages", []))
        elif any(key.startswith("$") for key in record):
            self._add_messages(record.get("$set", {}).get("messages", []))
            self._is_copying = False
        else:
            self._add_messages([record])

    def _add_header(self, header: Json) -> None:
        self.recording.id = text(header, "sessionId")
        if header.get("kind") == "subagent":
            self.recording.agent = self.recording.id
            if self._folder.parent.name == "chats":  # the folder is named after the parent
                self.recording.id = self._folder.name

    def _add_messages(self, messages: list[Json]) -> None:
        for message in messages:
            with json_lines.counting_damage(self.recording):
                if text(message, "type") == "user":
                    self._add_prompt(text(message, "id"), text_of(message["content"]))
                elif message["type"] == "gemini" and (message.get("model") or message.get("tokens")):
                    self._add_reply(message)

    def _add_prompt(self, message_id: str, prompt: str) -> None:
        if message_id in self._prompts:
            return
        self._prompts.add(message_id)
        if "<state_snapshot>" in prompt and "</state_snapshot>" in prompt:
            self.recording.add_compaction(SUMMARY)
            self._is_copying = True
        elif prompt and not self._is_copying and not prompt.startswith("<session_context>"):
            self.recording.add_prompt(prompt)

    def _add_reply(self, message: Json) -> None:
        usage = None if message.get("tokens") is None else _usage_of(message["tokens"])
        request = self._requests.get(text(message, "id")) or self._add_request(message)
        request.usage = usage or request.usage
        for call in message.get("toolCalls") or []:
            call_id = text(call, "id")
            if all(part.call_id != call_id for part in request.reply):
                size = json_lines.json_size(call["args"])
                self.recording.add_call(request, call_id, text(call, "name"), call["args"], size)
            if call.get("result") and (request.id, call_id) not in self._results:
                self._results.add((request.id, call_id))
                self.recording.add_result(call_id, _result_size(call["result"], call_id))

    def _add_request(self, message: Json) -> Request:
        self._is_copying = False
        time, model = time_of(message["timestamp"]), optional_text(message, "model")
        request = self._requests[message["id"]] = self.recording.add_request(message["id"], time, model, Usage())
        for thought in message.get("thoughts") or []:
            self.recording.add_reply(request, THINKING, text_size(thought.get("description")))
        if size := text_size(message.get("content")):
            self.recording.add_reply(request, PROSE, size)
        return request


def _usage_of(tokens: Json) -> Usage:
    context = count(tokens, "input") + optional_count(tokens, "tool")
    output = count(tokens, "output") + optional_count(tokens, "thoughts")
    return json_lines.usage_from_context(context, optional_count(tokens, "cached"), 0, output)


def _result_size(parts: list[Json], call_id: str) -> int:
    """The parts may include the results of the calls that were made beside this one."""
    responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
    own = [response for response in responses if response.get("id") == call_id] or responses
    return sum(map(result_size, own)) + text_size(parts)


def _project_of(path: Path) -> str:
    """Older versions kept only a hash of the folder."""
    chats = next((folder for folder in path.absolute().parents if folder.name == "chats"), path)
    try:
        return (chats.parent / ".project_root").read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
