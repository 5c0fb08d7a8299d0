"""Locks between threads and processes, which are released if their holder dies."""

import os
from contextlib import AbstractContextManager

from ctxsieve.core import files


def lock(path: str, wait: float) -> AbstractContextManager[object]:
    """Take an exclusive lock until the end of a `with` block.

    Raises TimeoutError after `wait` seconds, and another OSError if the disk is read-only.
    """
    from filelock import FileLock

    files.make_private_folder(os.path.dirname(path))
    return FileLock(path, mode=0o600).acquire(timeout=wait)
