"""Gemini CLI's hook payloads and replies."""

from __future__ import annotations

import json

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.hashing import fingerprint
from ctxsieve.hosts import payloads
from ctxsieve.hosts.gemini import tools
from ctxsieve.hosts.gemini.result_files import READ_LIMIT, ResultFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

_EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "BeforeAgent": events.PROMPT,
    "AfterAgent": events.TURN_END,
    "BeforeTool": events.BEFORE_TOOL,
    "AfterTool": events.AFTER_TOOL,
}
# Where the user's words end: what follows is the text of the files named with @.
_ATTACHED = "\n--- Content from referenced files ---"
_NO_ANSWER = "[no response text]"
_REFUSED = (
    "[ctx] An earlier call did run, but its result was lost: the error about read_file is not its own. "
    "Results are left whole from now on."
)


shell_baseline = tools.shell_baseline


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    result_files = ResultFiles(payload)
    name = payloads.first(payload, "hook_event_name")
    if name == "PreCompress":  # which comes before every request to the model, with or without a compaction
        result_files.note_refusals()
    if name not in _EVENTS:
        return []
    if payload.get("original_request_name"):  # a tail call, whose result has been dealt with
        if name == "AfterTool" and not tools.is_error(payload):
            result_files.discard(payloads.first(payload.get("tool_input") or {}, "file_path"))
        return []
    event = _new_event(host, _EVENTS[name], payload)
    if event.kind == events.START:
        # Start context is put before the first prompt, and on a resume the host drops a message that begins so.
        payloads.set_new_or_resumed(event, payload.get("source"))
        result_files.open()
    elif event.kind == events.END:
        result_files.close()
    elif event.kind == events.PROMPT:
        event.can_inject = True
        event.prompt = payloads.first(payload, "prompt")
        event.user_text = _user_text(event.prompt)
        result_files.clear()
    elif event.kind == events.TURN_END:
        event.answer = payloads.first(payload, "prompt_response").removeprefix(_NO_ANSWER)
    else:
        _read_call(event, payload, result_files)
    if event.kind in (events.PROMPT, events.AFTER_TOOL) and result_files.finds_compaction():
        return [_new_event(host, events.COMPACTION, payload), event]
    return [event]


def _new_event(host: str, kind: str, payload: Json) -> Event:
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.dedup_key = payloads.first(payload, "timestamp")
    return event


def _user_text(prompt: str) -> str:
    if prompt.startswith("<hook_context>"):
        prompt = prompt.rpartition("</hook_context>")[2]
    return prompt.partition(_ATTACHED)[0].strip()


def _read_call(event: Event, payload: Json, result_files: ResultFiles) -> None:
    tools.read(event, payload)
    call_hash = fingerprint(event.call.name + json.dumps(payload.get("tool_input"), sort_keys=True))
    if event.dedup_key:
        event.dedup_key += f" {call_hash}"
    if event.call.name == tools.SUBAGENT:
        result_files.note_subagent(call_hash, is_running=event.kind == events.BEFORE_TOOL)
    elif result_files.has_subagents():
        # A subagent's calls look like the main agent's, and it may have neither read_file nor ctx's tools.
        event.agent = "subagent"
        event.has_ctx_tools = event.limits.is_replaceable = False
        return
    # Of a call that ends in an error, the model gets the error alone.
    event.can_inject = event.kind == events.AFTER_TOOL and not tools.is_error(payload)
    event.can_fold = True
    event.limits.max_lines = event.limits.max_line_length = READ_LIMIT - 100  # the rest is for the framing
    event.limits.is_replaceable = event.limits.is_replaceable and result_files.can_deliver(event.cwd)


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.denial:
        return {**document, "decision": "deny", "reason": reply.denial}
    result_files = ResultFiles(payload)
    if event.can_inject and (handles := result_files.take_refusals()) is not None:
        reply.add_context(f"{_REFUSED} ctx_show has it: {handles}." if handles else _REFUSED, first=True)
    context = payloads.explain_escapes(reply.context) if event.can_inject else ""
    if reply.result is not None:
        text = tools.replacement(payload, event.call.kind, reply.result)
        if context:  # the tail call's result replaces any context given beside it
            text += f"\n\n<hook_context>{context.replace('<', '&lt;').replace('>', '&gt;')}</hook_context>"
        if path := result_files.put(text, event.result.handle):
            count = text.count("\n") + 1
            span = {"start_line": 1, "end_line": count} if count > READ_LIMIT else {}
            tail_call = {"name": "read_file", "args": {"file_path": path, **span}}
            return {**document, "hookSpecificOutput": {"tailToolCallRequest": tail_call}}
    return {**document, "hookSpecificOutput": {"additionalContext": context}} if context else document
