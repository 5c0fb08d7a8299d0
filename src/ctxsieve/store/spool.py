"""Writing a stream of output to disk, through the redactor, in bounded memory."""

import codecs
import os
import sys
from collections.abc import Iterator

from ctxsieve.core import files, redaction
from ctxsieve.core.errors import StoreError
from ctxsieve.core.text import WIDE, encoding_of, ends_lines_with_returns, is_binary
from ctxsieve.store.blob import BLOCK_BYTES, UTF8_COPY_SUFFIX, Blob, block_encoding, cut_point
from ctxsieve.store.layout import list_folder

_FLAGS = os.O_RDWR | getattr(os, "O_BINARY", 0)


class Spool(Blob):
    """A blob being written. It has no handle until `entries.commit` takes it."""

    def __init__(self, file: str, limit: int) -> None:
        super().__init__(file)
        self.disk = 0
        self.masked = False
        self.binary = False
        self._limit = limit
        self._pending = bytearray()  # written, but not yet on disk
        self._preceding = b""  # the end of what is on disk, unmasked: a secret's name may be there
        self.utf16_codec: str | None = None
        self._descriptors: dict[str, int] = {}  # the descriptor of each file, by its suffix
        self._ends_line = True
        self._has_returns = False  # do carriage returns alone end its lines?

    def write(self, data: bytes) -> None:
        """Raises StoreError if the disk or the quota is full. `read_back` then still has every byte."""
        self._pending += data
        while len(self._pending) >= BLOCK_BYTES:
            self._flush(last=False)

    def close(self) -> None:
        self._flush(last=True)
        if not self._ends_line:
            self.lines += 1

    def move_to(self, file: str) -> None:
        files.make_private_folder(os.path.dirname(file))
        if sys.platform == "win32":
            self.release()
        if self._has_utf8_copy:
            os.replace(self.file + UTF8_COPY_SUFFIX, file + UTF8_COPY_SUFFIX)
        os.replace(self.file, file)
        self.file = file

    def read_back(self) -> Iterator[bytes]:
        """Read back all that was written. Secrets are masked in the part that reached the disk."""
        if left := self.size:  # through the descriptor, since a purge may have deleted the file
            descriptor = self._descriptors[""] = self._descriptors.get("") or os.open(self.file, _FLAGS)
            os.lseek(descriptor, 0, os.SEEK_SET)
            while data := os.read(descriptor, min(left, BLOCK_BYTES)):
                left -= len(data)
                yield data
        yield bytes(self._pending)

    def release(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])

    def discard(self) -> None:
        self.release()
        for suffix in ("", UTF8_COPY_SUFFIX):
            files.try_remove(self.file + suffix)

    @property
    def _has_utf8_copy(self) -> bool:
        return bool(self.utf16_codec or self._has_returns)

    def _flush(self, last: bool) -> None:
        block = bytes(self._pending[:BLOCK_BYTES])
        if not self.size:
            self.binary = is_binary(block)
            # In UTF-16, a line feed comes with a NUL. Other text that is read as UTF-16 would keep its secrets.
            if not self.binary and (b"\0" in block or b"\n" not in block) and (codec := encoding_of(block)) in WIDE:
                self.utf16_codec = codec
        utf8 = block
        if self.utf16_codec:
            try:
                text = codecs.getincrementaldecoder(self.utf16_codec)("surrogatepass").decode(block)
            except UnicodeDecodeError as error:
                raise StoreError(f"the output starts as {self.utf16_codec} but is not") from error
            utf8 = text.encode(errors="surrogatepass")
        if not self.size and not self.binary:
            self._has_returns = ends_lines_with_returns(utf8)
        held_back = min(redaction.CONTEXT_BYTES, len(utf8) // 2)  # so that every block makes progress
        cut = len(utf8) if last else cut_point(utf8, 0, len(utf8) - held_back)
        utf8, following = utf8[:cut], utf8[cut:]
        used = len(self._as_stored(utf8))
        redacted = redaction.redact(utf8, self._preceding, following)
        stored = self._as_stored(redacted) + (block[used:] if last else b"")  # half a UTF-16 character may be left
        self._append("", stored)
        self.masked |= redacted != utf8
        if self._has_returns:
            redacted = redacted.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self._has_utf8_copy:
            self._append(UTF8_COPY_SUFFIX, redacted)
        del self._pending[: len(block) if last else used]
        self._preceding = (self._preceding + utf8[-redaction.CONTEXT_BYTES :])[-redaction.CONTEXT_BYTES :]
        self.size += len(stored)
        self.lines += redacted.count(b"\n")
        self._ends_line = redacted.endswith(b"\n") if redacted else self._ends_line
        if self.encoding is None and not self.binary:
            self.encoding = block_encoding(redacted)

    def _as_stored(self, utf8: bytes) -> bytes:
        if not self.utf16_codec:
            return utf8
        try:
            return utf8.decode(errors="surrogatepass").encode(self.utf16_codec, "surrogatepass")
        except UnicodeDecodeError:  # a mask ended inside a character
            return utf8.decode(errors="replace").encode(self.utf16_codec)

    def _append(self, suffix: str, data: bytes) -> None:
        if self.disk + len(data) > self._limit:
            raise StoreError("the output is bigger than the store's quota allows (store.quota_mb)")
        folder = os.path.dirname(self.file)
        rest = memoryview(data)
        try:
            if suffix not in self._descriptors:
                files.make_private_folder(folder)
                self._descriptors[suffix] = os.open(self.file + suffix, _FLAGS | os.O_CREAT | os.O_EXCL, 0o600)
                _try_lock(self._descriptors[suffix])
            while rest:
                rest = rest[os.write(self._descriptors[suffix], rest) :]
        except OSError as error:
            raise StoreError(f"cannot write to {folder}: {error.strerror}") from error
        self.disk += len(data)


def remove_abandoned(folder: str) -> None:
    """Delete the spools of writers that were killed. An empty one may not have been locked yet."""
    for file in list_folder(folder):
        try:
            with open(file, "rb") as stream:
                is_abandoned = stream.read(1) and _try_lock(stream.fileno())
        except OSError:
            continue
        if is_abandoned:
            files.try_remove(file.path)


def _try_lock(descriptor: int) -> bool:
    """Lock a file for as long as it is open. Windows needs none, since an open file cannot be deleted there."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
