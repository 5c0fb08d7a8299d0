"""Cutting stored text into passages, the units that search ranks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxsieve.store.blob import Blob, cut_point

PASSAGE_BYTES = 1500
_CODE_BYTES = 6000  # a fenced block stays in one passage up to this size
# Lines that start a section. The named groups give it no heading.
_SECTION = re.compile(
    rb"\n(?=(?P<fence>```|~~~)|(?P<rule>---\r?\n)|\#{1,6} \S|diff --git |commit [0-9a-f]{7}|=== RUN "
    rb"|[_=-]{3,} \S[^\n]{0,200} [_=-]{3,}\r?\n|[./][^\s:]{0,200}:\r?\n|/\S{1,200}\.\w{1,5}\r?\n"
    rb"| {0,24}(?:- heading \"|<h[1-6]\b|\xe2\x97\x8f ))"
)


class Passage(NamedTuple):
    start: int  # offsets in the narrow bytes
    end: int
    line: int
    heading: str
    heading_line: int


def split(blob: Blob) -> Iterator[Passage]:
    offset, line, heading, heading_line = 0, 1, "", 0
    for block in blob.blocks():
        for start, end, titled, fences in _sections(block):
            if titled is not None:
                title = block[start : min(end, start + 240)].partition(b"\n")[0]
                heading, heading_line = (blob.text(title), line) if titled else ("", 0)
            at = start
            while at < end:
                cut = _cut(block, at, end, fences)
                yield Passage(offset + at, offset + cut, line, heading, heading_line)
                line += block.count(b"\n", at, cut)
                at = cut
        offset += len(block)


def _sections(block: bytes) -> Iterator[tuple[int, int, bool | None, list[int]]]:
    """(start, end, is its first line a heading? None if it carries on the last, offsets of its fences)."""
    start, titled, in_code = 0, None, False
    fences: list[int] = []
    for found in _SECTION.finditer(b"\n" + block):
        at = found.start()
        if found["fence"]:
            in_code = not in_code
            fences.append(at)
        elif not (in_code and (found["rule"] or block[at] == ord("#"))):
            if at > start:
                yield start, at, titled, fences
            start, titled, fences = at, not found["rule"], []
    yield start, len(block), titled, fences


def _cut(block: bytes, start: int, end: int, fences: list[int]) -> int:
    if end - start <= PASSAGE_BYTES * 1.2:
        return end
    limit = start + PASSAGE_BYTES
    gap = block.rfind(b"\n\n", start + PASSAGE_BYTES // 2, limit)
    cut = gap + 2 if gap >= 0 else cut_point(block, start, limit)
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        if opening < cut <= closing and closing - opening <= _CODE_BYTES:
            return block.find(b"\n", closing, end) + 1 or end
    return cut
