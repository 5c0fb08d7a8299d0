"""Deleting one memory, or the logs of conversations that are over."""

from __future__ import annotations

from ctxsieve.core.errors import CtxError
from ctxsieve.memory import log
from ctxsieve.memory.log import PREFIX
from ctxsieve.store.project import Store
from ctxsieve.store.purge import forget


def forget_one(store: Store, name: str) -> None:
    number = name.strip().removeprefix(PREFIX)
    found = log.select(store, "id = ?", int(number)) if number.isdecimal() and len(number) < 18 else []
    if not found:
        raise CtxError(f"this project has no memory {name!r}; `ctx recall QUERY` lists them, as {PREFIX}123")
    # Its repeats would take its place, and stored snapshots may quote it.
    note = found[0]
    where = "session = ? AND (kind = ? OR (kind, subject, text) = (?, ?, ?))"
    forget(store, where, note.session, log.SNAPSHOT, note.kind, note.subject, note.text)


def forget_ended(store: Store) -> None:
    """One that runs beside the caller's, or has been resumed, is not over."""
    last_events = "SELECT max(id) FROM events GROUP BY session"
    if store.exists:
        forget(store, f"session IN (SELECT session FROM events WHERE kind = ? AND id IN ({last_events}))", log.END)
