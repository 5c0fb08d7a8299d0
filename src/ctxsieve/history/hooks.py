"""History's part in a hook. Most events only need a file's stamp noted, so the rest is imported when it is needed."""

import os
import sqlite3

from ctxsieve.conversation import events
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core import files
from ctxsieve.core.errors import StoreError
from ctxsieve.history import records


def handle(context: HookContext, reply: Reply) -> None:
    """What earlier sweeps have done still holds once history is switched off, so that is checked only for new ones."""
    event = context.event
    if event.kind == events.AFTER_TOOL:
        _note_file(context)
    elif event.kind == events.SWEEP:
        _sweep(context, reply)
    elif event.kind == events.DELETED:
        _release(context)
    elif event.keeps_sweeps:
        _follow_compactions(context)
    if event.kind == events.HISTORY or (event.kind == events.START and not event.keeps_sweeps):
        keep_turns = context.settings.history_keep_turns if context.settings.history_enabled else None
        reply.history = {"keepTurns": keep_turns, "replacements": records.replacements(context.store, event)}


def _note_file(context: HookContext) -> None:
    event = context.event
    if context.settings.history_enabled and (path := _file_of(event)):
        path = os.path.join(event.cwd, os.path.expanduser(path))
        records.note_file(context.store, event, path, files.stamp(path))


def _file_of(event: Event) -> str:
    if not event.call.command:
        return event.call.path
    from ctxsieve.conversation.printed_files import printed_file

    printed = printed_file(event.call.command)
    return printed.path if printed else ""


def _sweep(context: HookContext, reply: Reply) -> None:
    from ctxsieve.history import request, sweep

    if not (context.settings.history_enabled and context.event.has_ctx_tools):
        return
    wanted = request.read(context.event.sweep)
    try:
        reply.history = {"replacements": sweep.carry_out(context, wanted)}
    except (StoreError, sqlite3.OperationalError) as error:
        cause = context.store.explain(error) if isinstance(error, sqlite3.Error) else error
        reply.notice = f"ctx left the history as it is: {cause}"
        raise
    reply.notice = sweep.notice(wanted)


def _follow_compactions(context: HookContext) -> None:
    """A host that takes a sweep as its compaction reports it as one, but there is no working state to restore."""
    event = context.event
    if event.kind == events.HISTORY:
        return
    if records.take_sweep(context.store, event.session) and event.kind == events.START and not event.inherits:
        event.restores = False
    if event.inherits and files.size_of(event.transcript):
        from ctxsieve.history import inherited

        inherited.pin(context.store, event.session, event.transcript)


def _release(context: HookContext) -> None:
    from ctxsieve.core.database import Transaction
    from ctxsieve.store import pins

    if context.store.exists:
        with Transaction(context.store.db) as db:
            pins.release(db, context.event.session)
            records.forget_replacements(db, context.event.session)
