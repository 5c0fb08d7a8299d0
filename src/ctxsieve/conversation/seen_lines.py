"""Which lines of a result the model already has, and which it asks for because ctx left them out."""

from __future__ import annotations

from ctxsieve.conversation import overlap, window
from ctxsieve.conversation.window import ContextWindow

# A read of folded lines within this many calls of the fold was caused by it.
_PROMPTLY = 6


def seen_in_file(view: ContextWindow, file: int, hashes: list[int], first: int, whole: bool) -> bytearray:
    """1 for each of a file's lines that is in view, and is also what the model last believed to be there."""
    earlier = [(mark.first, mark.numbers) for mark in view.in_view(window.SHOWN, file)]
    seen = overlap.seen_lines(hashes, earlier, first, whole)
    if not any(seen):
        return seen
    # A line that has gone back to an older form is news, though that form was once shown.
    judged: set[int] = set()
    for version in view.in_view(window.VERSION, file):
        same = overlap.seen_lines(hashes, [(version.first, version.numbers)], first, whole)
        if 1 in same:
            lowest, highest = same.find(1), same.rfind(1)
            start, end = max(0, lowest - overlap.MIN_LINES), highest + 1 + overlap.MIN_LINES
            had = set(version.numbers)
            edges = range(version.first - first, version.first - first + len(version.numbers))
            for index in set(range(start, min(end, len(seen)))) - judged:
                if lowest <= index <= highest:
                    seen[index] &= same[index]
                elif index in edges:  # too near its end to have been matched
                    seen[index] &= hashes[index] in had
                else:
                    continue
                judged.add(index)
    replaced = {value for mark in view.in_view(window.REPLACED, file) for value in mark.numbers}
    for index, value in enumerate(overlap.triples(hashes)) if replaced else ():
        if value in replaced:
            seen[index : index + 3] = bytes(3)
    return seen


def was_just_cut(view: ContextWindow, file: int, lines: list[str]) -> bool:
    """Are these mostly lines that ctx has just left out as repeats? Then the model no longer has them."""
    telling = _telling(lines)
    return any(
        len(telling.intersection(mark.numbers)) * 2 > len(telling) and not view.edited_since(mark.result)
        for mark in view.marks(window.CUT, view.rows[:_PROMPTLY], file)
    )


def fetches_fold(view: ContextWindow, file: int, lines: list[str]) -> bool:
    """Is a good part of these lines folded ones, seen now for the first time?"""
    for mark in view.marks(window.HIDDEN, view.rows, file)[:1]:
        telling = _telling(lines)
        had = {value for shown in view.marks(window.SHOWN, view.rows, file) for value in shown.numbers}
        if len(telling.intersection(mark.numbers) - had) * 8 > len(telling):
            if any(row["id"] == mark.result for row in view.rows[:_PROMPTLY]):
                view.note_fetched(mark.result)
            return True
    return False


def _telling(lines: list[str]) -> set[int]:
    return set(overlap.line_hashes(line for line in lines if len(line.strip()) > 3))
