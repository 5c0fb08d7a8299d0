"""Gemini CLI's hook payloads and replies."""

from __future__ import annotations

import json

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.hashing import fingerprint
from ctxsieve.hooks import runner
from ctxsieve.hosts import payloads
from ctxsieve.hosts.gemini import tools
from ctxsieve.hosts.gemini.result_files import READ_LIMIT, ResultFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

_EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "BeforeAgent": events.PROMPT,
    "BeforeTool": events.BEFORE_TOOL,
    "AfterTool": events.AFTER_TOOL,
}
# Where the user's words end: what follows is the text of the files named with @.
_ATTACHED = "\n--- Content from referenced files ---"
_REFUSED = (
    "[ctx] An earlier call did run, but its result was lost: the error about read_file is not its own. "
    "Results are left whole from now on."
)


def decode(host: str, name: str, payload: Json) -> Event | None:
    desk, name = ResultFiles(payload), payloads.first(payload, "hook_event_name")
    if name == "PreCompress":  # which comes before every request to the model, with or without a compaction
        desk.note_refusals()
    if name not in _EVENTS:
        return None
    if payload.get("original_request_name"):  # a tail call, whose result has been dealt with
        if name == "AfterTool" and not (payload.get("tool_response") or {}).get("error"):
            desk.discard(payloads.first(payload.get("tool_input") or {}, "file_path"))
        return None
    event = _event(host, _EVENTS[name], payload)
    if event.kind == events.START:
        # Start context is put before the first prompt, and on a resume the host drops a message that begins so.
        event.inherits = event.restores = payload.get("source") == "resume"
        event.is_new = not event.restores
        desk.open()
    elif event.kind == events.END:
        desk.close()
    elif event.kind == events.PROMPT:
        event.prompt, event.can_inject = payloads.first(payload, "prompt"), True
        event.user_text = _own_words(event.prompt)
        desk.clear()
    else:
        _read_call(event, payload, desk)
    if event.kind in (events.PROMPT, events.AFTER_TOOL) and desk.finds_compaction():
        runner.respond(_event(host, events.COMPACTION, payload), runner.handle)
    return event


def _event(host: str, kind: str, payload: Json) -> Event:
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.dedup_key = payloads.first(payload, "timestamp")
    return event


def _own_words(prompt: str) -> str:
    if prompt.startswith("<hook_context>"):
        prompt = prompt.rpartition("</hook_context>")[2]
    return prompt.partition(_ATTACHED)[0].strip()


def _read_call(event: Event, payload: Json, desk: ResultFiles) -> None:
    tool = event.tool = tools.decode(payload, event.cwd)
    call = fingerprint(tool.name + json.dumps(payload.get("tool_input"), sort_keys=True))
    event.dedup_key = event.dedup_key and f"{event.dedup_key} {call}"
    if tool.name == tools.SUBAGENT:
        desk.note_errand(call, is_running=event.kind == events.BEFORE_TOOL)
    elif desk.has_errands():
        # A subagent's calls look like the main agent's, and it may have neither read_file nor ctx's tools.
        event.agent, event.has_ctx_tools, tool.is_replaceable = "subagent", False, False
        return
    # Of a call that ends in an error, the model gets the error alone.
    event.can_inject = event.kind == events.AFTER_TOOL and not tools.is_error(payload)
    event.can_fold = True
    tool.most_lines, tool.widest_line = READ_LIMIT - 100, READ_LIMIT - 100  # with room for the framing
    tool.is_replaceable = tool.is_replaceable and desk.can_deliver(event.cwd)


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.denial:
        return {**document, "decision": "deny", "reason": reply.denial}
    desk, context = ResultFiles(payload), reply.context * event.can_inject
    if event.can_inject and (handles := desk.take_refusals()) is not None:
        context = f"{_REFUSED}{f' ctx_show has it: {handles}.' * bool(handles)}\n\n{context}".strip()
    context = payloads.before_escaping(context)
    if reply.result is not None:
        text = tools.replacement(payload, event.tool, reply.result)
        if context:  # the tail call's result replaces any context given beside it
            text += f"\n\n<hook_context>{context.replace('<', '&lt;').replace('>', '&gt;')}</hook_context>"
        if path := desk.put(text, event.tool.handle):
            tail = {"name": "read_file", "args": {"file_path": path}}
            return {**document, "hookSpecificOutput": {"tailToolCallRequest": tail}}
    return {**document, "hookSpecificOutput": {"additionalContext": context}} if context else document
