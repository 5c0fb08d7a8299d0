"""Claude Code's hook payloads and replies, and the exit trap's part in a hook."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events, pending_calls
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core import files
from ctxsieve.hosts import environment, payloads
from ctxsieve.hosts.claude_code import planning_tools, tools
from ctxsieve.store import savings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ctxsieve.conversation.context import HookContext
    from ctxsieve.hosts.protocols import Json

NAME = "claude-code"
_EVENTS = {
    **payloads.EVENTS_WITH_FAILURE,
    "SubagentStart": events.SUBAGENT,
    "Stop": events.TURN_END,  # a subagent has SubagentStop instead
    "CtxHistory": events.HISTORY,  # these two come from ctx's own hooks module
    "CtxSweep": events.SWEEP,
}


shell_baseline = tools.shell_baseline


def new_event(kind: str, session: str, cwd: str, project: str) -> Event:
    """An event with every capability, since Claude Code has them all."""
    event = Event(NAME, kind, session, cwd, project)
    event.has_ctx_tools = event.can_inject = event.can_fold = True
    event.reports_compactions = event.restores_at_start = event.limits.is_replaceable = True
    event.can_sweep = event.keeps_sweeps = event.defers_tools = True
    return event


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    kind = _EVENTS.get(payload.setdefault("hook_event_name", event_name))
    if kind is None or _is_another_hosts(payload):
        return []
    cwd = str(payload.get("cwd") or os.getcwd())
    event = new_event(kind, str(payload.get("session_id") or ""), cwd, environment.project_folder(cwd))
    event.agent = str(payload.get("agent_id") or "")
    event.transcript = str(payload.get("transcript_path") or "")
    event.sweep = payloads.as_object(payload.get("sweep"))
    event.can_steer = kind == events.COMPACTION and not event.agent
    if kind == events.START:
        payloads.set_start(event, payload.get("source"))
    elif kind == events.TURN_END:
        event.answer = payloads.first(payload, "last_assistant_message")
        event.can_inject = False  # text from this hook would make the agent go on
    elif kind == events.PROMPT:
        event.prompt = str(payload.get("prompt") or "")
        event.user_text = planning_tools.user_text(event.prompt)
    elif kind in (events.COMPACTION, events.END) and files.size_of(event.transcript):
        for time, failure in planning_tools.rejected_calls(event.transcript):
            rejected = new_event(events.AFTER_TOOL, event.session, event.cwd, event.project)
            rejected.time = time
            tools.read(rejected, failure)
            event.rejected.append(rejected)
    if "tool_name" in payload:
        tools.read(event, payload)
    if event.call.kind == events.EDIT:  # the hunks of its patch have spaces in place of tabs
        event.call.text_before = payloads.first(payloads.as_object(payload.get("tool_response")), "originalFile")
    if event.transcript:
        event.unbroken_since = lambda oldest, last_prompt: _unbroken_since(event.transcript, oldest, last_prompt)
    if payload.get("agent_type") and (event.call.kind != events.OTHER or kind in (events.SUBAGENT, events.SWEEP)):
        from ctxsieve.hosts.claude_code.subagents import has_ctx_tools

        event.has_ctx_tools = has_ctx_tools(str(payload["agent_type"]), event.project)
    return [event]


def _unbroken_since(transcript: str, oldest: float, last_prompt: float) -> float:
    from ctxsieve.hosts.claude_code import rewinds

    return rewinds.unbroken_since(transcript, oldest, last_prompt)


def _is_another_hosts(payload: Json) -> bool:
    """Copilot CLI, VS Code and Cursor run Claude Code's hooks too. They have their own, and read other replies."""
    # Claude Code could come to send a timestamp too, and that must not switch ctx off.
    is_copilot = "timestamp" in payload and ("COPILOT_CLI" in os.environ or "CLAUDE_CODE_ENTRYPOINT" not in os.environ)
    return is_copilot or not {"cursor_version", "hookEventName", "sessionId"}.isdisjoint(payload)


def encode(payload: Json, event: Event, reply: Reply) -> Json | str:
    if reply.steering:
        # PreCompact has no field for this. All that it prints is added to the request for the summary.
        return json.dumps({"for_the_summary": reply.steering.split("\n")}, ensure_ascii=False)
    if event.kind in (events.HISTORY, events.SWEEP):
        return {"history": reply.history, "systemMessage": reply.notice}
    fields = payloads.decision_fields(reply, can_ask=True)
    if reply.result is not None:
        fields["updatedToolOutput"] = tools.replacement(payload, reply.result)
    return payloads.reply_document(payload["hook_event_name"], reply, fields)


def around(context: HookContext, reply: Reply, handle: Callable[[HookContext, Reply], None]) -> None:
    """Set the exit trap at the start, tell it which calls are running, and take over the outputs that it rewrote."""
    event = context.event
    if not context.settings.sieve_enabled:
        handle(context, reply)
        return
    if event.kind == events.AFTER_TOOL and event.call.kind == events.SHELL:
        _check_rewrite(context, reply)
    handle(context, reply)
    if event.kind == events.BEFORE_TOOL and event.call.kind in (events.SHELL, events.OTHER) and not reply.denial:
        pending_calls.announce(context.store, event)
    elif event.kind == events.START and context.settings.sieve_exit_trap:
        from ctxsieve.hosts.claude_code import exit_trap

        exit_trap.arm(event.session, event.project)


def _check_rewrite(context: HookContext, reply: Reply) -> None:
    """If the trap rewrote this command's output, keep the sieve off it, and check that the host delivered it."""
    event = context.event
    if not (handle := pending_calls.finish(context.store, event)):
        return
    event.result.handle = handle
    reply.result_is_settled = True
    if event.result.text is not None and handle not in event.result.text:
        from ctxsieve.hosts.claude_code import exit_trap

        exit_trap.ban("a rewritten output did not reach the model")
        pointer = f"[ctx] The whole output of this command is in {handle}: use ctx_show or ctx_search."
        reply.add_context(pointer)
        savings.record(context.store, event.session, savings.INJECTED, 0, len(pointer) + event.limits.baseline)
