"""Deleting one memory, or the logs of conversations that are over."""

from __future__ import annotations

from ctxsieve.memory import log
from ctxsieve.store.project import Store
from ctxsieve.store.purge import forget


def forget_one(store: Store, name: str) -> None:
    note = log.named(store, name)
    # Its repeats would take its place, and stored snapshots may quote it.
    where = "session = ? AND (kind = ? OR (kind, subject, text) = (?, ?, ?))"
    forget(store, where, note.session, log.SNAPSHOT, note.kind, note.subject, note.text)


def forget_ended(store: Store) -> None:
    """One that runs beside the caller's, or has been resumed, is not over."""
    last_events = "SELECT max(id) FROM events GROUP BY session"
    if store.exists:
        forget(store, f"session IN (SELECT session FROM events WHERE kind = ? AND id IN ({last_events}))", log.END)
