"""A lock between threads and processes, on every system. It is released if its holder dies."""

from __future__ import annotations

import os
import sqlite3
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
