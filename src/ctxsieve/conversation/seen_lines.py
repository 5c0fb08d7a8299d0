"""Which lines of a result the model already has, and which it asks for because ctx left them out."""

from ctxsieve.conversation import overlap
from ctxsieve.conversation.window import CUT, HIDDEN, REPLACED, SHOWN, VERSION, ContextWindow, LineHashes

# A read of hidden lines within this many calls of their being hidden counts as a follow-up.
_FOLLOW_UP_CALLS = 6


def seen_in_file(window: ContextWindow, file: int, hashes: list[int], first: int, whole: bool) -> bytearray:
    """1 for each of a file's lines that the model still has, and that is also what it last believed to be there."""
    earlier = [(mark.first, mark.numbers) for mark in window.visible(SHOWN, file)]
    seen = overlap.seen_lines(hashes, earlier, first, whole)
    if not any(seen):
        return seen
    _clear_reverted(seen, window.visible(VERSION, file), hashes, first, whole)
    if replaced := {value for mark in window.visible(REPLACED, file) for value in mark.numbers}:
        for index, value in enumerate(overlap.triples(hashes)):
            if value in replaced:
                seen[index : index + 3] = bytes(3)
    return seen


def _clear_reverted(seen: bytearray, versions: list[LineHashes], hashes: list[int], first: int, whole: bool) -> None:
    """A line that has gone back to an older form is new to the model, so the newest version that covers it decides."""
    decided: set[int] = set()
    for version in versions:
        same = overlap.seen_lines(hashes, [(version.first, version.numbers)], first, whole)
        if 1 not in same:
            continue
        matched = range(same.find(1), same.rfind(1) + 1)
        nearby = range(max(0, matched.start - overlap.MIN_LINES), min(matched.stop + overlap.MIN_LINES, len(seen)))
        covered = range(version.first - first, version.first - first + len(version.numbers))
        version_hashes = set(version.numbers)
        for index in set(nearby) - decided:
            if index in matched:
                seen[index] &= same[index]
                decided.add(index)
            elif index in covered:  # too near the version's end to have been matched
                seen[index] &= hashes[index] in version_hashes
                decided.add(index)


def was_just_cut(window: ContextWindow, file: int, lines: list[str]) -> bool:
    """Are these mostly lines that ctx has just left out as repeats? Then the model no longer has them."""
    asked = _distinctive_hashes(lines)
    return any(
        len(asked.intersection(mark.numbers)) * 2 > len(asked) and not window.edited_since(mark.result)
        for mark in window.marks(CUT, window.rows[:_FOLLOW_UP_CALLS], file)
    )


def fetches_fold(window: ContextWindow, file: int, lines: list[str]) -> bool:
    """Are more than an eighth of these lines folded ones that the model now sees for the first time?"""
    folds = window.marks(HIDDEN, window.rows, file)
    if not folds:
        return False
    asked = _distinctive_hashes(lines)
    shown = {value for mark in window.marks(SHOWN, window.rows, file) for value in mark.numbers}
    if len(asked.intersection(folds[0].numbers) - shown) * 8 <= len(asked):
        return False
    if any(row["id"] == folds[0].result for row in window.rows[:_FOLLOW_UP_CALLS]):
        window.note_fetched(folds[0].result)
    return True


def _distinctive_hashes(lines: list[str]) -> set[int]:
    return set(overlap.line_hashes(line for line in lines if len(line.strip()) > 3))
