"""Cutting stored text into passages, the units that search ranks."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from ctxsieve.store.blob import Blob, cut_point

PASSAGE_BYTES = 1500
CODE_BYTES = 6000  # a fenced block stays in one passage up to this size
# Lines that start a section. The named groups give it no heading.
_SECTION = re.compile(
    rb"\n(?=(?P<fence> {0,3}(?:`{3,}|~{3,}))|(?P<rule>---\r?\n)|\#{1,6} \S|diff --git |commit [0-9a-f]{7}|=== RUN "
    rb"|[_=-]{3,} \S[^\n]{0,200} [_=-]{3,}\r?\n|[./][^\s:]{0,200}:\r?\n|/\S{1,200}\.\w{1,5}\r?\n"
    rb"|[A-Z\xc2-\xf4][^\n:]{0,100}+\n(?:={3,}|-{4,})\r?\n"
    rb"|(?:async |export |pub )?(?:def|class|func|fn|function|impl) \w"
    rb"| {1,4}\"[^\"\n]{1,80}\": [{\[]\r?\n| {0,24}(?:(?P<role>- heading \")|<h[1-6]\b|\xe2\x97\x8f ))"
)


class Passage(NamedTuple):
    start: int  # offsets in the blob's `utf8_file`
    end: int
    line: int
    heading: str
    heading_line: int
    is_code: bool


def split(blob: Blob, is_source: bool) -> Iterator[Passage]:
    offset = 0
    line = 1
    heading, heading_line = "", 0
    for block in blob.blocks():
        for start, end, has_heading, fences in _sections(block):
            if has_heading is not None:
                title = block[start : min(end, start + 240)].partition(b"\n")[0]
                heading, heading_line = (blob.text(title), line) if has_heading else ("", 0)
            position = start
            while position < end:
                cut = _cut(block, position, end, fences)
                has_fence = any(position <= fence < cut for fence in fences)
                is_code = is_source or has_fence or bisect(fences, position) % 2 == 1
                yield Passage(offset + position, offset + cut, line, heading, heading_line, is_code)
                line += block.count(b"\n", position, cut)
                position = cut
        offset += len(block)


def _sections(block: bytes) -> Iterator[tuple[int, int, bool | None, list[int]]]:
    """(start, end, is its first line a heading? None if it continues the last block, offsets of its fences)."""
    start = 0
    has_heading = None
    open_fence = b""
    fences: list[int] = []
    for found in _SECTION.finditer(b"\n" + block):
        if fence := (found["fence"] or b"").strip():
            if fence.startswith(open_fence):  # a shorter fence inside a longer one is code
                open_fence = b"" if open_fence else fence
                fences.append(found.start())
        elif not open_fence or found["role"]:  # a browser's snapshot comes in a fence
            if found.start() > start:
                yield start, found.start(), has_heading, fences
            start = found.start()
            has_heading = not found["rule"]
            fences = []
    yield start, len(block), has_heading, fences


def _cut(block: bytes, start: int, end: int, fences: list[int]) -> int:
    if end - start <= PASSAGE_BYTES * 1.2:
        return end
    limit = start + PASSAGE_BYTES
    gap = block.rfind(b"\n\n", start + PASSAGE_BYTES // 2, limit)
    cut = gap + 2 if gap >= 0 else cut_point(block, start, limit)
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        if opening < cut <= closing and closing - opening <= CODE_BYTES:
            return block.find(b"\n", closing, end) + 1 or end
    return cut
