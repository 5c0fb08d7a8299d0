"""Finding the long runs of lines that stand, in the same order, in something shown before."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import pairwise
from zlib import crc32

HIDDEN = 0  # in place of the hash of a line that was not shown
MIN_LINES, MIN_BYTES = 8, 240
_SEED, _SEAM = 4, 2
_EFFORT = 8  # Lines that repeat match at every distance. Giving up on them only leaves more to be shown.
Text = tuple[int, Sequence[int]]  # the number of its first line, and its lines' hashes


def line_hashes(lines: Iterable[str]) -> list[int]:
    return [crc32(line.removesuffix("\r").encode(errors="replace"), 1) for line in lines]


BLANK = line_hashes([""])[0]


def seen_lines(
    hashes: Sequence[int], earlier: Iterable[Text], first: int = 1, whole: bool = True, least: int = MIN_LINES
) -> bytearray:
    """1 for each line that is part of a run of at least `least` in one of `earlier`.

    Where lines have been deleted or moved, those on both sides of the seam do not count, so that it shows.
    With `whole`, `hashes` is all of its text, so its end can be such a seam too.
    """
    shifts: list[int | None] = [None] * len(hashes)
    seams, size = [], min(_SEED, least // 2)
    starts: dict[tuple[int, ...], list[int]] = {}
    for at, seed in enumerate(zip(*(hashes[n:] for n in range(size)), strict=False)):
        starts.setdefault(seed, []).append(at)
    for old_first, old in earlier:
        matches, effort = [], _EFFORT * (len(hashes) + len(old))
        reached: dict[int, int] = {}  # for each distance between the two texts, how far it has been followed
        # Any long enough run holds a seed that starts at a multiple of its length.
        for there in range(0, len(old) - size + 1, size):
            places = starts.get(tuple(old[there : there + size]), [])
            near = bisect(places, there + old_first - first)
            for here in places[max(0, near - 3) : near + 3]:
                if reached.get(there - here, 0) <= here and effort > 0:
                    start, end = _extend(hashes, old, here, there - here)
                    reached[there - here], effort = end, effort - (end - start)
                    matches += [(start, end, there - here)] * (end - start >= least)
        for start, end, step in sorted(matches, key=lambda match: match[0] - match[1]):
            fresh = [index for index in range(start, end) if shifts[index] is None]
            for index in fresh:
                shifts[index] = old_first - first + step
            if whole and fresh[-1:] == [len(hashes) - 1] and any(value != BLANK for value in old[end + step :]):
                seams.append(end)
            if whole and fresh[:1] == [0] and step:
                seams.append(0)
    seams += [at for at, (a, b) in enumerate(pairwise(shifts), 1) if a != b and a is not None and b is not None]
    seen = bytearray(shift is not None for shift in shifts)
    for at in seams:
        for index in range(max(0, at - _SEAM), min(len(seen), at + _SEAM)):
            seen[index] = 0
    return seen


def triples(hashes: Sequence[int]) -> list[int]:
    """A hash of each three lines in a row."""
    return [(a * 31 * 31 + b * 31 + c) & 0xFFFFFFFF for a, b, c in zip(hashes, hashes[1:], hashes[2:], strict=False)]


def _extend(new: Sequence[int], old: Sequence[int], here: int, step: int) -> tuple[int, int]:
    start = end = here
    while start > 0 and start + step > 0 and new[start - 1] == old[start - 1 + step]:
        start -= 1
    while end < len(new) and end + step < len(old) and new[end] == old[end + step]:
        end += 1
    return start, end


def runs(seen: bytearray, lines: Sequence[str]) -> list[range]:
    """The stretches of seen lines that are worth a marker. The first line of each stays, to say where it is."""
    found, at = [], 0
    while (start := seen.find(1, at)) >= 0:
        at = end if (end := seen.find(0, start)) >= 0 else len(seen)
        start = next((index for index in range(start, at) if any(map(str.isalnum, lines[index]))), at) + 1
        if at - start >= MIN_LINES - 2 and sum(map(len, lines[start:at])) >= MIN_BYTES:
            found.append(range(start, at))
    return found
