"""Antigravity's hooks, whose payloads hold no result and may not name their event."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

KINDS = {
    "run_command": events.SHELL,
    "view_file": events.READ,
    "grep_search": events.SEARCH,
    **dict.fromkeys(["write_to_file", "replace_file_content", "multi_replace_file_content"], events.EDIT),
}


def decode(host: str, name: str, payload: Json) -> Event | None:
    roots, call = payload.get("workspacePaths"), payload.get("toolCall") or {}
    if not roots:  # a hook does not run in the project, so nothing else tells of it
        return None
    session, said = payload.get("conversationId"), payloads.first(payload, "lastUserInput")
    # PreInvocation comes before every request to the model. The count starts again with each prompt.
    if name == "PreInvocation" and said and not int(payload.get("invocationNum") or 0):
        kind = events.COMPACTION if said.strip() == "/compact" else events.PROMPT
        event = payloads.new_event(host, kind, session, payload.get("cwd"), roots[0])
        event.prompt = event.user_text = said
        event.can_inject, event.dedup_key = kind == events.PROMPT, f"{payload.get('initialNumSteps')} {said}"
        return event
    if name != "PostToolUse" or call.get("name") not in KINDS:
        return None
    given = call.get("args") or {}
    event = payloads.new_event(host, events.AFTER_TOOL, session, given.get("Cwd") or payload.get("cwd"), roots[0])
    tool = event.tool = payloads.new_tool(call["name"], KINDS[call["name"]], given, call.get("id"))
    tool.path, tool.pattern = tool.path or payloads.first(given, "AbsolutePath"), payloads.first(given, "Query")
    tool.failed, event.dedup_key = bool(payload.get("error")), str(payload.get("stepIdx", ""))
    payloads.set_status(tool)  # `error` stays empty when a command exits with a failure
    return event if given else None


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    return {"injectSteps": [{"ephemeralMessage": reply.context}]} if reply.context else {}
