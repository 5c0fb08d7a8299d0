"""Keeping a quoted line from seeming to stand under one title when a gap hides the title that it really has."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from functools import cached_property

from ctxsieve.sieve.digest.overflow import message_of
from ctxsieve.sieve.digest.owners import SECTION_TITLES, STEP_TITLES
from ctxsieve.sieve.digest.selection import LineSelection, has_text, indent_of

Kind = tuple[str, ...]  # the ways in which titles that take each other's place may start
_PATH: Kind = ()  # paths have no start in common
_MARKS = (*STEP_TITLES, "##[group]", "___", *SECTION_TITLES)
_SAME_LEVEL = (("--- ", "+++ ", "~~~ "), ("TASK [", "RUNNING HANDLER"))


class Titles:
    """A title is known by its kind, or by the lines that it indents. Only kinds that are quoted are searched for."""

    def __init__(self, selection: LineSelection) -> None:
        self._lines = selection.lines
        self._by_kind: dict[Kind, list[int]] = {}

    def includes(self, index: int) -> bool:
        return self._kind(index) is not None or _indents_next(self._lines, index)

    def missing(self, shown: Collection[int]) -> list[int]:
        """The titles to show as well, so that each line is under the last title that is shown of any kind or level."""
        found = []
        kinds: set[Kind] = set()
        levels: list[int] = []  # of the shown titles whose indented lines may still follow, the innermost last
        previous = -1
        waiting = sorted(shown, reverse=True)
        while waiting:
            index = waiting[-1]
            line = self._lines[index]
            kind, level = self._kind(index), _level(line)
            outer = [above for above in levels if above < level] if line.strip() else levels
            gap = range(previous + 1, index)
            hidden = self._last_of_kinds(kinds, gap)
            if index not in shown:
                # Where two kinds take turns, each added title would otherwise ask for the one before it, without end.
                hidden = [title for title in hidden if self._depth(title) < self._depth(index)]
            elif kind is not None:
                hidden = [title for title in hidden if _level(self._lines[title]) <= level]
            if outer:
                hidden += self._last_at_level(outer[-1], gap)
            if hidden:  # the first is dealt with like any line, and then the rest of the gap is looked at again
                found.append(min(hidden))
                waiting.append(min(hidden))
                continue
            previous = waiting.pop()
            levels = [*outer, level] if _indents_next(self._lines, index) else outer
            if kind is not None:
                kinds.add(kind)
        return found

    def _last_of_kinds(self, kinds: set[Kind], gap: range) -> list[int]:
        """The gap's last title of each kind, unless the line after the gap takes its place."""
        found = []
        for titles in map(self._titles_of, kinds):
            position = bisect_left(titles, gap.stop + 1)
            if position and titles[position - 1] in gap:
                found.append(titles[position - 1])
        return found

    def _last_at_level(self, level: int, gap: range) -> list[int]:
        """The last line of the gap that is indented no further than this, if there is one."""
        for index in reversed(gap):
            if _level(self._lines[index]) <= level and has_text(self._lines[index]):
                return [index]
        return []

    def _depth(self, title: int) -> tuple[int, bool, bool, int]:
        """Outer titles sort first: the less indented, then steps, then known sections, then the kind seen first."""
        line = self._lines[title]
        kind = self._kind(title)
        first = len(self._lines) if kind is None else self._titles_of(kind)[0]
        return _level(line), not line.startswith(STEP_TITLES), not line.startswith(_MARKS), first

    def _kind(self, index: int) -> Kind | None:
        line = self._lines[index]
        if not has_text(line):
            return None
        label, _, text = line.partition(": ")
        if text.startswith(_MARKS) and has_text(text) and _line_after(self._lines, index).startswith(label + ":"):
            return tuple(f"{label}: {mark}" for mark in _marks_like(text))
        if line.startswith(_MARKS):
            return _marks_like(line)
        if _is_path_title(self._lines, index):
            return _PATH
        lead = _lead(line)
        heads = self._run_heads[lead]
        return (lead,) if heads >= 2 and heads * 2 > len(self._titles_of((lead,))) else None

    def _titles_of(self, kind: Kind) -> list[int]:
        if kind not in self._by_kind:
            lines = self._lines
            if kind == _PATH:
                self._by_kind[kind] = [index for index in range(len(lines)) if _is_path_title(lines, index)]
            else:
                self._by_kind[kind] = [i for i, line in enumerate(lines) if line.startswith(kind) and has_text(line)]
        return self._by_kind[kind]

    @cached_property
    def _run_heads(self) -> Counter[str]:
        """How often each first word heads a run of other lines, on a line that follows a blank one or ends in `:`."""
        lines = self._lines
        heads = {0}
        for index in [index for index, line in enumerate(lines) if not line or line[-1] in ": \t"]:
            if lines[index].endswith(":"):
                heads.add(index)
            elif not lines[index].strip():
                heads.add(index + 1)
        counts: Counter[str] = Counter()
        for index in heads:
            below = _line_after(lines, index)
            # One that indents its lines is a title only of those, and is known by its level.
            if below.strip() and _lead(below) != _lead(lines[index]) and _level(below) <= _level(lines[index]):
                counts[_lead(lines[index])] += 1
        return counts


def _marks_like(title: str) -> Kind:
    mark = next(filter(title.startswith, _MARKS))
    return next((marks for marks in _SAME_LEVEL if mark in marks), (mark,))


def _is_path_title(lines: list[str], index: int) -> bool:
    """Does this line give only a file's path, above a line that does not?"""
    if not _is_path(lines[index]):
        return False
    below = _line_after(lines, index)
    return bool(below.strip()) and not _is_path(below)


def _is_path(line: str) -> bool:
    before, _, word = line.rpartition(" ")
    if ("/" not in word and "\\" not in word) or "://" in word or not word.rpartition(".")[2].isalpha():
        return False
    return not before.strip() or message_of(line).strip() == word


def _indents_next(lines: list[str], index: int) -> bool:
    line = lines[index]
    if not has_text(line) or line.lstrip()[0].isdigit():  # a column of numbers is aligned on the right
        return False
    following = next(filter(str.strip, lines[index + 1 : index + 3]), "")
    return _level(following) > _level(line)


def _level(line: str) -> int:
    """How deeply a line is indented. One space more only aligns it."""
    return indent_of(line.expandtabs(4) if "\t" in line else line) // 2


def _lead(line: str) -> str:
    """A line's indentation and first word, with the space after that."""
    return line[: line.find(" ", indent_of(line)) + 1] or line


def _line_after(lines: list[str], index: int) -> str:
    return lines[index + 1] if index + 1 < len(lines) else ""
