"""Which lines of a result the model already has, and which it asks for because ctx left them out."""

from ctxsieve.conversation import overlap
from ctxsieve.conversation.window import CUT, HIDDEN, SHOWN, ContextWindow

# A read of hidden lines within this many calls of their being hidden counts as a follow-up.
_FOLLOW_UP_CALLS = 6


def seen_in_file(window: ContextWindow, path: str, hashes: list[int], first: int, whole: bool) -> bytearray:
    """1 for each of a file's lines that the model still has, and that is also what it last saw there.

    `first` is the number of the first line, or 0 if that is not known. With `whole`, these are all the file's lines.
    """
    earlier = [(mark.first, mark.numbers) for mark in window.visible(SHOWN, window.file_key(path))]
    if not earlier or not any(seen := overlap.seen_lines(hashes, earlier, first, whole)):
        return bytearray(len(hashes))
    if window.drop_rewound():
        return seen_in_file(window, path, hashes, first, whole)
    from ctxsieve.conversation.last_version import as_last_seen

    return bytearray(map(min, seen, as_last_seen(window, path, hashes, first, whole)))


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
