"""Opening a SQLite file: private, in WAL mode, migrated, and set aside when it is damaged."""

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Sequence

from ctxsieve.core import files
from ctxsieve.core.errors import NewerFormatError

SUFFIXES = ("", "-wal", "-shm")
DAMAGED = ".damaged-"
IN_MEMORY = ":memory:"
# The WAL is kept small, since it counts towards the quota.
WAL_BYTES = 256 * 1024
_PAGE_BYTES = 4096

Filler = Callable[[sqlite3.Connection], None]

# Hosts cut text inside surrogate pairs, and a file's name may not be UTF-8. SQLite would refuse both.
sqlite3.register_adapter(str, lambda text: text if text.isascii() else text.encode(errors="replace").decode())


def connect(path: str, migrations: Sequence[str], wait: float, fill: Filler | None = None) -> sqlite3.Connection:
    """Open `path`, waiting up to `wait` seconds for other processes' locks.

    `migrations` is an append-only list of SQL scripts; `user_version` counts those applied. `fill` is called for a new
    file, in the transaction that makes its tables. A file of a newer format is left as it is.
    """
    if path != IN_MEMORY and not os.path.exists(path):
        files.open_private(path, "ab").close()
    deadline = time.monotonic() + wait
    while True:
        db = sqlite3.connect(path, timeout=wait, isolation_level=None)
        try:
            _migrate(db, path, migrations, fill)
        except BaseException as error:
            db.close()
            # Switching a new file to WAL does not wait for locks by itself.
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
        else:
            return db


def connect_to_read(path: str) -> sqlite3.Connection:
    """Open `path` read-only. If its WAL is empty, not even the `-shm` file is written."""
    from pathlib import Path

    mode = "mode=ro" if files.size_of(f"{path}-wal") else "immutable=1"
    return sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True, isolation_level=None)


def check_format(db: sqlite3.Connection, path: str, migrations: Sequence[str]) -> bool:
    """Is the file up to date? Raises NewerFormatError if a later release wrote it."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise NewerFormatError(f"{path} was written by a newer ctx (format {version}); upgrade ctx to open it")
    return version == len(migrations)


def _migrate(db: sqlite3.Connection, path: str, migrations: Sequence[str], fill: Filler | None) -> None:
    is_current = check_format(db, path, migrations)
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute(f"PRAGMA wal_autocheckpoint = {WAL_BYTES // _PAGE_BYTES}")
    db.execute(f"PRAGMA journal_size_limit = {WAL_BYTES // 2}")
    if is_current:
        return
    db.execute("PRAGMA auto_vacuum = FULL")
    db.execute("PRAGMA journal_mode = WAL")
    with Transaction(db):
        if check_format(db, path, migrations):  # another process has migrated it meanwhile
            return
        version = db.execute("PRAGMA user_version").fetchone()[0]
        for script in migrations[version:]:
            for statement in script.split(";\n"):
                db.execute(statement)
        if fill and not version:
            fill(db)
        db.execute(f"PRAGMA user_version = {len(migrations)}")


class Transaction:
    """Takes the write lock at once, so that no statement inside can fail to get it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __enter__(self) -> sqlite3.Connection:
        try:
            self._db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if is_busy(error):  # after one timeout, this connection does not wait again
                self._db.execute("PRAGMA busy_timeout = 0")
            raise
        return self._db

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        try:
            if error is None:
                self._db.execute("COMMIT")
        finally:
            self._db.rollback()


class SharedLock:
    """Keeps a database from being moved while another process opens or closes it.

    Many processes may share it, or one may hold it exclusively. A folder that cannot be locked blocks nobody.
    SQLite finds a database and its log by name, one after the other. A move in between pairs the old file with the
    new one's log, which ruins both. Windows needs no lock, since an open file cannot be moved there.
    """

    def __init__(self, folder: str, exclusive: bool = False) -> None:
        self._folder = folder
        self._exclusive = exclusive
        self._descriptor: int | None = None

    def __enter__(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                self._descriptor = os.open(self._folder, os.O_RDONLY)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX if self._exclusive else fcntl.LOCK_SH)
            except OSError:
                pass

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: BaseException) -> bool:
    """Does `error` say that the file itself is broken?"""
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_busy(error: BaseException) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def is_unwritable(error: BaseException) -> bool:
    """Does `error` say that the disk is full or read-only?"""
    return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


def set_aside(path: str) -> None:
    """Move a damaged database out of the way."""
    target = f"{path}{DAMAGED}{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"
    for suffix in reversed(SUFFIXES):
        try:
            os.replace(path + suffix, target + suffix)
        except FileNotFoundError:
            pass


def disk_use(path: str) -> int:
    return sum(files.size_of(path + suffix) for suffix in SUFFIXES)
