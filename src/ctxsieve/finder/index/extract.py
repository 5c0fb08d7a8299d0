"""One file, read and made into the rows of the index. This is what the worker processes do."""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from ctxsieve.core import filetypes
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import decode, wide_encoding, with_line_feeds
from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.database import FIRST_CHUNK
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.languages.model import Symbol
from ctxsieve.finder.languages.parsing import parse

MAX_BYTES = 1_000_000  # a bigger file is found by its name only
_MAX_DATA_BYTES = 100_000
_SHORTEST, _LONGEST = 6, 40  # lines of a chunk
_MAX_CHUNKS = 5000
_PREAMBLE = ("#", "//", "/*", "*", "@", "[")


@dataclass
class IndexedFile:
    length: int = 0
    lines: int = 0
    names: str = ""
    chunks: str = ""
    postings: str = ""
    package: str = ""
    imports: str = "[]"
    used: str = ""
    symbols: list[Symbol] = field(default_factory=list)


def most_read(path: str) -> int:
    """The size up to which a file's words are indexed."""
    return (_MAX_DATA_BYTES if filetypes.content_of(path) == filetypes.DATA else MAX_BYTES) * file_roles.is_read(path)


def text_in(root: str, path: str, limit: int) -> str | None:
    """'' for a file that is bigger than `limit`; None for one that is binary or cannot be read."""
    try:
        with open(os.path.join(root, path), "rb") as file:
            data = file.read(limit + 1)
    except OSError:
        return None
    may_be_wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\n\0" in data[:8000]
    if limit and b"\0" in data[:8000] and not (may_be_wide and wide_encoding(data)):
        return None
    return with_line_feeds(decode(data)) if len(data) <= limit else ""


def read(root: str, path: str) -> IndexedFile:
    text = text_in(root, path, most_read(path))
    if text is None or filetypes.looks_generated(path, text):
        return IndexedFile(length=-1)
    document, parsed = IndexedFile(), parse(path, text)
    if parsed:
        document.symbols, document.package = parsed.symbols, parsed.package
        document.imports, document.used = json.dumps(parsed.imports), f" {' '.join(sorted(parsed.references))} "
        document.names = f" {' '.join(terms(' '.join(symbol.name for symbol in parsed.symbols)))} "
    _add_words(document, redact_text(text).removesuffix("\n").split("\n"))
    return document


def _add_words(document: IndexedFile, lines: list[str]) -> None:
    postings: dict[str, str] = {}
    chunks = _chunks(lines, document.symbols)
    for number, (start, end, _) in enumerate(chunks):
        found, mark = terms("\n".join(lines[start:end])), chr(FIRST_CHUNK + number)
        document.length += len(found)
        for term, count in Counter(found).items():
            postings[term] = postings.get(term, "") + mark * (count if count < 3 else 3)
    document.lines = len(lines)
    document.chunks = "\n".join(f"{start + 1} {end} {name}" for start, end, name in chunks)
    document.postings = "".join(f"\n{term} {marks}" for term, marks in postings.items()) + "\n"


def _chunks(lines: list[str], symbols: list[Symbol]) -> list[tuple[int, int, str]]:
    """Runs of lines that start where symbols do, with the comments above them."""
    names, last = {0: ""}, 0
    for symbol in sorted(symbols, key=lambda symbol: symbol.start):
        start = min(symbol.start, len(lines)) - 1
        while start > last and lines[start - 1].lstrip().startswith(_PREAMBLE):
            start -= 1
        if start - last >= _SHORTEST or (not names[last] and start > last):
            last = start
        names[last] = names.get(last) or symbol.name
    chunks = []
    longest = max(_LONGEST, len(lines) // _MAX_CHUNKS)
    for start, end in pairwise([*names, len(lines)]):
        step = -(-(end - start) // -(-(end - start) // longest))
        chunks += [(at, min(at + step, end), names[start]) for at in range(start, end, step)]
    return chunks[: 10 * _MAX_CHUNKS]


def body(postings: str) -> str:
    """The text that stands for a file in full-text search. Deleting a row needs the very same again."""
    rows = (row.partition(" ") for row in postings.split("\n"))
    return "".join([f"{term} " * (len(marks) if len(marks) < 6 else 6) for term, _, marks in rows])
