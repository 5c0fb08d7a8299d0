"""Cutting a file into chunks: the runs of lines whose words are scored together."""

from itertools import groupby
from math import ceil
from typing import NamedTuple

from ctxsieve.finder.languages.model import Symbol

_MIN_VALUE_LINES = 6  # a shorter constant or field stays with the lines around it
_MAX_LINES = 40
_MAX_CHUNKS = 50_000  # each needs a character of its own in the postings
_PREAMBLE = ("#", "//", "/*", "*", "@", "[")  # how the comments and attributes above a definition begin


class Chunk(NamedTuple):
    lines: slice
    place: str  # where a pointer to it leads: the first line, the last line and the name of its definition


def chunks_of(lines: list[str], symbols: list[Symbol]) -> list[Chunk]:
    """A chunk lies within one definition, or outside them all. A long definition has several."""
    longest = max(_MAX_LINES, len(lines) // 5000)
    chunks = []
    start = 0
    for owner, run in groupby(_owners(lines, symbols)):
        end = start + len(list(run))
        if any(line.strip() for line in lines[start:end]):
            step = ceil((end - start) / ceil((end - start) / longest))
            for first in range(start, end, step):
                last = min(first + step, end)
                place = _place(owner, len(lines)) if owner else f"{first + 1} {last} "
                chunks.append(Chunk(slice(first, last), place))
        start = end
    return chunks[:_MAX_CHUNKS]


def _owners(lines: list[str], symbols: list[Symbol]) -> list[Symbol | None]:
    """For each line, the innermost definition that it is part of or that it introduces."""
    owners: list[Symbol | None] = [None] * len(lines)
    for symbol in sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end)):
        if symbol.kind in ("variable", "constant") and symbol.end - symbol.start + 1 < _MIN_VALUE_LINES:
            continue
        start, end = min(symbol.start, len(lines)) - 1, min(symbol.end, len(lines))
        outer = owners[start]
        while start and owners[start - 1] is outer and lines[start - 1].lstrip().startswith(_PREAMBLE):
            start -= 1
        owners[start:end] = [symbol] * (end - start)
    return owners


def _place(symbol: Symbol, line_count: int) -> str:
    title = f"{symbol.parent}.{symbol.name}" if symbol.parent else symbol.name
    return f"{min(symbol.start, line_count)} {min(symbol.end, line_count)} {' '.join(title.split())}"
