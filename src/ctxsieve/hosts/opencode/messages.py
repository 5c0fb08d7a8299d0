"""Adding OpenCode's messages to a recording. Version 1 keeps a message's parts apart, and version 2 inside it."""

from ctxsieve.conversation.recording import PROSE, SUMMARY, THINKING, Recording, Request, Usage
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.json_lines import Json, count, optional_count, text, text_size, time_of


def add_part_v1(recording: Recording, message: Json, part_id: str, part: Json) -> None:
    """Each step of a reply is a request."""
    kind = text(part, "type")
    if text(message, "role") == "user":
        if kind == "text" and not part.get("synthetic"):
            recording.add_prompt(text(part, "text"))
        return
    if kind == "step-start" or not recording.requests:
        recording.add_request("", 0, "", Usage())
    request = recording.requests[-1]
    if kind == "step-finish":
        step = part_id, time_of(message["time"]["created"]), text(message, "modelID"), _usage_of(part["tokens"])
        if request.id:  # the step's start is missing
            request = recording.add_request(*step)
        request.id, request.time, request.model, request.usage = step
        if message.get("summary"):
            request.is_aside = True
            recording.add_compaction(SUMMARY)
    elif kind == "tool":
        state = part["state"]
        _add_call(recording, request, text(part, "callID"), text(part, "tool"), state)
        recording.add_result(part["callID"], text_size(state.get("output") or state.get("error")))
    else:
        _add_words(recording, request, part)


def add_message_v2(recording: Recording, message_id: str, kind: str, message: Json) -> None:
    if kind == "user":
        recording.add_prompt(text(message, "text"))
    elif kind == "assistant":
        request = _add_request_v2(recording, message_id, message)
        for part in message["content"]:
            if part["type"] == "tool":
                state = part["state"]
                _add_call(recording, request, text(part, "id"), text(part, "name"), state)
                shown = state.get("content") or state.get("error", {}).get("message")
                recording.add_result(part["id"], text_size(shown))
            else:
                _add_words(recording, request, part)
    elif kind == "compaction":
        if "tokens" in message:
            _add_request_v2(recording, message_id, message).is_aside = True
        if message["status"] == "completed":
            recording.add_compaction(SUMMARY)


def _add_request_v2(recording: Recording, message_id: str, message: Json) -> Request:
    usage = Usage() if message.get("tokens") is None else _usage_of(message["tokens"])
    model = text(message["model"], "id") if "model" in message else ""
    return recording.add_request(message_id, time_of(message["time"]["created"]), model, usage)


def _add_call(recording: Recording, request: Request, call_id: str, tool: str, state: Json) -> None:
    recording.add_call(request, call_id, tool, state["input"], json_lines.json_size(state["input"]))


def _add_words(recording: Recording, request: Request, part: Json) -> None:
    if part["type"] in ("text", "reasoning"):
        recording.add_reply(request, PROSE if part["type"] == "text" else THINKING, text_size(part["text"]))


def _usage_of(tokens: Json) -> Usage:
    cache = tokens["cache"]
    usage = Usage(count(tokens, "input"), count(cache, "read"), count(cache, "write"), count(tokens, "output"))
    if usage.context + usage.output != tokens.get("total"):  # or else the output includes the reasoning already
        usage.output += optional_count(tokens, "reasoning")
    return usage
