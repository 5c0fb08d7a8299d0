"""Expiry and the disk quota."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable

from ctxsieve.core import database, files
from ctxsieve.core.settings import Settings
from ctxsieve.store.blob import TWIN_SUFFIX
from ctxsieve.store.layout import Layout

DAY = 86_400
# An expired handle is remembered this long, so that it is not reported as unknown.
TOMBSTONE_DAYS = 90
_DATED_TABLES = ("results", "running_commands", "folders")


def output_quota(settings: Settings) -> int:
    """The outputs' share of the quota. The index has another, and the rest is for the database and logs."""
    return int(settings.store_quota_mb * 1e6 * 0.65)


def index_quota(settings: Settings) -> int:
    return int(settings.store_quota_mb * 1e6 * 0.15)


def cutoff(settings: Settings) -> float:
    return time.time() - settings.store_keep_days * DAY


def tidy(db: sqlite3.Connection, layout: Layout, settings: Settings) -> None:
    """Sweep, if the store is over its quota or a day behind with expiry. Cheap when it is neither."""
    used, oldest = db.execute("SELECT total(disk), min(created) FROM entries WHERE NOT expired").fetchone()
    if used > output_quota(settings) or (oldest and oldest < cutoff(settings) - DAY):
        sweep(db, layout, settings)


def sweep(db: sqlite3.Connection, layout: Layout, settings: Settings) -> None:
    """Delete expired outputs, the oldest ones beyond the quota, and what killed writers left behind."""
    rows = db.execute("SELECT name, created, disk FROM entries WHERE NOT expired ORDER BY id DESC").fetchall()
    room = output_quota(settings)
    if sum(disk for _, _, disk in rows) > room:
        room = room * 4 // 5  # so that the next output does not start another sweep
    kept: set[str] = set()
    used, oldest = 0, cutoff(settings)
    for name, created, disk in rows:
        used += disk
        if created >= oldest and (used <= room or not kept):
            kept.add(name)
    gone = {name for name, _, _ in rows} - kept
    expire(db, gone)
    db.execute("DELETE FROM entries WHERE expired AND created < ?", (oldest - TOMBSTONE_DAYS * DAY,))
    for table in _DATED_TABLES:
        db.execute(f"DELETE FROM {table} WHERE created < ?", (oldest,))
    # A conversation that goes on keeps its oldest events too.
    idle = time.time() - max(1, settings.memory_keep_days) * DAY
    db.execute(
        "DELETE FROM events WHERE session IN (SELECT session FROM events GROUP BY 1 HAVING max(created) < ?)", (idle,)
    )
    db.execute("DELETE FROM marks WHERE result NOT IN (SELECT id FROM results)")
    for file in layout.output_files():
        name = file.name.removesuffix(TWIN_SUFFIX)
        if name in gone:
            try_remove(file.path)
        elif name not in kept:
            try_remove(file.path, older_than=time.time() - DAY)
    for file in os.scandir(layout.folder):
        if ".damaged-" in file.name:
            try_remove(file.path, older_than=oldest)
    if gone:
        drop_index(layout)


def expire(db: sqlite3.Connection, names: Iterable[str]) -> None:
    """Leave of these entries only enough to say that their handles were real."""
    db.executemany("UPDATE entries SET expired = 1, label = '', origin = NULL WHERE name = ?", zip(names))


def drop_index(layout: Layout) -> None:
    """Delete the search index, and with it the words of deleted outputs. The next search rebuilds it."""
    for suffix in database.SUFFIXES:
        try_remove(layout.index + suffix)


def try_remove(path: str, older_than: float | None = None) -> None:
    try:
        if older_than is None or os.path.getmtime(path) < older_than:
            files.remove(path)
    except OSError:
        pass  # Gone already, or open in another process on Windows; a later sweep gets it.
