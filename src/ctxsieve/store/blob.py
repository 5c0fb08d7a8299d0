"""The file that holds one stored output, and reading it as lines of text.

The file is the output byte for byte, secrets aside. Output in UTF-16, or whose lines end in a carriage return
alone, also gets a UTF-8 copy, in which every reader can find line feeds in the bytes.
"""

import os
from collections.abc import Callable, Iterator

from ctxsieve.core.ansi import clean
from ctxsieve.core.text import WIDE, encoding_of, is_mostly_utf8, is_plain

BLOCK_BYTES = 1 << 20
UTF8_COPY_SUFFIX = ".utf8"


def cut_point(data: bytes, start: int, end: int) -> int:
    """Where to cut `data[start:end]`: after its last line, else between words, else between characters."""
    if (index := data.rfind(b"\n", start, end)) >= 0:
        return index + 1
    for separator in (b"\r", b",", b" "):
        if (index := data.rfind(separator, (start + end) // 2, end)) >= 0:
            return index + 1
    for index in range(end - 1, max(start, end - 5), -1):
        if data[index] & 0xC0 != 0x80:
            return index
    return end


def block_encoding(block: bytes) -> str | None:
    """The codec to record for a block of `utf8_file`; None if it is plain UTF-8."""
    block = block.replace(b"\0", b"")
    if is_plain(block):
        return None
    codec = encoding_of(block)
    return "utf-8" if codec in WIDE else codec


class Blob:
    def __init__(self, file: str, size: int = 0, lines: int = 0, encoding: str | None = None) -> None:
        self.file = file
        self.size = size
        self.lines = lines
        self.encoding = encoding

    @property
    def utf8_file(self) -> str:
        copy = self.file + UTF8_COPY_SUFFIX
        return copy if os.path.exists(copy) else self.file

    def raw(self) -> Iterator[bytes]:
        """The stored bytes."""
        with open(self.file, "rb") as file:
            while data := file.read(BLOCK_BYTES):
                yield data

    def blocks(self, start: int = 0) -> Iterator[bytes]:
        """`utf8_file` from offset `start`, in blocks that end at a line's end unless the line is huge."""
        with open(self.utf8_file, "rb") as file:
            file.seek(start)
            rest = b""
            while len(data := rest + file.read(BLOCK_BYTES - len(rest))) == BLOCK_BYTES:
                cut = cut_point(data, 0, len(data))
                yield data[:cut]
                rest = data[cut:]
            if data:
                yield data

    def text(self, data: bytes) -> str:
        """Bytes of `utf8_file`, as they are shown."""
        codec = self.encoding if self.encoding and not is_mostly_utf8(data) else "utf-8"
        return clean(data.decode(codec, "replace"))

    def read(self) -> str:
        with open(self.utf8_file, "rb") as file:
            return self.text(file.read())

    def numbered_lines(
        self, first: int = 1, is_wanted: Callable[[str], bool] | None = None
    ) -> Iterator[tuple[int, int, str]]:
        """(line number, column, text) from line `first` on. A huge line comes in several pieces.

        `is_wanted` may reject a whole block of lines.
        """
        number, column = 1, 0
        for block in self.blocks():
            if number + (line_ends := block.count(b"\n")) < first:
                number += line_ends
                continue
            text = self.text(block)
            if is_wanted and not is_wanted(text):
                number += line_ends
                column = (0 if line_ends else column) + len(text.rpartition("\n")[2])
                continue
            *whole, rest = text.split("\n")
            for line in whole:
                if number >= first:
                    yield number, column, line
                number, column = number + 1, 0
            if not block.endswith(b"\n") and number >= first:
                yield number, column, rest
                column += len(rest)
