"""Finding long runs of lines that also appear, in the same order, in something shown before."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from zlib import crc32

HIDDEN = 0  # in place of the hash of a line that was not shown
UNKNOWN = 0xFFFFFFFF  # in place of the hash of a line that must match no other
MIN_LINES, MIN_BYTES = 8, 240  # of a run that is worth leaving out
_SEED_LINES = 4  # a match is looked for by this many lines, and then extended
_SEAM_LINES = 2
_EFFORT = 8  # Lines that repeat match at every distance. Giving up on them only leaves more to be shown.
Text = tuple[int, Sequence[int]]  # the number of its first line, and its lines' hashes


def line_hashes(lines: Iterable[str]) -> list[int]:
    return [crc32(line.removesuffix("\r").encode("utf-8", "replace"), 1) for line in lines]


BLANK = line_hashes([""])[0]


def seen_lines(
    hashes: Sequence[int], earlier: Iterable[Text], first: int = 1, whole: bool = True, least: int = MIN_LINES
) -> bytearray:
    """1 for each line that is part of a run of at least `least` in one of `earlier`.

    Where lines have been deleted or moved, those on both sides of the seam do not count, so that the change shows.
    With `whole`, `hashes` is all of its text, so its start and end can be such seams too.
    """
    shifts: list[int | None] = [None] * len(hashes)  # how far each seen line has moved
    seams = []
    seed_size = min(_SEED_LINES, least // 2)
    seeds: dict[tuple[int, ...], list[int]] = {}
    for index, seed in enumerate(zip(*(hashes[n:] for n in range(seed_size)), strict=False)):
        seeds.setdefault(seed, []).append(index)
    for old_first, old in earlier:
        matches = _matches(hashes, old, seeds, seed_size, old_first - first)
        for start, end, offset in sorted(matches, key=lambda match: match[0] - match[1]):  # longest first
            if end - start < least:
                break
            fresh = [index for index in range(start, end) if shifts[index] is None]
            for index in fresh:
                shifts[index] = old_first - first + offset
            if whole and fresh[-1:] == [len(hashes) - 1] and any(value != BLANK for value in old[end + offset :]):
                seams.append(end)
            if whole and fresh[:1] == [0] and offset:
                seams.append(0)
    return _without_seams(shifts, seams)


def _matches(
    new: Sequence[int], old: Sequence[int], seeds: dict[tuple[int, ...], list[int]], seed_size: int, expected_shift: int
) -> Iterator[tuple[int, int, int]]:
    """Each (start, end, offset) for which `new[start:end]` equals the lines of `old` that are `offset` further on."""
    effort = _EFFORT * (len(new) + len(old))
    reached: dict[int, int] = {}  # for each offset, how far it has been followed
    # Any long enough run holds a seed that starts at a multiple of the seed's size.
    for old_index in range(0, len(old) - seed_size + 1, seed_size):
        places = seeds.get(tuple(old[old_index : old_index + seed_size]), [])
        nearest = bisect(places, old_index + expected_shift)
        for index in places[max(0, nearest - 3) : nearest + 3]:
            offset = old_index - index
            if reached.get(offset, 0) <= index and effort > 0:
                start = end = index
                while start > 0 and start + offset > 0 and new[start - 1] == old[start - 1 + offset]:
                    start -= 1
                while end < len(new) and end + offset < len(old) and new[end] == old[end + offset]:
                    end += 1
                reached[offset] = end
                effort -= end - start
                yield start, end, offset


def _without_seams(shifts: list[int | None], seams: list[int]) -> bytearray:
    seams += [index for index, (a, b) in enumerate(pairwise(shifts), 1) if a != b and a is not None and b is not None]
    seen = bytearray(shift is not None for shift in shifts)
    for seam in seams:
        for index in range(max(0, seam - _SEAM_LINES), min(len(seen), seam + _SEAM_LINES)):
            seen[index] = 0
    return seen


def triples(hashes: Sequence[int]) -> list[int]:
    """A hash of each three lines in a row."""
    return [(a * 31 * 31 + b * 31 + c) & 0xFFFFFFFF for a, b, c in zip(hashes, hashes[1:], hashes[2:], strict=False)]


def runs(seen: bytearray, lines: Sequence[str]) -> list[range]:
    """The stretches of seen lines that are worth a marker. The first line of each stays, to say where it is."""
    found = []
    end = 0
    while (start := seen.find(1, end)) >= 0:
        if (end := seen.find(0, start)) < 0:
            end = len(seen)
        start = next((index for index in range(start, end) if any(map(str.isalnum, lines[index]))), end) + 1
        if end - start >= MIN_LINES - 2 and sum(map(len, lines[start:end])) >= MIN_BYTES:
            found.append(range(start, end))
    return found
