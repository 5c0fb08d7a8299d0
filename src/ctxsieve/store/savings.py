"""The books: for each conversation, day and source, what the host would have delivered and what it did."""

from __future__ import annotations

import time

from ctxsieve.core.errors import CtxError
from ctxsieve.store.project_store import Store

READS, SHELL, SEARCHES, EXTERNAL = "file reads", "shell", "searches", "MCP and web"
# What ctx itself adds. Their baseline is 0, so they count against it.
FOLLOW_UPS, INJECTED = "follow-ups", "injected text"
# A page that came from the fetch cache saves a download but no context, so both of its sizes are 0.
CACHE_HITS = "fetch-cache hits"
# The MCP server's instructions and tool list, which are in every request. A test keeps this true.
FIXED_BYTES = 7100
CALL_BYTES = 200  # what the model writes to ask for a follow-up


_BOOK = (
    "INSERT INTO accounts VALUES (?1, ?2, ?3, 1, ?4, ?5, ?6, ?7) ON CONFLICT (session, day, source) DO UPDATE SET "
    "calls = calls + 1, shortened = shortened + ?4, baseline = baseline + ?5, shown = shown + ?6, updated = ?7"
)


def record(store: Store, session: str, source: str, baseline: int, shown: int, now: float | None = None) -> None:
    """A store that cannot take the entry costs the caller nothing."""
    now = time.time() if now is None else now
    day = time.strftime("%Y-%m-%d", time.localtime(now))
    store.try_write("accounts", _BOOK, session, day, source, 0 < baseline != shown, baseline, shown, now)


def record_follow_up(store: Store, handles: list[str], size: int) -> None:
    """Charge `size` bytes of stored text given back to the conversation that was shown one of `handles`."""
    for handle in handles:
        for result, session in store.rows("SELECT id, session FROM results WHERE handle = ?", handle):
            note_fetched(store, result)
            record(store, session, FOLLOW_UPS, 0, size + CALL_BYTES)
            return


def note_fetched(store: Store, result: int) -> None:
    store.try_write("accounts", "UPDATE results SET fetched = 1 WHERE id = ?", result)


def latest_session(store: Store) -> str:
    rows = store.try_rows("SELECT session FROM accounts ORDER BY updated DESC LIMIT 1")
    return rows[0]["session"] if rows else ""


def session_named(store: Store, start: str) -> str:
    """The conversation whose id is, or alone begins with, `start`."""
    known = [row[0] for row in store.rows("SELECT session FROM accounts UNION SELECT session FROM events")]
    found = [start] if start in known else [each for each in known if each.startswith(start)]
    if len(found) != 1:
        raise CtxError(f"this project has {len(found) or 'no'} conversations {start!r}; `ctx recall` lists them")
    return str(found[0])
