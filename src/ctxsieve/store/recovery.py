"""Making a new database after the old one was damaged or deleted. The outputs are files of their own, and whole."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from ctxsieve.core import database, error_log, files, locks, text
from ctxsieve.core.errors import StoreError
from ctxsieve.core.locks import SharedLock
from ctxsieve.store import retention
from ctxsieve.store.blob import UTF8_COPY_SUFFIX, Blob
from ctxsieve.store.layout import Layout, listed
from ctxsieve.store.schema import INSERT_ENTRY

_MOST_MISSES = 5000  # rows in a row that cannot be read, before a table is given up


def damage(path: str) -> str:
    """What is wrong with a database, or ''."""
    if not os.path.exists(path):
        return ""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as db:
            verdict = str(db.execute("PRAGMA integrity_check(1)").fetchone()[0])
    except sqlite3.DatabaseError as error:
        return str(error) * database.is_damage(error)
    return "" if verdict == "ok" else verdict


def set_aside_if_damaged(layout: Layout) -> None:
    """Of several processes that meet the damage, only the first finds it still there."""
    try:
        with locks.lock(layout.repair_lock, 10):
            if damage(layout.database):
                with SharedLock(layout.folder, exclusive=True):
                    database.set_aside(layout.database)
    except (OSError, sqlite3.OperationalError) as error:
        raise StoreError(f"{layout.database} is damaged, and cannot be set aside: {error}") from error


def refill(db: sqlite3.Connection, layout: Layout) -> str:
    """Copy the rows that can still be read, enter the outputs that have none, and return what to tell the user."""
    retention.drop_index(layout)
    old = [f for f in listed(layout.folder) if database.DAMAGED in f.name and not f.name.endswith(("-wal", "-shm"))]
    aside = max(old, key=lambda file: file.stat().st_mtime).path if old else ""
    if aside:
        with suppress(sqlite3.DatabaseError), closing(database.connect_to_read(aside)) as source:
            _salvage(source, db)
    known = {name for (name,) in db.execute("SELECT name FROM entries")}
    for file in sorted(layout.output_files(), key=lambda file: file.stat().st_mtime):
        if "." not in file.name and file.name not in known:
            adopt(db, file.path)
    notice = "ctx's store was damaged and has been rebuilt; handles still work, but its memory may have gaps."
    notice += f" The old file is {aside}" * bool(aside)
    error_log.record("store", notice)
    return notice


def adopt(db: sqlite3.Connection, path: str) -> None:
    """Enter an output whose row is lost."""
    lines, encoding, last = 0, None, b"\n"
    for last in Blob(path).blocks():
        lines += last.count(b"\n")
        encoding = encoding or (None if text.is_binary(last) else text.legacy_encoding(last))
    lines += not last.endswith(b"\n")
    stat = os.stat(path)
    sizes = (stat.st_size, stat.st_size + files.size_of(path + UTF8_COPY_SUFFIX), lines)
    db.execute(INSERT_ENTRY, (os.path.basename(path), "recovered output", None, stat.st_mtime, *sizes, encoding, None))


def _salvage(source: sqlite3.Connection, db: sqlite3.Connection) -> None:
    source.execute("PRAGMA writable_schema = ON")  # without which a file that is cut short is refused whole
    for table, sql in db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
        columns = [row[1] for row in source.execute(f"PRAGMA table_info({table})")]
        if not columns or table.startswith("sqlite_"):
            continue
        insert = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        with suppress(sqlite3.DatabaseError):
            is_keyed = "WITHOUT ROWID" in sql
            db.executemany(insert, source.execute(f"SELECT * FROM {table}") if is_keyed else _readable(source, table))
    # A row that is lost must not pass its id, and so its marks or its files, on to a new one.
    db.execute("DELETE FROM marks WHERE result NOT IN (SELECT id FROM results)")
    db.execute("UPDATE entries SET folder = NULL WHERE folder NOT IN (SELECT id FROM folders)")


def _readable(source: sqlite3.Connection, table: str) -> Iterator[list[object]]:
    """The rows of a table, stepping over those on lost pages. One at a time, since a cursor reads ahead."""
    last, misses = 0, 0
    while misses < _MOST_MISSES:
        try:
            row = source.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1", (last,)).fetchone()
        except sqlite3.DatabaseError:
            row = [last]
        if row is None:
            return
        if row[0] > last:  # half a page may hold any number
            (last, *values), misses = row, 0
            yield values
        else:
            last, misses = last + 1, misses + 1
