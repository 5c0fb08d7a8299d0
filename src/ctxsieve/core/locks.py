"""A lock between threads and processes, on every system. It is released if its holder dies."""

from __future__ import annotations

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ctxsieve.core import files


@contextmanager
def lock(path: str, wait: float) -> Iterator[None]:
    """Raises sqlite3.OperationalError after `wait` seconds, and that or OSError if the disk is read-only."""
    if not os.path.exists(path):  # closing the file would drop a lock that this process holds on it
        files.open_private(path, "ab").close()
    with closing(sqlite3.connect(path, timeout=wait, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("BEGIN EXCLUSIVE")
        yield


class SharedLock:
    """Keeps a database from being moved while another process opens or closes it.

    Any number may hold it at once, or one alone. A folder that is missing or cannot be locked holds nobody up.
    SQLite finds a database and its log by name, one after the other. A move in between pairs the old file with the
    new one's log, which ruins both. Windows needs no lock, since an open file cannot be moved there.
    """

    def __init__(self, folder: str, alone: bool = False) -> None:
        self._folder, self._alone = folder, alone
        self._descriptor: int | None = None

    def __enter__(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                self._descriptor = os.open(self._folder, os.O_RDONLY)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX if self._alone else fcntl.LOCK_SH)
            except OSError:
                pass

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
