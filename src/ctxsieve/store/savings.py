"""The savings counters: bytes that the host would have delivered and bytes shown, by conversation, day and source."""

import sqlite3
import time

from ctxsieve.core.errors import CtxError
from ctxsieve.store.project_store import Store

READS = "file reads"
SHELL = "shell"
SEARCHES = "searches"
EXTERNAL = "MCP and web"
HISTORY = "history"  # a call is a sweep, and its baseline is what it freed
# What ctx itself adds. Their baseline is 0, so they count against it.
FOLLOW_UPS = "follow-ups"
INJECTED = "injected text"
LOST_CACHE = "lost cache"  # the history that a sweep made the host write to the prompt cache again
# A page that came from the fetch cache saves a download but no context, so both of its sizes are 0.
CACHE_HITS = "fetch-cache hits"
# The MCP server's instructions and tool list, which are in every request. Tests keep these true.
FIXED_BYTES = 7500
FIXED_BYTES_IF_DEFERRED = 1600  # at most: the instructions, ctx_show, and the way to the other tools
BYTES_PER_TOKEN = 4
CALL_BYTES = 200  # what the model writes to ask for a follow-up

_ADD_CALL = (
    "INSERT INTO accounts VALUES (?1, ?2, ?3, 1, ?4, ?5, ?6, ?7) ON CONFLICT (session, day, source) DO UPDATE SET "
    "calls = calls + 1, shortened = shortened + ?4, baseline = baseline + ?5, shown = shown + ?6, updated = ?7"
)


def fixed_bytes(defers_tools: bool) -> int:
    return FIXED_BYTES_IF_DEFERRED if defers_tools else FIXED_BYTES


def record(store: Store, session: str, source: str, baseline: int, shown: int, now: float | None = None) -> None:
    """Count one call. If the store cannot be written, the error is logged and not raised."""
    now = time.time() if now is None else now
    day = time.strftime("%Y-%m-%d", time.localtime(now))
    store.try_write("savings", _ADD_CALL, session, day, source, 0 < baseline != shown, baseline, shown, now)


def record_follow_up(store: Store, handles: list[str], size: int) -> None:
    """Charge `size` bytes of stored text, fetched again, to the conversation that was shown one of `handles`."""
    for handle in handles:
        for result, session in store.rows("SELECT id, session FROM results WHERE handle = ?", handle):
            note_fetched(store, result)
            record(store, session, FOLLOW_UPS, 0, size + CALL_BYTES)
            return
        if session := _session_that_retired(store, handle):
            record(store, session, FOLLOW_UPS, 0, size + CALL_BYTES)
            return


def _session_that_retired(store: Store, handle: str) -> str:
    from ctxsieve.store import pins

    return pins.session_of(store.db, handle.partition(":")[2]) if store.exists else ""


def note_fetched(store: Store, result: int) -> None:
    store.try_write("savings", "UPDATE results SET fetched = 1 WHERE id = ?", result)


def counters(store: Store, session: str | None) -> list[sqlite3.Row]:
    """The counters of one conversation, or with None of all."""
    query = "SELECT day, source, calls, shortened, baseline, shown FROM accounts WHERE ?1 IS NULL OR session = ?1"
    return store.rows(query, session)


def latest_session(store: Store) -> str:
    rows = store.try_rows("SELECT session FROM accounts ORDER BY updated DESC LIMIT 1")
    return rows[0]["session"] if rows else ""


def session_named(store: Store, start: str) -> str:
    """The conversation whose id is `start`, or the only one whose id begins with it."""
    known = [row[0] for row in store.rows("SELECT session FROM accounts UNION SELECT session FROM events")]
    found = [start] if start in known else [session for session in known if session.startswith(start)]
    if len(found) != 1:
        raise CtxError(f"this project has {len(found) or 'no'} conversations {start!r}; `ctx recall` lists them")
    return str(found[0])
