"""One run of `ctx hook claude-code`."""

from __future__ import annotations

import json
import os

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import events, results, running
from ctxsieve.hooks.events import Event, Reply
from ctxsieve.hosts import deadline
from ctxsieve.hosts.claude_code import codec, trap
from ctxsieve.store.project import Store


def run(arguments: list[str], given: bytes) -> str:
    """What to print for the payload `given`: one JSON document, or nothing."""
    if arguments[:1] == [trap.EVENT]:
        from ctxsieve.hosts.claude_code.capture import rewrite

        rewrite(int(arguments[1]), arguments[2], arguments[3], os.fsdecode(given))
        return ""
    try:
        payload = json.loads(given.decode("utf-8-sig", "replace"))
    except ValueError as error:
        raise CtxError(f"the payload is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise CtxError("the payload is not a JSON object")
    if arguments:
        payload.setdefault("hook_event_name", arguments[0])
    event = codec.decode(payload)
    document = codec.encode(payload, _handle(event)) if event else None
    return json.dumps(document) if document else ""


def _handle(event: Event) -> Reply:
    reply = Reply()
    try:
        chosen = settings.load(event.project)
    except CtxError as error:
        if event.kind != events.START:
            raise
        reply.notice = f"ctx is off until this is fixed: {error}"
        return reply
    if not chosen.sieve_enabled:
        return reply
    with Store.of_project(event.project, chosen, deadline.LOCK_WAIT) as store:
        if event.kind == events.START:
            _start(event, store)
        elif event.kind == events.AFTER_TOOL:
            reply = _after_tool(event, store)
        elif event.tool.kind == events.SHELL and chosen.sieve_exit_trap and os.name != "nt":
            running.announce(store, event)
        reply.notice = " ".join(store.notices)
    return reply


def _start(event: Event, store: Store) -> None:
    from ctxsieve.store.housekeeping import sweep_all

    deadline.extend(10)  # the first start runs the trap's self-test
    if store.settings.sieve_exit_trap:
        trap.arm(event.session, event.project)
    sweep_all()


def _after_tool(event: Event, store: Store) -> Reply:
    tool = event.tool
    handle = running.finish(store, event) if tool.kind == events.SHELL else None
    if handle is None:
        if tool.spill:
            deadline.allow_for(os.path.getsize(tool.spill))
        return results.after_tool(event, store)
    reply = Reply()
    if tool.text is not None and handle not in tool.text:
        trap.ban("a rewritten output did not reach the model")
        reply.context = f"[ctx] The whole output of this command is in {handle}: use ctx_show or ctx_search."
    return reply
