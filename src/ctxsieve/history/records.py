"""What history remembers. This module owns the tables `file_calls`, `replacements` and `unreported_sweeps`."""

import json
import sqlite3

from ctxsieve.conversation.events import Event
from ctxsieve.store.project_store import Store


def note_file(store: Store, event: Event, path: str, stamp: str) -> None:
    """Remember how a file was when a call read or wrote it."""
    values = (event.session, event.call.id, event.time, path, stamp)
    store.try_write("history", "INSERT OR IGNORE INTO file_calls VALUES (?, ?, ?, ?, ?)", *values)


def files_of_calls(store: Store, session: str) -> dict[str, tuple[str, str]]:
    """For each call's id, its file and that file's stamp at the time."""
    rows = store.rows("SELECT call_id, path, stamp FROM file_calls WHERE session = ?", session)
    return {call_id: (path, stamp) for call_id, path, stamp in rows}


def save_replacements(db: sqlite3.Connection, event: Event, replacements: dict[str, dict[str, object]]) -> None:
    rows = [(event.session, event.agent, key, json.dumps(value)) for key, value in replacements.items()]
    # A later sweep does not name the stubs that a call already has, so the two are merged.
    merge = "ON CONFLICT (session, agent, id) DO UPDATE SET replacement = json_patch(replacement, ?4)"
    db.executemany(f"INSERT INTO replacements VALUES (?1, ?2, ?3, ?4) {merge}", rows)


def replacements(store: Store, event: Event) -> dict[str, object]:
    """All that this agent's sweeps have replaced. A host that keeps the originals needs them at every request."""
    query = "SELECT id, replacement FROM replacements WHERE session = ? AND agent = ?"
    return {key: json.loads(value) for key, value in store.rows(query, event.session, event.agent)}


def forget_replacements(db: sqlite3.Connection, session: str) -> None:
    db.execute("DELETE FROM replacements WHERE session = ?", (session,))


def note_sweep(db: sqlite3.Connection, session: str) -> None:
    db.execute("INSERT OR IGNORE INTO unreported_sweeps VALUES (?)", (session,))


def take_sweep(store: Store, session: str) -> bool:
    """Has there been a sweep that the host has not yet reported as a compaction? This answers yes only once."""
    if not store.rows("SELECT 1 FROM unreported_sweeps WHERE session = ?", session):
        return False
    store.try_write("history", "DELETE FROM unreported_sweeps WHERE session = ?", session)
    return True
