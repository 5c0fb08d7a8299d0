"""Reading one file into the values that the index stores for it. This runs in the worker processes."""

import json
import os
from collections import Counter
from dataclasses import dataclass, field

from ctxsieve.core import filetypes
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import WIDE, decode, encoding_of, with_line_feeds
from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.chunks import chunks_of
from ctxsieve.finder.index.file_text import FIRST_CHUNK
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.languages.model import Symbol
from ctxsieve.finder.languages.parsing import parse

MAX_BYTES = 1_000_000  # a bigger file is found by its name only
_MAX_DATA_BYTES = 100_000


@dataclass
class IndexedFile:
    """The fields are named after the columns in `database`."""

    length: int = 0
    lines: int = 0
    names: str = ""
    chunks: str = ""
    postings: str = ""
    package: str = ""
    imports: str = "[]"
    used: str = ""
    symbols: list[Symbol] = field(default_factory=list)


def size_limit(path: str) -> int:
    """The size up to which a file's words are indexed."""
    if not file_roles.has_useful_words(path):
        return 0
    return _MAX_DATA_BYTES if filetypes.content_of(path) == filetypes.DATA else MAX_BYTES


def read_text(root: str, path: str, limit: int) -> str | None:
    """'' for a file that is bigger than `limit`; None for one that is binary or cannot be read."""
    try:
        with open(os.path.join(root, path), "rb") as file:
            data = file.read(limit + 1)
    except OSError:
        return None
    may_be_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\n\0" in data[:8000]
    if limit and b"\0" in data[:8000] and not (may_be_utf16 and encoding_of(data) in WIDE):
        return None
    return with_line_feeds(decode(data)) if len(data) <= limit else ""


def read(root: str, path: str) -> IndexedFile:
    text = read_text(root, path, size_limit(path))
    if text is None or filetypes.looks_generated(path, text):
        return IndexedFile(length=-1)
    indexed = IndexedFile()
    if parsed := parse(path, text):
        indexed.symbols = parsed.symbols
        indexed.package = parsed.package
        indexed.imports = json.dumps(parsed.imports)
        indexed.used = f" {' '.join(sorted(parsed.references))} "
        indexed.names = f" {' '.join(terms(' '.join(symbol.name for symbol in parsed.symbols)))} "
    _add_words(indexed, redact_text(text).removesuffix("\n").split("\n"))
    return indexed


def _add_words(indexed: IndexedFile, lines: list[str]) -> None:
    postings: dict[str, str] = {}
    chunks = chunks_of(lines, indexed.symbols)
    for number, chunk in enumerate(chunks):
        found = terms("\n".join(lines[chunk.lines]))
        mark = chr(FIRST_CHUNK + number)
        indexed.length += len(found)
        for term, count in Counter(found).items():
            postings[term] = postings.get(term, "") + mark * (count if count < 3 else 3)
    indexed.lines = len(lines)
    indexed.chunks = "\n".join(chunk.place for chunk in chunks)
    indexed.postings = "".join(f"\n{term} {marks}" for term, marks in postings.items()) + "\n"


def search_text(postings: str) -> str:
    """The text that stands for a file in full-text search. FTS5 needs the same text to delete the row."""
    rows = (row.partition(" ") for row in postings.split("\n"))
    return "".join([f"{term} " * (len(marks) if len(marks) < 6 else 6) for term, _, marks in rows])
