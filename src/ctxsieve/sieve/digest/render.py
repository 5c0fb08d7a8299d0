"""Turning marked lines into a digest's rows: the best candidates that fit, in line order, with every gap marked."""

from collections import Counter, deque

from ctxsieve.core.formatting import byte_size, fit
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, NOTABLE, Candidate, LineSelection
from ctxsieve.store.blob import Blob

LINE, GAP, NOTE, HEADING = range(4)
_NOTE_MARK = "» "
_CUT = " […] "
_GAP_BYTES = 13
_COUNT_BYTES = 14
_RESERVE = 450  # what details still get after failures have used up the usual size
_MAX_KINDS = 12
_MAX_MISSES = 30  # once this many details did not fit, no more are tried
_RULES = "-=_*#~⎯─━═"
_END_LINES = 200


class Row:
    """A quoted LINE with its true `number`, a GAP from `number` to `last`, a NOTE of ours, or a group's HEADING."""

    __slots__ = ("kind", "last", "number", "text")

    def __init__(self, kind: int, text: str = "", number: int = 0, last: int = 0) -> None:
        self.kind = kind
        self.text = text
        self.number = number
        self.last = last

    def __str__(self) -> str:
        if self.kind == GAP:
            return f"[…{self.number}]" if self.number == self.last else f"[…{self.number}-{self.last}]"
        return _NOTE_MARK + self.text if self.kind == NOTE else self.text


def render(selection: LineSelection, usual_bytes: int, max_bytes: int) -> list[Row]:
    """The rows of a digest: about `usual_bytes`, and up to `max_bytes` for summary lines and failures."""
    usual_bytes = max(usual_bytes, selection.budget)
    max_bytes = max(max_bytes, selection.budget)
    draft = _Draft(selection)
    left_out = Counter(selection.unlisted)
    essential_bytes = misses = 0
    for order, candidate in sorted(enumerate(selection.candidates), key=lambda pair: pair[1].rank):
        reserve = _RESERVE if candidate.rank < NOTABLE else 0
        if candidate.rank < DETAIL:
            if not draft.add(candidate, order, max_bytes):
                left_out[candidate.kind] += 1
            essential_bytes = draft.size
        elif misses > _MAX_MISSES:
            is_shown = not candidate.note and all(index in draft.lines for index in candidate.indexes)
            left_out[candidate.kind] += 0 if is_shown else 1
        elif not draft.add(candidate, order, max(usual_bytes, essential_bytes + reserve)):
            left_out[candidate.kind] += 1
            misses += 1
    notes = [note for _, note in sorted(draft.notes.items())]
    missing = [f"not shown: {count:,} more {kind[:200]}" for kind, count in left_out.items() if kind and count]
    # A note may hold a key from the data, and a line break in that would pass for a quoted line.
    return [Row(NOTE, " ".join(note.splitlines())) for note in notes + missing[:_MAX_KINDS]] + draft.quoted_rows()


class _Draft:
    """The candidates that have been accepted so far, and an estimate of their size."""

    def __init__(self, selection: LineSelection) -> None:
        self._selection = selection
        self.size = 0
        self.lines: dict[int, str] = {}
        self.notes: dict[int, str] = {}
        self._counts: dict[int, int] = {}
        self._headings: set[tuple[int, str]] = set()
        # For each grouped line, its heading and the index at which the run of lines under that heading starts.
        self._heading_of: dict[int, tuple[int, str]] = {}
        heading = (0, "")
        for index, (title, _) in selection.groups.items():
            heading = self._heading_of[index] = heading if title == heading[1] else (index, title)

    def add(self, candidate: Candidate, order: int, limit: int) -> bool:
        """Accept `candidate` unless that takes the size past `limit`. Notes are printed by their `order`."""
        new = {i: _quote(self._selection, i, candidate.width) for i in candidate.indexes if i not in self.lines}
        headings = {self._heading_of[index] for index in new if index in self._heading_of} - self._headings
        cost = sum(byte_size(text) + 1 for text in (*new.values(), *(title for _, title in headings)))
        cost += self._gap_cost(new)
        cost += _COUNT_BYTES if candidate.count > 1 else 0
        cost += byte_size(candidate.note) + 4 if candidate.note else 0
        if self.size + cost > limit and (new or candidate.note):
            return False
        self.size += cost
        self.lines |= new
        self._headings |= headings
        if candidate.note:
            self.notes[order] = candidate.note
        elif candidate.count > 1:
            self._counts.setdefault(candidate.indexes[-1], candidate.count)
        return True

    def _gap_cost(self, new: dict[int, str]) -> int:
        opened = sum(index - 1 not in self.lines and index - 1 not in new for index in new)
        closed = sum(index + 1 in self.lines for index in new)
        return _GAP_BYTES * (opened - closed)

    def quoted_rows(self) -> list[Row]:
        selection = self._selection
        rows: list[Row] = []
        previous = -1
        heading = ""
        for index in sorted(self.lines):
            rows += _between(selection, previous, index)
            title = selection.groups[index][0] if index in selection.groups else ""
            if title and title != heading:
                rows.append(Row(HEADING, title))
            alike = f" [×{self._counts[index]:,} alike]" if index in self._counts else ""
            rows.append(Row(LINE, self.lines[index] + alike, selection.numbers[index]))
            previous = index
            heading = title
        return rows + _between(selection, previous, len(selection.lines))


def _between(selection: LineSelection, previous: int, following: int) -> list[Row]:
    """The gap between two quoted lines; or the lines in it, if they are shorter than its marker."""
    first = selection.numbers[previous] + 1 if previous >= 0 else 1
    last = selection.numbers[following] - 1 if following < len(selection.lines) else selection.total
    lines = [line.rstrip() for line in selection.lines[previous + 1 : min(following, previous + 5)]]
    if len(lines) == last - first + 1 and sum(len(line) + 1 for line in lines) < 8:
        return [Row(LINE, _escape(line), number) for number, line in enumerate(lines, first)]
    return [Row(GAP, number=first, last=last)]


def _quote(selection: LineSelection, index: int, width: int) -> str:
    line = selection.groups[index][1] if index in selection.groups else selection.lines[index]
    if not selection.keeps_indent:
        line = line[max(0, len(line) - len(line.lstrip()) - 2) :].rstrip()
        if line and (rule := line[0]) in _RULES and line.startswith(rule * 4):  # keep two rule characters on each side
            line = line[len(line) - len(line.lstrip(rule)) - 2 :]
            line = line[: len(line.rstrip(rule)) + 2]
    return _escape(clip(line, width))


def _escape(line: str) -> str:
    """Indent by one space a line that looks like a gap or a note, as when a log quotes a digest."""
    return f" {line}" if line.startswith(("[…", _NOTE_MARK)) else line


def clip(line: str, width: int) -> str:
    """`line` cut to about `width` characters. Its start and end stay, and an error word between them."""
    if len(line) <= width + 20:
        return line
    head = width * 3 // 4
    tail = len(line) - width // 4
    for space in (line.rfind(" ", head * 2 // 3, head), line.find(" ", head, head + 160)):
        if 0 < space < tail:  # so that a path or a name is not cut in two
            head = space
            break
    errors = severity.error_columns(line)
    if errors and head < errors[0] < tail:
        start = max(head, errors[0] - 30)
        if start + 130 >= tail:
            return line[:head] + _CUT + line[start:]
        return _CUT.join([line[:head], line[start : start + 130], line[tail:]])
    return line[:head] + _CUT + line[tail:]


def first_page(blob: Blob, max_bytes: int) -> list[Row]:
    """As much of the start as fits in three quarters of `max_bytes`, and as much of the end as fits in the rest."""
    head: list[Row] = []
    left = max_bytes * 3 // 4
    for number, _, line in blob.numbered_lines():
        if byte_size(line) >= left:
            head = head or [Row(LINE, fit(line, left) + _CUT.rstrip(), number)]
            break
        head.append(Row(LINE, line, number))
        left -= byte_size(line) + 1
    ending = deque(blob.numbered_lines(max(len(head) + 1, blob.lines - _END_LINES + 1)), _END_LINES)
    tail: list[Row] = []
    left = max_bytes - sum(byte_size(row.text) + 1 for row in head)
    for number, column, line in reversed(ending):
        if column or (left := left - byte_size(line) - 1) < 0:
            break
        tail.insert(0, Row(LINE, line, number))
    if len(head) + len(tail) < blob.lines:
        head.append(Row(GAP, number=len(head) + 1, last=blob.lines - len(tail)))
    return head + tail
