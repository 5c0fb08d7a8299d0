"""Writing a stream of output to disk, through the redactor, in bounded memory."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterator

from ctxsieve.core import files, redaction
from ctxsieve.core.errors import StoreError
from ctxsieve.core.text import ends_lines_with_returns, is_binary, legacy_encoding, wide_encoding
from ctxsieve.store.blob import BLOCK_BYTES, UTF8_COPY_SUFFIX, Blob, cut_point
from ctxsieve.store.layout import listed

_FLAGS = os.O_RDWR | getattr(os, "O_BINARY", 0)


class Spool(Blob):
    """A blob being written. It is no entry, and has no handle, until the store commits it."""

    def __init__(self, file: str, limit: int) -> None:
        super().__init__(file)
        self.disk = 0
        self.masked = False
        self.binary = False
        self._limit = limit
        self._held = bytearray()  # given to us, but not yet on disk
        self.utf16_codec: str | None = None
        self._open: dict[str, int] = {}  # the descriptor of each file, by its suffix
        self._ends_line = True
        self._has_returns = False  # for line ends

    def write(self, data: bytes) -> None:
        """Raises StoreError if the disk or the quota has no room. `unwind` then still has every byte."""
        self._held += data
        while len(self._held) >= BLOCK_BYTES:
            self._flush(last=False)

    def close(self) -> None:
        self._flush(last=True)
        self.lines += not self._ends_line

    def move_to(self, file: str) -> None:
        files.make_private_folder(os.path.dirname(file))
        if sys.platform == "win32":
            self.release()
        for suffix in [UTF8_COPY_SUFFIX] * self._has_twin + [""]:
            os.replace(self.file + suffix, file + suffix)
        self.file = file

    def unwind(self) -> Iterator[bytes]:
        """Give back all that was written, with secrets masked as far as it reached the disk."""
        if left := self.size:  # through the descriptor, since a purge may have taken the name
            descriptor = self._open[""] = self._open.get("") or os.open(self.file, _FLAGS)
            os.lseek(descriptor, 0, os.SEEK_SET)
            while data := os.read(descriptor, min(left, BLOCK_BYTES)):
                left -= len(data)
                yield data
        yield bytes(self._held)

    def release(self) -> None:
        while self._open:
            os.close(self._open.popitem()[1])

    def discard(self) -> None:
        self.release()
        for suffix in ("", UTF8_COPY_SUFFIX):
            files.try_remove(self.file + suffix)

    @property
    def _has_twin(self) -> bool:
        return bool(self.utf16_codec or self._has_returns)

    def _flush(self, last: bool) -> None:
        taken = bytes(self._held[:BLOCK_BYTES])
        if not self.size:
            self.utf16_codec = wide_encoding(taken)
            self.binary = not self.utf16_codec and is_binary(taken)
        narrow = taken
        if self.utf16_codec:
            try:
                text = codecs.getincrementaldecoder(self.utf16_codec)("surrogatepass").decode(taken)
            except UnicodeDecodeError as error:
                raise StoreError(f"the output starts as {self.utf16_codec} but is not") from error
            narrow = text.encode(errors="surrogatepass")
        if not self.size and not self.binary:
            self._has_returns = ends_lines_with_returns(narrow)
        if not last:
            key = redaction.open_key_start(narrow)
            narrow = narrow[: cut_point(narrow, 0, key if key > 0 else len(narrow))]
        used, safe = len(self._widen(narrow)), redaction.redact(narrow)
        stored = self._widen(safe) + (taken[used:] if last else b"")  # half a UTF-16 character may be left
        self._append("", stored)
        self.masked |= safe != narrow
        if self._has_returns:
            safe = safe.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self._has_twin:
            self._append(UTF8_COPY_SUFFIX, safe)
        del self._held[: len(taken) if last else used]
        self.size += len(stored)
        self.lines += safe.count(b"\n")
        self._ends_line = safe.endswith(b"\n") if safe else self._ends_line
        if self.encoding is None and not self.binary:
            self.encoding = legacy_encoding(safe)

    def _widen(self, narrow: bytes) -> bytes:
        if not self.utf16_codec:
            return narrow
        try:
            return narrow.decode(errors="surrogatepass").encode(self.utf16_codec, "surrogatepass")
        except UnicodeDecodeError:  # a mask ended inside a character
            return narrow.decode(errors="replace").encode(self.utf16_codec)

    def _append(self, suffix: str, data: bytes) -> None:
        if self.disk + len(data) > self._limit:
            raise StoreError("the output is bigger than the store's quota allows (store.quota_mb)")
        folder, rest = os.path.dirname(self.file), memoryview(data)
        try:
            if suffix not in self._open:
                files.make_private_folder(folder)
                self._open[suffix] = os.open(self.file + suffix, _FLAGS | os.O_CREAT | os.O_EXCL, 0o600)
                _claim(self._open[suffix])
            while rest:
                rest = rest[os.write(self._open[suffix], rest) :]
        except OSError as error:
            raise StoreError(f"cannot write to {folder}: {error.strerror}") from error
        self.disk += len(data)


def remove_abandoned(folder: str) -> None:
    """Delete the spools of writers that were killed. An empty one may not have been claimed yet."""
    for file in listed(folder):
        try:
            with open(file, "rb") as stream:
                is_abandoned = stream.read(1) and _claim(stream.fileno())
        except OSError:
            continue
        if is_abandoned:
            files.try_remove(file.path)


def _claim(descriptor: int) -> bool:
    """Lock a file for as long as it is open. Windows needs none, since an open file cannot be deleted there."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
