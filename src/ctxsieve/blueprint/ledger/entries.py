"""Parsing the ledger's entries."""

import os
import re

from ctxsieve.blueprint.document import read_lines
from ctxsieve.blueprint.ledger import markup
from ctxsieve.blueprint.ledger.history import LedgerHistory
from ctxsieve.core.errors import CtxError
from ctxsieve.core.lazy_regex import lazy

COMPLETED = "completed"
IN_PROGRESS = "in_progress"
CATEGORIES = (COMPLETED, IN_PROGRESS, "decision", "knowledge", "qa")
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"
_REST = rf"(?:\[(?P<mark>[^\]]{{0,200}}+)\]\s*)?\((?P<category>(?ai:{'|'.join(CATEGORIES)}))\)\s*(?P<summary>.*)"
# An entry may start mid-line, where ctx-manager found no final newline. One typed by hand may have no time.
_STAMPED = lazy(rf"-\s(?P<time>(?P<date>\d{{4}}-\d\d-\d\d)\s\d\d:\d\d:\d\d)\sUTC\s+{_REST}")
_BY_HAND = lazy(rf"\s*+(?:[-*+]\s++)?(?P<date>\d{{4}}-\d\d-\d\d)?(?:[\d:/. -]++(?:UTC\s+)?)?{_REST}")
# Not "=======", which also underlines a heading.
_CONFLICT_MARKERS = ("<<<<<<< ", "||||||| ", ">>>>>>> ")


class LedgerEntry:
    def __init__(self, line: int, found: re.Match[str], history: LedgerHistory | None) -> None:
        fields = found.groupdict("")
        self.line = line  # counted from 1
        self.text = found.string  # the whole line
        self.date = fields["date"]  # YYYY-MM-DD, or ''
        self.time = fields.get("time", "")  # in TIME_FORMAT and UTC, or ''
        self.mark = fields["mark"]
        self.category = fields["category"].lower()
        self.summary = fields["summary"]
        self._history = history

    @property
    def author(self) -> str:
        """Who wrote it, or '' if git cannot tell. The first use reads git's history, once for the whole ledger."""
        return self._history.author_of(self.text) if self._history else ""


def read(path: str) -> list[LedgerEntry]:
    """The entries of the ledger at `path`. Raises CtxError if it is too big, is not text or has a merge conflict."""
    return parse(checked_lines(path), LedgerHistory(path))


def checked_lines(path: str) -> list[str]:
    lines = read_lines(path) if os.path.isfile(path) else []
    refuse_conflict(lines, path)
    return lines


def parse(lines: list[str], history: LedgerHistory | None = None) -> list[LedgerEntry]:
    """The entries. Any other line is a person's note, and so is an entry in a comment, struck out or in code."""
    entries = []
    shown = markup.blank_hidden(lines)
    for index, text in enumerate(map(str.rstrip, lines)):
        found = _STAMPED.match(text) or _BY_HAND.match(text) or _STAMPED.search(text)
        if found and shown[index][found.start("category")] != " ":
            entries.append(LedgerEntry(index + 1, found, history))
    return entries


def conflict_line(lines: list[str]) -> int | None:
    """The number of the first line that is a marker of a merge conflict. One quoted in code does not count."""
    if not any(line.startswith(_CONFLICT_MARKERS) for line in lines):
        return None
    shown = markup.blank_hidden(lines)
    return next((number for number, line in enumerate(shown, 1) if line.startswith(_CONFLICT_MARKERS)), None)


def refuse_conflict(lines: list[str], path: str) -> None:
    if number := conflict_line(lines):
        raise CtxError(
            f"{path} has a merge conflict on line {number}. Keep the entries of both sides, and delete the lines of "
            "<<<<<<<, ======= and >>>>>>>. After `ctx init`, git merges the ledger by itself."
        )
