"""Comparing a file's lines with the version that the model saw last.

A file can go back to an older form, so it is not enough that the model has seen a line at some time. Its views of
the file are taken from the newest to the oldest, and the first that covers a line decides whether it is unchanged.
"""

from collections.abc import Iterable, Sequence

from ctxsieve.conversation import mentions, overlap
from ctxsieve.conversation.window import (
    FULL_VERSION,
    GLIMPSED,
    REPLACED,
    SHOWN,
    VERSION,
    WRITTEN,
    ContextWindow,
    LineHashes,
)


def as_last_seen(window: ContextWindow, path: str, hashes: list[int], first: int, whole: bool) -> bytearray:
    """1 for each line that is as it was when the model last saw that part of the file."""
    comparison = _Comparison(hashes, first, whole)
    for view in _views(window, path):
        if view.kind == REPLACED:
            comparison.add_replaced(view.numbers)
        elif view.kind == WRITTEN:
            comparison.add_written(view.numbers)
        elif view.kind == GLIMPSED:
            comparison.add_glimpse(view.numbers[::2], view.numbers[1::2])
        elif view.kind == SHOWN:
            comparison.add_other_output(view.numbers)
        else:
            comparison.add_version(view)
        if view.kind == FULL_VERSION:
            break  # it covers every line
    return comparison.unchanged


def _views(window: ContextWindow, path: str) -> list[LineHashes]:
    """All that may have shown the model a part of the file, newest first."""
    file = window.file_key(path)
    views = [
        mark for kind in (REPLACED, WRITTEN, VERSION, FULL_VERSION, GLIMPSED) for mark in window.visible(kind, file)
    ]
    views += window.visible(GLIMPSED, mentions.file_hash(path))
    attributed = {view.result for view in views}
    views += [mark for mark in window.visible(SHOWN) if mark.result not in attributed]
    return sorted(views, key=lambda view: -view.result)


def _fragments(hashes: Sequence[int]) -> set[int]:
    """Each line, and each three in a row, so that a line that was deleted or moved makes a difference too."""
    return {*hashes, *overlap.triples(hashes)}


class _Comparison:
    """The lines as they are now. Views are added from the newest to the oldest."""

    def __init__(self, hashes: list[int], first: int, whole: bool) -> None:
        self.unchanged = bytearray(len(hashes))
        self._decided = bytearray(len(hashes))
        self._hashes = hashes
        self._first = first
        self._whole = whole
        self._accounted_for = _fragments(hashes)  # text that is still there, or that the model itself has replaced
        # Text that a newer view showed and that is no longer there. Where it stood is not known,
        # so an older view that lacks it is of another version, and can vouch for no line.
        self._gone: set[int] = set()

    def add_version(self, view: LineHashes) -> None:
        """Lines in a row, as a read shows them."""
        same = overlap.seen_lines(self._hashes, [(view.first, view.numbers)], self._first, self._whole)
        self._confirm(same, view.numbers)
        self._rule_out(range(same.find(1) + 1, same.rfind(1)))
        if view.kind == FULL_VERSION:
            return
        if view.first:
            self._compare_by_number(enumerate(view.numbers, view.first))
        if _fragments(view.numbers) <= self._accounted_for:
            return
        # What differs between two matches has been ruled out above. What differs before or after them has no place.
        matched = overlap.seen_lines(view.numbers, [(self._first, self._hashes)], view.first, whole=False)
        if 1 not in matched or 1 not in same:
            self._note_gone(view.numbers, view.first)
            return
        start, end = matched.find(1), matched.rfind(1) - 1
        self._note_gone(view.numbers[: start + 2], self._first + same.find(1) - start)
        self._note_gone(view.numbers[end:], self._first + same.rfind(1) - 1)

    def add_glimpse(self, numbers: Sequence[int], hashes: Sequence[int]) -> None:
        """Scattered lines, as a search or a diff shows them. A number is 0 if it is not known."""
        self._compare_by_number(pair for pair in zip(numbers, hashes, strict=True) if pair[0])
        start = 0
        for end in range(1, len(numbers) + 1):
            if end == len(numbers) or not numbers[start] or numbers[end] != numbers[end - 1] + 1:
                self._note_gone(hashes[start:end], numbers[start])
                start = end

    def add_written(self, hashes: Sequence[int]) -> None:
        """Lines that an edit put in."""
        self._confirm(overlap.seen_lines(self._hashes, [(1, hashes)], whole=False), hashes)

    def add_replaced(self, fragments: Sequence[int]) -> None:
        """Text that an edit took out. If it is there again, the edit has been undone."""
        replaced = set(fragments)
        for index, value in enumerate(overlap.triples(self._hashes)):
            if value in replaced:
                self._rule_out(range(index, index + 3))
        edges = {0, 1, len(self._hashes) - 2, len(self._hashes) - 1} if len(self._hashes) > 1 else set()
        self._rule_out(index for index in edges if self._hashes[index] in replaced)
        self._accounted_for |= replaced

    def add_other_output(self, hashes: Sequence[int]) -> None:
        """An output that is not known to be from this file. If it looks like it, its differences count."""
        shared = set(hashes).intersection(self._hashes)
        if len(shared) < overlap.MIN_LINES:
            return
        same = overlap.seen_lines(self._hashes, [(1, hashes)], whole=False)
        if 1 not in same:
            return
        span = range(same.find(1), same.rfind(1) + 1)
        around = range(max(0, span.start - overlap.MIN_LINES), min(len(same), span.stop + overlap.MIN_LINES))
        self._rule_out(index for index in span if not same[index])
        self._rule_out(index for index in around if self._hashes[index] not in shared)

    def _confirm(self, same: bytearray, view: Sequence[int]) -> None:
        is_same_version = not self._gone or self._gone <= _fragments(view)
        for index, is_same in enumerate(same):
            if is_same and not self._decided[index]:
                self._decided[index] = 1
                self.unchanged[index] = is_same_version

    def _rule_out(self, indexes: Iterable[int]) -> None:
        """Older views cannot vouch for these lines."""
        for index in indexes:
            self._decided[index] = 1

    def _compare_by_number(self, lines: Iterable[tuple[int, int]]) -> None:
        for number, value in lines if self._first else ():
            index = number - self._first
            if 0 <= index < len(self._hashes) and self._hashes[index] != value:
                self._decided[index] = 1

    def _note_gone(self, hashes: Sequence[int], first: int) -> None:
        """Of lines in a row from number `first`, note the text that should be among ours and is not."""
        if first and self._first and not self._whole:
            offset = self._first - first
            hashes = hashes[max(0, offset) : max(0, offset + len(self._hashes))]
        self._gone |= _fragments(hashes) - self._accounted_for
