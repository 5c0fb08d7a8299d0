"""Sending an event to each job that is switched on. A job's module is loaded only when it has something to do."""

from __future__ import annotations

from collections.abc import Callable

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.conversation.window import ContextWindow
from ctxsieve.core import database
from ctxsieve.store.project_store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    _T = TypeVar("_T")


def handle(event: Event, store: Store) -> Reply:
    view = ContextWindow(store, event)
    if event.kind == events.BEFORE_TOOL:
        return Reply(denial=_objection(view))
    if event.kind == events.SUBAGENT:
        from ctxsieve.sieve.hooks.routing import briefing

        reply = Reply()
        reply.context = briefing(view) if store.settings.sieve_enabled and event.can_inject else ""
        return reply
    reply = _despite_faults(store, "sieve", lambda: _after(view)) or Reply()
    state = remember(event, store)
    if store.settings.finder_enabled and _concerns_finder(event):
        from ctxsieve.finder.hooks import after

        _despite_faults(store, "finder", lambda: after(view, reply))
    reply.context = "\n\n".join(filter(None, [state, reply.context]))
    return reply


def _objection(view: ContextWindow) -> str:
    from ctxsieve.sieve.hooks import write_guard

    settings = view.store.settings
    if settings.blueprint_hooks:
        from ctxsieve.blueprint.hooks import before_tool

        if denial := before_tool(view):
            return denial
    denial = write_guard.before_tool(view)  # even with the sieve off, since a file may have been folded before
    if settings.routing_mode == "enforce" and not denial:
        from ctxsieve.sieve.hooks.routing import redirection

        denial = (advice := redirection(view.event)) and f"[ctx] Not run (routing.mode is enforce). {advice}"
    return denial


def _after(view: ContextWindow) -> Reply:
    settings, tool = view.store.settings, view.event.tool
    if tool.text is None and (settings.sieve_enabled or settings.blueprint_hooks or settings.finder_enabled):
        _note(view)
    if settings.blueprint_hooks:
        from ctxsieve.blueprint.hooks import after

        if reply := after(view):
            return reply
    if tool.text is None or not settings.sieve_enabled:
        return Reply()
    if tool.kind == events.READ:
        from ctxsieve.sieve.hooks.reads import after_read

        return after_read(view, tool.text)
    from ctxsieve.sieve.hooks.output import after_tool

    return after_tool(view, tool.text)


def _note(view: ContextWindow) -> None:
    from ctxsieve.conversation import tracking

    if view.event.kind in (events.START, events.COMPACTION):
        tracking.note_start(view)
    elif view.event.kind == events.PROMPT:
        tracking.note_prompt(view, view.event.prompt[:50_000])
    elif view.event.tool.kind in (events.WRITE, events.EDIT):
        tracking.note_edit(view)


def _concerns_finder(event: Event) -> bool:
    return event.kind in (events.START, events.PROMPT) or event.tool.may_have_edited


def remember(event: Event, store: Store) -> str:
    """Record the event, and give the working state if it is due."""
    if not (store.settings.memory_enabled and event.session):
        return ""
    from ctxsieve.memory import hooks

    _despite_faults(store, "memory", lambda: hooks.record(event, store))
    return _despite_faults(store, "memory", lambda: hooks.state_if_due(event, store)) or ""


def _despite_faults(store: Store, job: str, work: Callable[[], _T]) -> _T | None:
    """One job's fault must not cost the others their part of the reply."""
    try:
        return work()
    except Exception as error:
        store.log_error(job, error)
        if database.is_damage(error):
            store.set_aside_if_damaged()
        elif database.is_busy(error) or database.is_unwritable(error):
            store.note_gap()
        return None
