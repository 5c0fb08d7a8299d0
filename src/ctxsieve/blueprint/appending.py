"""Adding lines to a text file that many processes add to. No byte that is there is ever written again."""

from __future__ import annotations

import errno
import os
import sys

from ctxsieve.core import decoding

# Windows locks keep readers out too, so the locked byte lies far past the end.
_LOCKED_BYTE = 2**30


class Appender:
    """Other appenders wait for as long as its `with` block lasts."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> Appender:
        self._file = open(self._path, "a+b")
        try:
            _lock(self._file.fileno())
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._file.close()

    def add(self, line: str) -> None:
        """Write `line` on a line of its own, with the file's line ends."""
        self._file.seek(0)
        present = self._file.read()
        codec = decoding.wide_encoding(present) or "utf-8"
        text = present.decode(codec, "replace").removeprefix("\ufeff")
        end = "\r\n" if text[: text.rfind("\n") + 1].endswith("\r\n") else "\n"
        self._file.write((end * (text[-1:] not in ("", "\n")) + line + end).encode(codec, "replace"))
        self._file.flush()
        os.fsync(self._file.fileno())


def _lock(descriptor: int) -> None:
    """Closing the file, or the end of the process, lets go."""
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
                break
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # which only says that ten seconds have passed
                    raise
        os.lseek(descriptor, 0, os.SEEK_SET)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
