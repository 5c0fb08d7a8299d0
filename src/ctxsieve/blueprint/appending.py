"""Adding lines to a text file that many processes add to. No byte that is there is ever written again."""

from __future__ import annotations

import errno
import os
import sys

from ctxsieve.core import decoding, spelling
from ctxsieve.core.errors import CtxError

# Windows locks keep readers out too, so the locked byte lies far past the end.
_LOCKED_BYTE = 2**30


class Appender:
    """Other appenders wait for as long as its `with` block lasts."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> Appender:
        self._file = open(self._path, "a+b", buffering=0)
        try:
            _lock(self._file.fileno())
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._file.close()

    def add(self, line: str) -> None:
        """Write `line` on a line of its own, in the file's encoding and with its line ends; or write nothing."""
        self._file.seek(0)
        present = self._file.readall()
        data = self._encoded(line, present)
        try:
            while data:  # one write, unless the disk fills
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(len(present))
            raise CtxError(f"cannot add to {self._path}, which is unchanged: {error.strerror}") from error

    def _encoded(self, line: str, present: bytes) -> bytes:
        text = decoding.decode(present)
        codec = decoding.wide_encoding(present) or decoding.legacy_encoding(present) or "utf-8"
        if present.decode(codec, "replace").removeprefix("\ufeff") != text:
            codec = "utf-8"  # some of its lines are that already
        end = spelling.line_end(text)
        added = end * (text[-1:] not in ("", "\n", end)) + line + end
        try:
            data = added.encode(codec)
        except UnicodeEncodeError as error:
            cause = f"which has no {added[error.start]!r}"
        else:
            if decoding.decode(present + data).endswith(line + end):
                return data
            cause = "in which the entry would not read back as written"
        raise CtxError(f"{self._path} seems to be saved as {codec}, {cause}. Save it as UTF-8, or reword the entry.")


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
