"""One run of a hook, for any host: the payload becomes events, and the reply becomes the host's own document."""

import json
import os
from collections.abc import Callable

from ctxsieve.conversation import events, pending_calls
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core import hook_deadline
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import Settings, load
from ctxsieve.hooks import dispatch, heartbeat
from ctxsieve.hosts import protocols
from ctxsieve.hosts.payloads import payload_of
from ctxsieve.store.project_store import Store

Handler = Callable[[HookContext, Reply], None]


def run(host: str, event_name: str, data: bytes) -> str:
    """What to print for the payload `data`."""
    protocol = protocols.load(host)
    payload = payload_of(data)
    decoded = protocol.decode(host, event_name, payload)
    if not decoded:
        return ""
    reply = _respond(decoded, getattr(protocol, "around", None))
    document = protocol.encode(payload, decoded[-1], reply)
    if isinstance(document, str):
        return document
    return json.dumps(document) if document else ""


def _respond(decoded: list[Event], around: Callable[[HookContext, Reply, Handler], None] | None) -> Reply:
    reply = Reply()
    settings = _load_settings(decoded[-1], reply)
    with Store.of_project(decoded[-1].project, settings, hook_deadline.LOCK_WAIT) as store:
        for event in decoded:
            if event.dedup_key and pending_calls.is_duplicate(store, event):
                reply.notice = ""  # the first delivery gave it
                continue
            if around:
                around(HookContext(event, store), reply, _handle)
            else:
                _handle(HookContext(event, store), reply)
            if store.exists or event.kind == events.HISTORY:  # which may come before a project's first start
                heartbeat.record(event.host, event.kind)
            if reply.denial:
                break
        if reply.result is not None or reply.context or reply.denial or reply.steering or reply.history:
            from ctxsieve.conversation import shown_texts

            shown_texts.record_reply(store, event, reply)
        reply.notice = " ".join([reply.notice, *store.notices]).strip()
        store.leave_open()
    return reply


def _load_settings(event: Event, reply: Reply) -> Settings:
    """Broken settings switch everything off. The user is told so once, when a conversation starts."""
    try:
        return load(event.project)
    except CtxError as error:
        if event.kind == events.START:
            reply.notice = f"ctx is off until this is fixed: {error}"
    settings = Settings()
    settings.switch_off()
    return settings


def _handle(context: HookContext, reply: Reply) -> None:
    event = context.event
    if event.kind == events.PROMPT:
        from ctxsieve.hosts.claude_code.config import permission_files

        event.rule_files = permission_files(event.project)
    if event.kind in (events.START, events.END, events.SWEEP):
        hook_deadline.extend(10)  # for git, for self-tests, and for a sweep of many small texts
    if event.result.overflow_file:
        hook_deadline.allow_for(os.path.getsize(event.result.overflow_file))
    dispatch.handle(context, reply)
    if event.kind == events.START:
        from ctxsieve.store.daily_sweep import sweep_all

        sweep_all()
