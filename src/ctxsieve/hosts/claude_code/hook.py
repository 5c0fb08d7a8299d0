"""One run of `ctx hook claude-code`."""

from __future__ import annotations

import json
import os

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import dispatch, events, running
from ctxsieve.hooks.events import Event, Reply
from ctxsieve.hosts import deadline
from ctxsieve.hosts.claude_code import codec
from ctxsieve.store import accounts
from ctxsieve.store.project import Store


def run(arguments: list[str], given: bytes) -> str:
    """What to print for the payload `given`: one JSON document, or nothing."""
    if arguments[:1] == [codec.TRAP_EVENT]:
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
        if event.kind == events.START:
            reply.notice = f"ctx is off until this is fixed: {error}"
        chosen = settings.Settings()
        chosen.switch_off()
    with Store.of_project(event.project, chosen, deadline.LOCK_WAIT) as store:
        if chosen.blueprint_hooks and event.kind == events.END:
            deadline.extend(10)  # for git
        if event.kind == events.BEFORE_TOOL:
            reply = _before_tool(event, store)
        elif event.kind == events.START:
            reply = _start(event, store)
        else:
            reply = _after(event, store)
        reply.notice = " ".join([reply.notice, *store.notices]).strip()
    if reply.wants_index:
        from ctxsieve.hosts import indexer

        indexer.start(event.project)
    return reply


def _start(event: Event, store: Store) -> Reply:
    from ctxsieve.hosts.claude_code import trap
    from ctxsieve.store.housekeeping import sweep_all

    deadline.extend(10)  # the first start runs the trap's self-test
    store.wait = 8  # a compaction that went unrecorded would leave ctx believing in text that is gone
    reply = dispatch.handle(event, store)
    if store.settings.sieve_enabled and store.settings.sieve_exit_trap:
        trap.arm(event.session, event.project)
    sweep_all()
    return reply


def _before_tool(event: Event, store: Store) -> Reply:
    line = event.tool.label.lower() if event.tool.kind == events.SHELL else ""
    if "ctx" in line and "run" in line and (objection := _to_ctx_run(event)):
        return objection
    reply = dispatch.handle(event, store)
    if event.tool.kind in (events.SHELL, events.OTHER) and store.settings.sieve_enabled and not reply.denial:
        running.announce(store, event)
    return reply


def _to_ctx_run(event: Event) -> Reply | None:
    """The host's rules see only `ctx run`, so ctx applies them to the command inside."""
    from ctxsieve.core.paths import project_root
    from ctxsieve.hosts.claude_code.places import permission_files
    from ctxsieve.policy.commands import CommandRules, Objection
    from ctxsieve.policy.read_rules import ReadRules

    sources = permission_files(event.project)
    rules = CommandRules(sources, ReadRules(sources, project_root(event.project)))
    try:
        objection = rules.judge_wrapped(event.tool.label, cwd=event.cwd)
    except CtxError as error:
        objection = Objection("unknown", str(error))
    if objection is None:
        return None
    reply = Reply(denial=f"[ctx] {objection.reason}")
    reply.may_ask = objection.kind != "deny"
    return reply


def _after(event: Event, store: Store) -> Reply:
    tool = event.tool
    handle = running.finish(store, event) if tool.kind == events.SHELL and store.settings.sieve_enabled else None
    if handle is None:
        if tool.spill:
            deadline.allow_for(os.path.getsize(tool.spill))
        return dispatch.handle(event, store)
    reply, tool.handle = Reply(), handle  # the trap has dealt with this result
    dispatch.remember(event, store)
    if tool.text is not None and handle not in tool.text:
        from ctxsieve.hosts.claude_code import trap

        trap.ban("a rewritten output did not reach the model")
        reply.context = f"[ctx] The whole output of this command is in {handle}: use ctx_show or ctx_search."
        accounts.book(store, event.session, accounts.INJECTED, 0, len(reply.context) + tool.baseline)
    return reply
