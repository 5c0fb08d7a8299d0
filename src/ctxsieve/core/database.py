"""Opening a SQLite file: private, in WAL mode, migrated, and set aside when it is damaged."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Sequence

from ctxsieve.core import files
from ctxsieve.core.errors import StoreError

SUFFIXES = ("", "-wal", "-shm")


def connect(path: str, migrations: Sequence[str], wait: float) -> sqlite3.Connection:
    """Open `path`, waiting up to `wait` seconds for other processes' locks.

    `migrations` is an append-only list of SQL scripts; `user_version` counts those applied.
    A file of a newer format raises StoreError and is left as it is.
    """
    if not os.path.exists(path):
        files.open_private(path, "ab").close()
    deadline = time.monotonic() + wait
    while True:
        db = sqlite3.connect(path, timeout=wait, isolation_level=None)
        try:
            _migrate(db, path, migrations)
        except BaseException as error:
            db.close()
            # Switching a new file to WAL does not wait for locks by itself.
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
        else:
            return db


def _migrate(db: sqlite3.Connection, path: str, migrations: Sequence[str]) -> None:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise StoreError(f"{path} was written by a newer ctx (format {version}); upgrade ctx to open it")
    # The log is kept small, since it counts towards the quota while any process has the file open.
    for pragma in ("synchronous = NORMAL", "wal_autocheckpoint = 32", "journal_size_limit = 131072"):
        db.execute(f"PRAGMA {pragma}")
    if version == len(migrations):
        return
    db.execute("PRAGMA auto_vacuum = FULL")
    db.execute("PRAGMA journal_mode = WAL")
    with Transaction(db):
        for script in migrations[db.execute("PRAGMA user_version").fetchone()[0] :]:
            for statement in script.split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(migrations)}")


class Transaction:
    """Takes the write lock at once, so that it never has to be won halfway."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __enter__(self) -> sqlite3.Connection:
        self._db.execute("BEGIN IMMEDIATE")
        return self._db

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if error is None:
            self._db.execute("COMMIT")
        else:
            self._db.rollback()


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: BaseException) -> bool:
    """Does `error` say that the file itself is broken?"""
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(path: str) -> str:
    """Move a damaged database out of the way, and return its new name."""
    target = f"{path}.damaged-{time.strftime('%Y%m%dT%H%M%S')}"
    for suffix in reversed(SUFFIXES):
        try:
            os.replace(path + suffix, target + suffix)
        except FileNotFoundError:
            pass
    return target


def disk_use(path: str) -> int:
    return sum(files.size_of(path + suffix) for suffix in SUFFIXES)
