"""Keeping a database from being moved while another process opens or closes it.

SQLite finds a database and its log by name, one after the other. A move in between pairs the old file with the new
one's log, which ruins both. Windows needs no gate, since an open file cannot be moved there.
"""

from __future__ import annotations

import os
import sys


class Gate:
    """Any number may pass at once, or one alone. A folder that is missing or cannot be locked holds nobody up."""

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
