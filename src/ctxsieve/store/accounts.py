"""The books: for each conversation, day and source, what the host would have delivered and what it did."""

from __future__ import annotations

import sqlite3
import time

from ctxsieve.store.project import Store

READS, SHELL, SEARCHES, FOREIGN = "file reads", "shell", "searches", "MCP and web"
# What ctx itself adds. Their baseline is 0, so they count against it.
FOLLOW_UPS, INJECTED = "follow-ups", "injected text"
# A page that came from the fetch cache saves a download but no context, so both of its sizes are 0.
CACHE_HITS = "fetch-cache hits"
# The MCP server's instructions and tool list, which are in every request. A test keeps this true.
FIXED_BYTES = 7100
CALL_BYTES = 200  # what the model writes to ask for a follow-up


def book(store: Store, session: str, source: str, baseline: int, shown: int, now: float | None = None) -> None:
    now = time.time() if now is None else now
    store.db.execute(
        "INSERT INTO accounts VALUES (?1, ?2, ?3, 1, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET calls = calls + 1, "
        "shortened = shortened + ?4, baseline = baseline + ?5, shown = shown + ?6, updated = ?7",
        (session, time.strftime("%Y-%m-%d", time.localtime(now)), source, 0 < baseline != shown, baseline, shown, now),
    )


def book_fetch(store: Store, handles: list[str], size: int) -> None:
    """Charge `size` bytes of stored text given back to the conversation that was shown one of `handles`."""
    try:
        for handle in handles if store.exists else ():
            if row := store.db.execute("SELECT id, session FROM results WHERE handle = ?", (handle,)).fetchone():
                store.db.execute("UPDATE results SET fetched = 1 WHERE id = ?", (row["id"],))
                book(store, row["session"], FOLLOW_UPS, 0, size + CALL_BYTES)
                return
    except sqlite3.OperationalError as error:  # a full or read-only store must still give its text back
        from ctxsieve.core import faults

        faults.record("accounts", str(error))


def latest_session(store: Store) -> str:
    row = store.exists and store.db.execute("SELECT session FROM accounts ORDER BY updated DESC LIMIT 1").fetchone()
    return row["session"] if row else ""
