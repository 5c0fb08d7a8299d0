"""Parsing the ledger's entries."""

import os

from ctxsieve.blueprint.document import read_lines
from ctxsieve.core.lazy_regex import lazy

COMPLETED = "completed"
IN_PROGRESS = "in_progress"
CATEGORIES = (COMPLETED, IN_PROGRESS, "knowledge", "qa")
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"
_REST = rf"(?:\[([^\]]{{0,200}}+)\]\s*)?\(((?ai:{'|'.join(CATEGORIES)}))\)\s*(.*)"
# An entry may start mid-line, where ctx-manager found no final newline. One typed by hand may have no time.
_STAMPED = lazy(rf"-\s(\d{{4}}-\d\d-\d\d\s\d\d:\d\d:\d\d)\sUTC\s+{_REST}")
_BY_HAND = lazy(rf"\s*+(?:[-*+]\s++)?()(?:[\d:/. -]++(?:UTC\s+)?)?{_REST}")


class LedgerEntry:
    def __init__(self, line: int, text: str, time: str, mark: str, category: str, summary: str) -> None:
        self.line = line
        self.text = text
        self.time = time
        self.mark = mark
        self.category = category.lower()
        self.summary = summary


def parse(lines: list[str]) -> list[LedgerEntry]:
    """The entries. Any other line is a person's note."""
    return [
        LedgerEntry(number, text, *found.groups(""))
        for number, text in enumerate(map(str.rstrip, lines), 1)
        if (found := _STAMPED.match(text) or _BY_HAND.match(text) or _STAMPED.search(text))
    ]


def read(path: str) -> list[LedgerEntry]:
    return parse(read_lines(path)) if os.path.isfile(path) else []
