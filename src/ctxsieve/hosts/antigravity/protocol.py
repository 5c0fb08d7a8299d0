"""Antigravity's hooks, whose payloads hold no result and may not name their event."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

KINDS = {
    "run_command": events.SHELL,
    "view_file": events.READ,
    "grep_search": events.SEARCH,
    **dict.fromkeys(["write_to_file", "replace_file_content", "multi_replace_file_content"], events.EDIT),
}


shell_baseline = payloads.assumed_shell_baseline


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    if not (roots := payload.get("workspacePaths")):  # a hook does not run in the project, so only these name it
        return []
    session = payload.get("conversationId")
    prompt = payloads.first(payload, "lastUserInput")
    # PreInvocation comes before every request to the model. The count starts again with each prompt.
    if event_name == "PreInvocation" and prompt and not int(payload.get("invocationNum") or 0):
        kind = events.COMPACTION if prompt.strip() == "/compact" else events.PROMPT
        event = payloads.new_event(host, kind, session, payload.get("cwd"), roots[0])
        event.prompt = event.user_text = prompt
        event.can_inject = kind == events.PROMPT
        event.dedup_key = f"{payload.get('initialNumSteps')} {prompt}"
        return [event]
    tool = payload.get("toolCall") or {}
    if event_name != "PostToolUse" or tool.get("name") not in KINDS or not (tool_input := tool.get("args")):
        return []
    event = payloads.new_event(host, events.AFTER_TOOL, session, tool_input.get("Cwd") or payload.get("cwd"), roots[0])
    event.dedup_key = str(payload.get("stepIdx", ""))
    call = payloads.set_call(event, tool["name"], KINDS[tool["name"]], tool_input, tool.get("id"))
    call.path = call.path or payloads.first(tool_input, "AbsolutePath")
    call.pattern = payloads.first(tool_input, "Query")
    event.result.failed = bool(payload.get("error"))
    payloads.set_status(event)  # `error` stays empty when a command exits with a failure
    return [event]


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    return {"injectSteps": [{"ephemeralMessage": reply.context}]} if reply.context else {}
