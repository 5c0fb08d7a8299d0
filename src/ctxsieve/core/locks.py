"""Locks between threads and processes, which are released if their holder dies. Every hook loads this module."""

from __future__ import annotations

import os
import sys

from ctxsieve.core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager


def lock(path: str, wait: float) -> AbstractContextManager[object]:
    """Take an exclusive lock until the end of a `with` block.

    Raises TimeoutError after `wait` seconds, and another OSError if the disk is read-only.
    """
    from filelock import FileLock

    files.make_private_folder(os.path.dirname(path))
    return FileLock(path, mode=0o600).acquire(timeout=wait)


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
