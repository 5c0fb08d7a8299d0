"""One run of `ctx hook claude-code`: what every host's hook does, and the exit trap's part."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events, pending_calls
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hooks import dispatch, runner
from ctxsieve.hosts.claude_code import protocol
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store


def run(arguments: list[str], given: bytes) -> str:
    """What to print for the payload `given`: one JSON document, or nothing."""
    if arguments[:1] == [protocol.TRAP_EVENT]:
        from ctxsieve.hosts.claude_code.exit_trap_rewrite import rewrite

        rewrite(int(arguments[1]), arguments[2], arguments[3], os.fsdecode(given))
        return ""
    payload = runner.payload_of(given)
    if arguments:
        payload.setdefault("hook_event_name", arguments[0])
    event = protocol.decode(payload)
    document = protocol.encode(payload, runner.respond(event, _handle)) if event else None
    return json.dumps(document) if document else ""


def _handle(event: Event, store: Store) -> Reply:
    if not store.settings.sieve_enabled:
        return runner.handle(event, store)
    is_shell = event.tool.kind == events.SHELL
    if event.kind == events.AFTER_TOOL and is_shell and (handle := pending_calls.finish(store, event)):
        return _after_the_trap(event, store, handle)
    reply = runner.handle(event, store)
    if event.kind == events.BEFORE_TOOL and (is_shell or event.tool.kind == events.OTHER) and not reply.denial:
        pending_calls.announce(store, event)
    elif event.kind == events.START and store.settings.sieve_exit_trap:
        from ctxsieve.hosts.claude_code import exit_trap

        exit_trap.arm(event.session, event.project)
    return reply


def _after_the_trap(event: Event, store: Store, handle: str) -> Reply:
    reply, tool = Reply(), event.tool
    tool.handle = handle
    dispatch.remember(event, store)
    if tool.text is not None and handle not in tool.text:
        from ctxsieve.hosts.claude_code import exit_trap

        exit_trap.ban("a rewritten output did not reach the model")
        reply.context = f"[ctx] The whole output of this command is in {handle}: use ctx_show or ctx_search."
        savings.record(store, event.session, savings.INJECTED, 0, len(reply.context) + tool.baseline)
    return reply
