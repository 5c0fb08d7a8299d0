"""Calls that have been announced and have not yet reported back.

A failing command's output is rewritten from inside its own shell, which knows neither the agent that asked
nor whether it runs in the background. This table tells it. It also tells the MCP server which conversation a
call of its own belongs to.
"""

from __future__ import annotations

import time

from ctxsieve.core.hashing import fingerprint
from ctxsieve.hooks.events import Event
from ctxsieve.store.project import Store

# A call that was denied, or sent to the background, never reports back.
_STALE_SECONDS = 3600


def announce(store: Store, event: Event) -> None:
    tool = event.tool
    sieve = event.can_fetch and not tool.in_background
    row = (tool.call_id, event.session, event.agent, fingerprint(tool.label), sieve, time.time(), event.cwd)
    store.db.execute("INSERT OR REPLACE INTO running_commands VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", row)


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
    if not store.exists or event.tool.in_background:
        return None
    row = store.db.execute("SELECT handle FROM running_commands WHERE call_id = ?", (event.tool.call_id,)).fetchone()
    if row:
        store.db.execute("DELETE FROM running_commands WHERE call_id = ?", (event.tool.call_id,))
    return row["handle"] if row else None


def claim(store: Store, event: Event) -> bool:
    """False if this very event has been delivered before, as it is where ctx is installed twice."""
    row = (f"event {fingerprint(f'{event.session} {event.kind} {event.identity}')}", event.session, time.time())
    return bool(
        store.db.execute("INSERT OR IGNORE INTO running_commands VALUES (?, ?, '', 0, 0, ?, '', '')", row).rowcount
    )


def agent_and_folder(store: Store, call_id: str) -> tuple[str, str]:
    query = "SELECT agent, cwd FROM running_commands WHERE call_id = ?"
    row = store.exists and store.db.execute(query, (call_id,)).fetchone()
    return (row["agent"], row["cwd"] or "") if row else ("", "")


def session_of(store: Store, call_id: str) -> str:
    query = "SELECT session FROM running_commands WHERE call_id = ?"
    row = store.exists and store.db.execute(query, (call_id,)).fetchone()
    return row["session"] if row else ""
