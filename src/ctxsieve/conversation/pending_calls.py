"""Calls that have been announced and have not yet reported back.

A failing command's output is rewritten from inside its own shell, which knows neither the agent that asked
nor whether it runs in the background. This table tells it. It also tells the MCP server which conversation a
call of its own belongs to.
"""

import sqlite3
import time

from ctxsieve.conversation.events import Event
from ctxsieve.core.hashing import fingerprint
from ctxsieve.store.project_store import Store

# A call that was denied, or sent to the background, never reports back.
_STALE_SECONDS = 3600


def announce(store: Store, event: Event) -> None:
    call = event.call
    may_shorten = event.has_ctx_tools and not call.in_background
    row = (call.id, event.session, event.agent, fingerprint(call.label), may_shorten, time.time(), event.cwd)
    store.try_write("hook", "INSERT OR REPLACE INTO running_commands VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", *row)


def find(store: Store, session: str, command: str) -> tuple[str, str] | None:
    """The (call id, agent) that is running `command`; None unless every candidate's output may be shortened."""
    rows = store.db.execute(
        "SELECT call_id, agent, sieve FROM running_commands "
        "WHERE session = ? AND command = ? AND handle IS NULL AND created > ? ORDER BY created DESC",
        (session, fingerprint(command), time.time() - _STALE_SECONDS),
    ).fetchall()
    return (rows[0]["call_id"], rows[0]["agent"]) if rows and all(row["sieve"] for row in rows) else None


def note_rewritten(store: Store, call_id: str, handle: str) -> None:
    store.db.execute("UPDATE running_commands SET handle = ? WHERE call_id = ?", (handle, call_id))


def finish(store: Store, event: Event) -> str | None:
    """Forget a command that has reported back, and return the handle if its output was rewritten."""
    if event.call.in_background or not (row := _row(store, event.call.id)):
        return None
    store.try_write("hook", "DELETE FROM running_commands WHERE call_id = ?", event.call.id)
    return str(row["handle"] or "") or None


def is_duplicate(store: Store, event: Event) -> bool:
    """Has this very event been delivered before? It is where ctx is installed twice."""
    row = (f"event {fingerprint(f'{event.session} {event.kind} {event.dedup_key}')}", event.session, time.time())
    statement = "INSERT OR IGNORE INTO running_commands VALUES (?, ?, '', 0, 0, ?, '', '')"
    return store.try_write("hook", statement, *row) == 0


def agent_and_folder(store: Store, call_id: str) -> tuple[str, str]:
    return (row["agent"], row["cwd"] or "") if (row := _row(store, call_id)) else ("", "")


def session_of(store: Store, call_id: str) -> str:
    return row["session"] if (row := _row(store, call_id)) else ""


def _row(store: Store, call_id: str) -> sqlite3.Row | None:
    return next(iter(store.try_rows("SELECT * FROM running_commands WHERE call_id = ?", call_id)), None)
