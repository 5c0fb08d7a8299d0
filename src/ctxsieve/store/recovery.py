"""Making a new database after the old one was damaged or deleted. The outputs survive as separate files."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from ctxsieve.core import database, error_log, files, locks, text
from ctxsieve.core.errors import StoreError
from ctxsieve.store import pins, retention
from ctxsieve.store.blob import UTF8_COPY_SUFFIX, Blob, block_encoding
from ctxsieve.store.layout import Layout, list_folder
from ctxsieve.store.schema import INSERT_ENTRY

_MAX_MISSES = 5000  # consecutive rows that cannot be read, before a table is given up


def damage(path: str) -> str:
    """What is wrong with a database, or ''."""
    if not os.path.exists(path):
        return ""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as db:
            result = str(db.execute("PRAGMA integrity_check(1)").fetchone()[0])
    except sqlite3.DatabaseError as error:
        return str(error) if database.is_damage(error) else ""
    return "" if result == "ok" else result


def set_aside_if_damaged(layout: Layout) -> None:
    """Of several processes that meet the damage, only the first finds it still there."""
    try:
        with locks.lock(layout.repair_lock, 10):
            if damage(layout.database):
                with database.SharedLock(layout.folder, exclusive=True):
                    database.set_aside(layout.database)
    except (OSError, sqlite3.OperationalError) as error:
        raise StoreError(f"{layout.database} is damaged, and cannot be set aside: {error}") from error


def refill(db: sqlite3.Connection, layout: Layout) -> str:
    """Copy the rows that can still be read, add rows for outputs that lack one, and return a notice for the user."""
    retention.drop_index(layout)
    damaged = [
        f for f in list_folder(layout.folder) if database.DAMAGED in f.name and not f.name.endswith(("-wal", "-shm"))
    ]
    old_file = max(damaged, key=lambda file: file.stat().st_mtime).path if damaged else ""
    if old_file:
        with suppress(sqlite3.DatabaseError), closing(database.connect_to_read(old_file)) as source:
            _salvage(source, db)
    known = {name for (name,) in db.execute("SELECT name FROM entries")}
    for file in sorted(layout.output_files(), key=lambda file: file.stat().st_mtime):
        if "." not in file.name and file.name not in known:
            adopt(db, file.path)
    notice = "ctx's store was damaged and has been rebuilt; handles still work, but its memory may have gaps."
    if old_file:
        notice += f" The old file is {old_file}"
    error_log.record("store", notice)
    return notice


def adopt(db: sqlite3.Connection, path: str) -> None:
    """Add a row for an output file whose row was lost."""
    lines = 0
    encoding = None
    block = b"\n"
    for block in Blob(path).blocks():
        lines += block.count(b"\n")
        encoding = encoding or (None if text.is_binary(block) else block_encoding(block))
    if not block.endswith(b"\n"):
        lines += 1
    stat = os.stat(path)
    sizes = (stat.st_size, stat.st_size + files.size_of(path + UTF8_COPY_SUFFIX), lines)
    db.execute(INSERT_ENTRY, (os.path.basename(path), "recovered output", None, stat.st_mtime, *sizes, encoding, None))
    if os.path.basename(path).startswith(pins.NAME_START):
        pins.add(db, [os.path.basename(path)])


def _salvage(source: sqlite3.Connection, db: sqlite3.Connection) -> None:
    source.execute("PRAGMA writable_schema = ON")  # without which a file that is cut short is refused whole
    for table, sql in db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
        columns = [row[1] for row in source.execute(f"PRAGMA table_info({table})")]
        if not columns or table.startswith("sqlite_"):
            continue
        insert = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        with suppress(sqlite3.DatabaseError):
            rows = source.execute(f"SELECT * FROM {table}") if "WITHOUT ROWID" in sql else _readable_rows(source, table)
            db.executemany(insert, rows)
    # A row that is lost must not pass its id, and so its line hashes or its files, on to a new one.
    db.execute("DELETE FROM marks WHERE result NOT IN (SELECT id FROM results)")
    db.execute("UPDATE entries SET folder = NULL WHERE folder NOT IN (SELECT id FROM folders)")


def _readable_rows(source: sqlite3.Connection, table: str) -> Iterator[list[object]]:
    """The rows of a table, stepping over those on lost pages. One at a time, since a cursor reads ahead."""
    rowid = misses = 0
    while misses < _MAX_MISSES:
        try:
            row = source.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1", (rowid,)).fetchone()
        except sqlite3.DatabaseError:
            row = [rowid]
        if row is None:
            return
        if row[0] > rowid:  # a half-written page may hold any number
            rowid, *values = row
            misses = 0
            yield values
        else:
            rowid += 1
            misses += 1
