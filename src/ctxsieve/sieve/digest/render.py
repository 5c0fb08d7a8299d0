"""Turning marked lines into a digest's rows: the best candidates that fit, in line order, with every gap marked."""

import re
from collections import deque
from collections.abc import Sequence

from ctxsieve.core.formatting import byte_size, fit
from ctxsieve.sieve.digest import fields, severity
from ctxsieve.sieve.digest.overflow import Overflow
from ctxsieve.sieve.digest.owners import Owners
from ctxsieve.sieve.digest.selection import (
    COMMON,
    DETAIL,
    FAILURE,
    FULL_WIDTH,
    LONG_LINE,
    NOTABLE,
    Candidate,
    LineSelection,
)
from ctxsieve.sieve.digest.titles import Titles
from ctxsieve.store.blob import Blob

LINE, GAP, NOTE, HEADING = range(4)
_NOTE_MARK = "» "
_CUT = " […] "
_GAP_BYTES = 13
_SMALL_BYTES = 1300  # a digest is filled up with common lines only to this size
_OWNER_WIDTH = 140
_TITLE_WIDTH = 100
_TITLE_SLACK = 300  # how far titles may take a digest past its size before lines make way for them
_MAX_REFILLS = 4
_MAX_ALWAYS_KEPT_BYTES = 20_000
_MAX_INDENT = 8
_WORD = 25  # characters
_RESERVE = 700  # what details still get after failures have used up the usual size
_OVERFLOW_SHARE = 0.45  # the most that naming what did not fit may take
_MAX_MISSES = 60  # once this many details did not fit, no more are tried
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
    limits = [max(size, selection.budget) for size in (min(_SMALL_BYTES, usual_bytes), usual_bytes, max_bytes)]
    owners = Owners(selection)
    # Text that is shown for reading has no usual size. What looks like a title in a diff or in source code is none.
    titles = Titles(selection) if usual_bytes else None
    draft, overflow = _fill(selection, owners, titles, limits)
    # Many things in a few words tell more than a few things in full. But only failures may take room from failures.
    share = int(limits[-1] * (_OVERFLOW_SHARE / 2 if selection.explained else _OVERFLOW_SHARE))
    room = min(overflow.size() * 3 // 2, share)  # making room for names leaves more to be named
    most = limits[-1]
    needs_room = room > 0 and draft.size + room > most
    if needs_room:
        for_failures = most - min(overflow.size(before_rank=DETAIL) * 3 // 2, share)
        limits = [*(min(size, most - room) for size in limits[:-1]), for_failures]
    for _ in range(_MAX_REFILLS):
        excess = min(draft.title_bytes, max(0, draft.size - most))
        if not needs_room and excess <= _TITLE_SLACK:
            break
        limits = [min(size, max(limits[-1] - excess, limits[-1] // 2)) for size in limits]
        draft, overflow = _fill(selection, owners, titles, limits)
        needs_room = False
    notes = [note for _, note in sorted(draft.notes.items())] + overflow.notes(most - draft.size)
    if titles and not selection.complete and any(map(titles.includes, draft.lines)):
        notes.append("not every line was read, so a gap may hide the title of the lines after it")
    # A note may hold a key from the data, and a line break in that would pass for a quoted line.
    return [Row(NOTE, " ".join(note.splitlines())) for note in notes] + draft.quoted_rows(titles)


def _fill(
    selection: LineSelection, owners: Owners, titles: Titles | None, limits: list[int]
) -> tuple["_Draft", Overflow]:
    draft = _Draft(selection, owners)
    always_kept = _add_always_kept(draft, selection)
    # The lines that the user always wants take nothing away from the others, as long as the host delivers it all.
    limits = [max(size, min(size + draft.size, selection.max_bytes - _RESERVE)) for size in limits]
    left_out = _add_by_rank(draft, selection.candidates, *limits)
    if titles:
        draft.add_titles(titles.missing(draft.lines))
    missed = [one for one in left_out if one.note or not all(index in draft.lines for index in one.indexes)]
    overflow = Overflow(selection, missed, draft.lines)
    overflow.counts["lines that match sieve.keep"] = len(set(always_kept) - draft.lines.keys())
    return draft, overflow


def _add_always_kept(draft: "_Draft", selection: LineSelection) -> list[int]:
    """Add as many of the lines that match `sieve.keep` as the host would deliver, and return them all."""
    patterns = [re.compile(pattern) for pattern in selection.always_keep]
    indexes = range(len(selection.lines)) if patterns else ()
    matching = [i for i in indexes if any(pattern.search(selection.unabridged(i)) for pattern in patterns)]
    limit = min(selection.max_bytes * 2 // 3, _MAX_ALWAYS_KEPT_BYTES)
    for index in matching:
        if not draft.add(Candidate(FAILURE, [index], (), LONG_LINE), 0, limit):
            break
    return matching


def _add_by_rank(draft: "_Draft", candidates: list[Candidate], small: int, usual: int, most: int) -> list[Candidate]:
    """Add each candidate that fits within the size for its rank. Returns those that did not."""
    left_out = []
    essential_bytes = misses = 0
    for order, candidate in sorted(enumerate(candidates), key=lambda pair: pair[1].rank):
        if candidate.rank < DETAIL:
            limit = most
        elif candidate.rank < NOTABLE:
            limit = max(usual, min(essential_bytes + _RESERVE, most))
        else:
            limit = usual if candidate.rank < COMMON else small
        is_full = draft.size >= limit or misses > _MAX_MISSES * (10 if candidate.rank < DETAIL else 1)
        if is_full or not draft.add(candidate, order, limit):
            misses += 1 if candidate.width != FULL_WIDTH else 0
            left_out += [candidate] if candidate.kind else []
        if candidate.rank < DETAIL:
            essential_bytes = draft.size
    return left_out


class _Draft:
    """The candidates that have been accepted so far, and an estimate of their size."""

    def __init__(self, selection: LineSelection, owners: Owners) -> None:
        self._selection = selection
        self.size = 0
        self.title_bytes = 0  # the part of the size that `add_titles` took
        self.lines: dict[int, str] = {}
        self.notes: dict[int, str] = {}
        self._counts: dict[int, str] = {}
        self._counted: set[int] = set()  # the lines that those counts cover
        self._owners = owners
        self._headings: set[tuple[int, str]] = set()
        # For each grouped line, its heading and the index at which the run of lines under that heading starts.
        self._heading_of: dict[int, tuple[int, str]] = {}
        heading = (0, "")
        for index, (title, _) in selection.groups.items():
            heading = self._heading_of[index] = heading if title == heading[1] else (index, title)

    def add(self, candidate: Candidate, order: int, limit: int) -> bool:
        """Accept `candidate` unless that takes the size past `limit`. Notes are printed by their `order`."""
        quotes = self._quotes(candidate)
        if sum(map(len, quotes.values())) > limit - self.size + self._size_of_shown(quotes):
            return False
        if candidate.rank >= FAILURE:
            owners = {owner for index in candidate.indexes[:4] for owner in self._owners.of(index)} - self.lines.keys()
            quotes = {index: _quote(self._selection, index, _OWNER_WIDTH) for index in owners} | quotes
        group, count = self._count(candidate)
        headings = {self._heading_of[index] for index in quotes if index in self._heading_of} - self._headings
        cost = sum(byte_size(text) + 1 for text in (*quotes.values(), *(title for _, title in headings)))
        cost += byte_size(_NOTE_MARK + candidate.note + "\n" if candidate.note else count) - self._size_of_shown(quotes)
        cost += self._gap_cost(quotes.keys() - self.lines.keys())
        if self.size + cost > limit:
            return False
        self.size += cost
        self.lines |= quotes
        self._headings |= headings
        if candidate.note:
            self.notes[order] = candidate.note
        elif count:
            self._counts[candidate.indexes[-1]] = count
            self._counted.update(group)
        return True

    def add_titles(self, indexes: list[int]) -> None:
        """These are added whatever the size, since without them the other lines would mislead."""
        quotes = {index: _quote(self._selection, index, _TITLE_WIDTH) for index in indexes}
        self.title_bytes = sum(byte_size(text) + 1 for text in quotes.values()) + self._gap_cost(set(quotes))
        self.size += self.title_bytes
        self.lines |= quotes

    def _quotes(self, candidate: Candidate) -> dict[int, str]:
        """The text of those of its lines that are not shown yet, or are shown with less of their text."""
        quotes = {index: _quote(self._selection, index, candidate.width) for index in candidate.indexes}
        return {i: text for i, text in quotes.items() if i not in self.lines or len(text) > len(self.lines[i])}

    def _size_of_shown(self, quotes: dict[int, str]) -> int:
        return sum(byte_size(self.lines[index]) + 1 for index in quotes if index in self.lines)

    def _count(self, candidate: Candidate) -> tuple[Sequence[int], str]:
        """A second count of a line would be added to the first, and lines without words have no message in common."""
        if not candidate.group or candidate.indexes[-1] in self._counted:
            return (), ""
        if not any(map(str.isalpha, self._selection.lines[candidate.indexes[-1]])):
            return (), ""
        if candidate.count is None:  # comparing is slow, and a digest may be drafted more than once
            group = self._selection.with_lookalikes(candidate.group)
            candidate.count = group, _describe_group(self._selection, group)
        return candidate.count

    def _gap_cost(self, new: set[int]) -> int:
        opened = sum(index - 1 not in self.lines and index - 1 not in new for index in new)
        closed = sum(index + 1 in self.lines for index in new)
        return _GAP_BYTES * (opened - closed)

    def quoted_rows(self, titles: Titles | None) -> list[Row]:
        selection = self._selection
        rows: list[Row] = []
        previous = -1
        heading = ""
        for index in sorted(self.lines):
            rows += _between(selection, previous, index, titles)
            title = selection.groups[index][0] if index in selection.groups else ""
            if title and title != heading:
                rows.append(Row(HEADING, title))
            rows.append(Row(LINE, self.lines[index] + self._counts.get(index, ""), selection.numbers[index]))
            previous = index
            heading = title
        return rows + _between(selection, previous, len(selection.lines), titles)


def _describe_group(selection: LineSelection, group: list[int]) -> str:
    total = selection.count(group)
    if total > len(group) and any(map(str.isdigit, selection.lines[group[0]])):
        return f" [×{total:,} of this form; not all were compared]"
    if total == 1:
        return ""
    words_differ = fields.differ_in_words([selection.lines[index] for index in group])
    return " " + fields.describe(total, selection.few_valued(group), words_differ)


def _between(selection: LineSelection, previous: int, following: int, titles: Titles | None) -> list[Row]:
    """The gap between two quoted lines; or the lines in it, if they are shorter than its marker and no titles."""
    first = selection.numbers[previous] + 1 if previous >= 0 else selection.numbers[0]
    last = selection.numbers[following] - 1 if following < len(selection.lines) else selection.total
    lines = [selection.with_prefix(index).rstrip() for index in range(previous + 1, min(following, previous + 5))]
    is_short = len(lines) == last - first + 1 and sum(len(line) + 1 for line in lines) < 8
    if is_short and not (titles and any(map(titles.includes, range(previous + 1, following)))):
        return [Row(LINE, _escape(line), number) for number, line in enumerate(lines, first)]
    return [Row(GAP, number=first, last=last)]


def _quote(selection: LineSelection, index: int, width: int) -> str:
    line = selection.groups[index][1] if index in selection.groups else selection.with_prefix(index)
    width += len(selection.prefixes[index]) if selection.prefixes else 0
    if not selection.keeps_indent:
        line = line[max(0, len(line) - len(line.lstrip()) - _MAX_INDENT) :].rstrip()
        if line and (rule := line[0]) in _RULES and line.startswith(rule * 4):  # keep two rule characters on each side
            line = line[len(line) - len(line.lstrip(rule)) - 2 :]
        if line and (rule := line[-1]) in _RULES:
            line = line[: len(line.rstrip(rule)) + 2]
    return _escape(clip(line, width))


def _escape(line: str) -> str:
    """Indent by one space a line that looks like a gap or a note, as when a log quotes a digest."""
    return f" {line}" if line.startswith(("[…", _NOTE_MARK)) else line


def clip(line: str, width: int) -> str:
    """`line` cut to about `width` characters. Its start and end stay, and an error word between them."""
    if len(line) > width + 20:  # a long path or class name at the start must not leave the message no room
        width += min(width * 3 // 4, sum(len(word) - _WORD for word in line[:width].split() if len(word) > _WORD))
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
