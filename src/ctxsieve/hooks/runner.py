"""One run of a hook, for any host: the payload becomes an event, and the reply the host's own document."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable

from ctxsieve.conversation import events, pending_calls
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core import clock, hook_deadline, settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import dispatch, heartbeat
from ctxsieve.store.project_store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run(host: str, codec_name: str, arguments: list[str], given: bytes) -> str:
    """What to print for the payload `given`."""
    __import__(module := f"ctxsieve.hosts.{codec_name}.protocol")
    codec, payload = sys.modules[module], payload_of(given)
    event = codec.decode(host, "".join(arguments[:1]), payload)
    document = codec.encode(payload, event, respond(event, handle)) if event else ""
    return json.dumps(document) if document and not isinstance(document, str) else document or ""


def payload_of(given: bytes) -> dict[str, Any]:
    try:
        payload = json.loads(given.decode(errors="replace").removeprefix("\ufeff"))
    except ValueError as error:
        raise CtxError(f"the payload is not JSON: {error}") from None
    except RecursionError:
        raise CtxError("the payload is nested too deeply") from None
    if not isinstance(payload, dict):
        raise CtxError("the payload is not a JSON object")
    return payload


def respond(event: Event, handler: Callable[[Event, Store], Reply]) -> Reply:
    try:
        chosen = settings.load(event.project)
        complaint = ""
    except CtxError as error:
        chosen = settings.Settings()
        chosen.switch_off()
        complaint = f"ctx is off until this is fixed: {error}" * (event.kind == events.START)
    if event.kind == events.PROMPT:
        from ctxsieve.hosts.claude_code.config import permission_files

        event.rule_files = permission_files(event.project)
    with Store.of_project(event.project, chosen, hook_deadline.LOCK_WAIT) as store:
        store.ask_for_time, event.time = hook_deadline.extend, clock.stamp()
        if event.dedup_key and pending_calls.is_duplicate(store, event):
            return Reply()
        reply = handler(event, store)
        reply.notice = " ".join([complaint, reply.notice, *store.notices]).strip()
        store.leave_open()
    if store.exists:
        heartbeat.note(event.host, event.kind)
    if reply.to_index:
        from ctxsieve.finder.index import background

        background.start(reply.to_index)
    return reply


def handle(event: Event, store: Store) -> Reply:
    if event.tool.parts:
        return _handle_parts(event, store)
    if event.kind == events.BEFORE_TOOL:
        line = event.tool.label.lower() if event.tool.kind == events.SHELL else ""
        return ("ctx" in line and "run" in line and _to_ctx_run(event)) or dispatch.handle(event, store)
    if event.kind in (events.START, events.END):
        hook_deadline.extend(10)  # for git, and for self-tests
    if event.tool.spill:
        hook_deadline.allow_for(os.path.getsize(event.tool.spill))
    reply = dispatch.handle(event, store)
    if event.kind == events.START:
        from ctxsieve.store.daily_sweep import sweep_all

        sweep_all()
    return reply


def _handle_parts(event: Event, store: Store) -> Reply:
    whole = Reply()
    for part in event.tool.parts:
        event.tool = part
        if (reply := handle(event, store)).denial:
            return reply
        whole.context, whole.to_index = whole.context or reply.context, whole.to_index or reply.to_index
    return whole


def _to_ctx_run(event: Event) -> Reply | None:
    """The host's rules see only `ctx run`, so ctx applies them to the command inside."""
    from ctxsieve.core.paths import project_root
    from ctxsieve.hosts.claude_code.config import permission_files
    from ctxsieve.permissions.bash_rules import CommandRules, Denial
    from ctxsieve.permissions.read_rules import ReadRules

    hook_deadline.extend(20)  # running out of time would let the command through
    sources = permission_files(event.project)
    rules = CommandRules(sources, ReadRules(sources, project_root(event.project)))
    try:
        objection = rules.judge_wrapped(event.tool.label, cwd=event.cwd)
    except CtxError as error:
        objection = Denial("unknown", str(error))
    if objection is None:
        return None
    reply = Reply(denial=f"[ctx] {objection.reason}")
    reply.may_ask = objection.kind != "deny"
    return reply
