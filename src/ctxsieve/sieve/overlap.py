"""Finding the long runs of lines that stand, in the same order, in something shown before."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from zlib import crc32

HIDDEN = 0  # in place of the hash of a line that was not shown
MIN_LINES, MIN_BYTES = 8, 240
_SEED = 4


def line_hashes(lines: Iterable[str]) -> list[int]:
    return [crc32(line.removesuffix("\r").encode(errors="replace"), 1) for line in lines]


def seen_lines(hashes: Sequence[int], earlier: Iterable[Sequence[int]]) -> bytearray:
    """1 for each line that is part of a run of at least MIN_LINES in one of `earlier`."""
    seen = bytearray(len(hashes))
    starts: dict[tuple[int, ...], list[int]] = {}
    for at, seed in enumerate(zip(*(hashes[n:] for n in range(_SEED)), strict=False)):
        starts.setdefault(seed, []).append(at)
    for old in earlier:
        # Any long enough run holds a seed that starts at a multiple of its length.
        for there in range(0, len(old) - _SEED + 1, _SEED):
            for here in starts.get(tuple(old[there : there + _SEED]), ())[:8]:
                if seen[here] and seen[here + _SEED - 1]:
                    continue
                back, ahead = 0, _SEED
                while back < min(here, there) and hashes[here - back - 1] == old[there - back - 1]:
                    back += 1
                while ahead < min(len(hashes) - here, len(old) - there) and hashes[here + ahead] == old[there + ahead]:
                    ahead += 1
                if back + ahead >= MIN_LINES:
                    seen[here - back : here + ahead] = b"\1" * (back + ahead)
    return seen


def runs(seen: bytearray, lines: Sequence[str]) -> list[range]:
    """The stretches of seen lines that are worth a marker. The first line of each stays, to say where it is."""
    found, at = [], 0
    while (start := seen.find(1, at)) >= 0:
        at = end if (end := seen.find(0, start)) >= 0 else len(seen)
        start = next((index for index in range(start, at) if any(map(str.isalnum, lines[index]))), at) + 1
        if at - start >= MIN_LINES - 2 and sum(map(len, lines[start:at])) >= MIN_BYTES:
            found.append(range(start, at))
    return found
