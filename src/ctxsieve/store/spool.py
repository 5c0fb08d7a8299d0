"""Writing a stream of output to disk, through the redactor, in bounded memory."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator

from ctxsieve.core import decoding, files, redaction
from ctxsieve.core.errors import StoreError
from ctxsieve.store.blob import BLOCK_BYTES, TWIN_SUFFIX, Blob, cut_point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO


class Spool(Blob):
    """A blob being written. It is no entry, and has no handle, until the store commits it."""

    def __init__(self, file: str, limit: int) -> None:
        super().__init__(file)
        self.disk = 0
        self.masked = False
        self.binary = False
        self._limit = limit
        self._held = bytearray()  # given to us, but not yet on disk
        self._wide: str | None = None
        self._streams: dict[str, BinaryIO] = {}
        self._ends_line = True

    def write(self, data: bytes) -> None:
        """Raises StoreError if the disk or the quota has no room. `unwind` then still has every byte."""
        self._held += data
        while len(self._held) >= BLOCK_BYTES:
            self._flush(last=False)

    def close(self) -> None:
        self._flush(last=True)
        self.lines += not self._ends_line
        self._close_streams()

    def unwind(self) -> Iterator[bytes]:
        """Give back all that was written, with secrets masked as far as it reached the disk."""
        self._close_streams()
        left = self.size
        for data in self.raw() if left else ():
            yield data[:left]
            left = max(0, left - len(data))
        yield bytes(self._held)

    def discard(self) -> None:
        self._close_streams()
        for path in self._streams:
            files.remove(path)

    def _flush(self, last: bool) -> None:
        taken = bytes(self._held[:BLOCK_BYTES])
        if not self.size:
            self._wide = decoding.wide_encoding(taken)
            self.binary = not self._wide and decoding.is_binary(taken)
        narrow = taken
        if self._wide:
            try:
                text = codecs.getincrementaldecoder(self._wide)("surrogatepass").decode(taken)
            except UnicodeDecodeError as error:
                raise StoreError(f"the output starts as {self._wide} but is not") from error
            narrow = text.encode(errors="surrogatepass")
        if not last:
            key = redaction.open_key_start(narrow)
            narrow = narrow[: cut_point(narrow, 0, key if key > 0 else len(narrow))]
        used, safe = len(self._widen(narrow)), redaction.redact(narrow)
        stored = self._widen(safe) + (taken[used:] if last else b"")  # half a UTF-16 character may be left
        self._append(self.file, stored)
        if self._wide:
            self._append(self.file + TWIN_SUFFIX, safe)
        del self._held[: len(taken) if last else used]
        self.size += len(stored)
        self.masked |= safe != narrow
        self.lines += safe.count(b"\n")
        self._ends_line = safe.endswith(b"\n") if safe else self._ends_line
        if self.encoding is None and not self.binary:
            self.encoding = decoding.legacy_encoding(safe)

    def _widen(self, narrow: bytes) -> bytes:
        if not self._wide:
            return narrow
        try:
            return narrow.decode(errors="surrogatepass").encode(self._wide, "surrogatepass")
        except UnicodeDecodeError:  # a mask ended inside a character
            return narrow.decode(errors="replace").encode(self._wide)

    def _append(self, path: str, data: bytes) -> None:
        if self.disk + len(data) > self._limit:
            raise StoreError("the output is bigger than the store's quota allows (store.quota_mb)")
        try:
            if path not in self._streams:
                self._streams[path] = files.open_private(path, "xb")
            self._streams[path].write(data)
            self._streams[path].flush()
        except OSError as error:
            raise StoreError(f"cannot write to {os.path.dirname(path)}: {error.strerror}") from error
        self.disk += len(data)

    def _close_streams(self) -> None:
        for stream in self._streams.values():
            try:
                stream.close()
            except OSError:
                pass  # Each write was flushed, so `_append` has already reported this.
