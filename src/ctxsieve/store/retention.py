"""Expiry and the disk quota."""

import sqlite3
import time
from collections.abc import Iterable

from ctxsieve.core import database, files
from ctxsieve.core.formatting import DAY
from ctxsieve.core.settings import Settings
from ctxsieve.store import pins
from ctxsieve.store.blob import UTF8_COPY_SUFFIX
from ctxsieve.store.layout import Layout, list_folder
from ctxsieve.store.spool import remove_abandoned

# An expired handle is remembered this long, so that it is not reported as unknown.
TOMBSTONE_DAYS = 90
_DATED_TABLES = ("results", "running_commands", "folders", "file_calls", "shown_texts")
# The events that hold what the user and the agent said, as `memory/log.py` names them.
MESSAGE_KINDS = ("prompt", "answer", "agent's answer")
_IDLE_SESSIONS = "SELECT session FROM events GROUP BY 1 HAVING max(created) < ?"
_DELETE_SHOWN_TEXTS_OVER_QUOTA = """
    DELETE FROM shown_texts WHERE id IN (
        SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) AS used FROM shown_texts) WHERE used > ?
    )
"""
# Whole conversations, the longest idle first, and never the latest. A row takes about 150 bytes beside its text.
_DELETE_EVENTS_OVER_QUOTA = """
    DELETE FROM events WHERE session IN (
        SELECT session FROM (
            SELECT session, row_number() OVER newer AS place,
                total(total(length(CAST(subject || text AS BLOB)) + 150)) OVER newer AS used
            FROM events GROUP BY session WINDOW newer AS (ORDER BY max(id) DESC)
        ) WHERE used > ? AND place > 1
    )
"""


def output_quota(settings: Settings) -> int:
    """The outputs' share of the quota. The index has another, and the rest is for the database and logs."""
    return int(settings.store_quota_mb * 1e6 * 0.65)


def pinned_quota(settings: Settings) -> int:
    """The most that pinned entries may take of the outputs' share. Nothing evicts them, so no more are added then."""
    return output_quota(settings) * 2 // 3


def index_quota(settings: Settings) -> int:
    return int(settings.store_quota_mb * 1e6 * 0.15)


def cutoff(settings: Settings) -> float:
    """An output from before this time has expired, whether or not it has been deleted yet."""
    return time.time() - settings.store_keep_days * DAY


def tidy(db: sqlite3.Connection, layout: Layout, settings: Settings) -> None:
    """Sweep, if the store is over its quota or a day behind with expiry. Cheap when it is neither."""
    remove_abandoned(layout.incoming)
    query = "SELECT total(disk), min(CASE pinned WHEN 0 THEN created END) FROM entries WHERE NOT expired"
    used, oldest = db.execute(query).fetchone()
    if (oldest or time.time()) < cutoff(settings) - DAY or used > _room_for_outputs(layout, settings):
        sweep(db, layout, settings)


def sweep(db: sqlite3.Connection, layout: Layout, settings: Settings) -> None:
    """Delete expired outputs, the oldest ones beyond the quota, and what killed writers left behind."""
    now = time.time()
    oldest = cutoff(settings)
    for session in pins.release_ended(db, oldest):
        db.execute("DELETE FROM replacements WHERE session = ?", (session,))
    kept, expired = _kept_and_expired(db, layout, settings)
    expire(db, expired)
    db.execute("DELETE FROM entries WHERE expired AND created < ?", (oldest - TOMBSTONE_DAYS * DAY,))
    for table in _DATED_TABLES:
        db.execute(f"DELETE FROM {table} WHERE created < ?", (oldest,))
    # A conversation that goes on keeps its oldest events too.
    idle, idle_longer = (now - max(1, days) * DAY for days in (settings.memory_keep_days, settings.messages_keep_days))
    db.execute(
        f"DELETE FROM events WHERE session IN ({_IDLE_SESSIONS}) AND kind NOT IN (?, ?, ?)", (idle, *MESSAGE_KINDS)
    )
    db.execute(f"DELETE FROM events WHERE session IN ({_IDLE_SESSIONS})", (idle_longer,))
    db.execute(_DELETE_EVENTS_OVER_QUOTA, (settings.store_quota_mb * 1e6 * 0.1,))
    db.execute(_DELETE_SHOWN_TEXTS_OVER_QUOTA, (settings.store_quota_mb * 1e6 * 0.05,))
    db.execute("DELETE FROM marks WHERE result NOT IN (SELECT id FROM results)")
    remove_abandoned(layout.incoming)
    for file in layout.output_files() + list_folder(layout.incoming):
        if (name := file.name.removesuffix(UTF8_COPY_SUFFIX)) not in kept:
            files.try_remove(file.path, older_than=None if name in expired else now - DAY)
    for file in list_folder(layout.folder):
        if database.DAMAGED in file.name:
            files.try_remove(file.path, older_than=oldest)
    code_index = _code_index_files(layout)
    if all(files.modified(path) < oldest for path in code_index):  # nobody has used the project since
        for path in code_index:
            files.try_remove(path)
    if expired:
        drop_index(layout)


def _code_index_files(layout: Layout) -> list[str]:
    return [file.path for file in list_folder(layout.folder) if file.name.startswith("code")]


def _room_for_outputs(layout: Layout, settings: Settings) -> int:
    """The code index takes its room from the outputs' share, but never more than half of it."""
    share = output_quota(settings)
    return share - min(share // 2, sum(map(files.size_of, _code_index_files(layout))))


def _kept_and_expired(db: sqlite3.Connection, layout: Layout, settings: Settings) -> tuple[set[str], set[str]]:
    """Pinned entries stay, and so does the newest of the others. The rest share what is left of the quota."""
    rows = db.execute("SELECT name, created, disk, pinned FROM entries WHERE NOT expired ORDER BY id DESC").fetchall()
    max_bytes = _room_for_outputs(layout, settings)
    if sum(disk for _, _, disk, _ in rows) > max_bytes:
        max_bytes = max_bytes * 4 // 5  # so that the next output does not start another sweep
    oldest = cutoff(settings)
    kept: set[str] = set()
    expired: set[str] = set()
    used = pins.disk_used(db)
    for name, created, disk, is_pinned in rows:
        if not is_pinned:
            used += disk
            (kept if created >= oldest and (used <= max_bytes or not kept) else expired).add(name)
    return kept | {name for name, _, _, is_pinned in rows if is_pinned}, expired


def expire(db: sqlite3.Connection, names: Iterable[str]) -> None:
    """Clear these entries, keeping only enough to say that their handles were real."""
    db.executemany("UPDATE entries SET expired = 1, label = '', origin = NULL WHERE name = ?", zip(names))


def drop_index(layout: Layout) -> None:
    """Delete the search index, and with it the words of deleted outputs. The next search rebuilds it."""
    for suffix in database.SUFFIXES:
        files.try_remove(layout.index + suffix)
