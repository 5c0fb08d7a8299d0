"""Giving stored text back: by line range or pattern, a page at a time."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctxsieve.core import files
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size, counted, fit, shorten
from ctxsieve.core.text import composed
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store import entries
from ctxsieve.store.entries import StoredText
from ctxsieve.store.project_store import Store

PAGE_BYTES = 24_000
MAX_RANGES = 200
_WHOLE_LINE = 600  # a longer matching line is shown as windows round its matches
_WINDOW = 150
_RANGE = re.compile(r"L?(\d+)(?:@(\d+))?(?:\s*([-–:]|\.\.)\s*L?(\d*))?")

_Row = tuple[int, int, int, str, bool]  # span index, line number, column, text, is it a whole line?


class Span(NamedTuple):
    """Lines `first` to `last`, starting at character `column` (from 0) of the first."""

    first: int
    last: int
    column: int


def readable(store: Store, handle: str, rules: ReadRules) -> StoredText:
    """The entry for `handle`, unless it is the text of a file that the user's rules forbid reading."""
    entry = entries.get(store, handle)
    if entry.origin and (rule := rules.denial(entry.origin)):
        raise CtxError(f"{entry.handle} is the text of {entry.origin}, which the deny rule {rule} covers")
    return entry


def parse_lines(text: str, entry: StoredText) -> list[Span]:
    """Read `12`, `12-40`, `12-`, `1@5000` or several of these with commas. Empty means all."""
    spans = []
    if text.count(",") >= MAX_RANGES:
        raise CtxError(f"give at most {MAX_RANGES} line ranges at a time")
    for part in (text.strip(" []…") or "1-").split(","):
        found = _RANGE.fullmatch(part.strip())
        if not found or len(part) > 40:
            raise CtxError(f"cannot read the line range {shorten(part, 40)!r}; write it as 120-180, 120 or 120-")
        first = int(found[1])
        last = int(found[4] or max(first, entry.lines)) if found[3] else first
        if first < 1 or last < first:
            raise CtxError(f"the line range {part.strip()} is empty; lines count up from 1")
        if first > max(1, entry.lines):
            raise CtxError(f"{entry.handle} has only {counted(entry.lines, 'line')}")
        spans.append(Span(first, min(last, entry.lines), max(0, int(found[2] or 1) - 1)))
    return spans


def page(entry: StoredText, lines: str = "", grep: str = "") -> str:
    """Numbered lines under a heading. If there are more, the last line says how to ask for them."""
    spans = parse_lines(lines, entry)
    rows = _matching(entry, spans, grep) if grep else _selected(entry, spans)
    heading = f"[ctx] {entry.handle} ({shorten(entry.label, 60)}), {counted(entry.lines, 'line')}"
    if entry.origin and entry.stamp and not entry.is_document and entry.stamp != files.stamp(entry.origin):
        heading += "; the file has changed since"
    out = [heading + (f"; those matching {shorten(grep, 60)!r}:" if grep else ":")]
    bytes_left = PAGE_BYTES
    for index, number, column, text, whole in rows:
        position = f"{number}@{column + 1}" if column else str(number)
        row = f"{position}: {text}" if whole else f"{position}: …{text}…"
        if byte_size(row) >= bytes_left:
            if len(out) == 1:
                part = fit(text, bytes_left)
                out.append(f"{position}: {part}")
                position = f"{number}@{column + len(part) + 1}"
            rest = [f"{position}-{spans[index].last}", *(f"{s.first}-{s.last}" for s in spans[index + 1 :])]
            out.append(f'[ctx] The page is full. For more, ask again with lines="{",".join(rest)}".')
            break
        out.append(row)
        bytes_left -= byte_size(row) + 1
    if len(out) == 1:
        out.append("(none) Here | means or, and \\| a bar." if "\\|" in grep else "(none)")
    return "\n".join(out)


def raw(entry: StoredText, lines: str = "") -> Iterator[bytes]:
    """The stored bytes. With `lines`, those of these lines; for UTF-16 output, as UTF-8."""
    if not lines:
        yield from entry.raw()
        return
    for span in parse_lines(lines, entry):
        number = 1
        for block in entry.blocks():
            if number > span.last:
                break
            pieces = block.split(b"\n")
            wanted = pieces[max(0, span.first - number) : span.last - number + 1]
            has_more = span.last - number + 1 < len(pieces)
            yield b"\n".join(wanted) + (b"\n" if wanted and has_more else b"")
            number += len(pieces) - 1


def _selected(entry: StoredText, spans: list[Span], is_wanted: Callable[[str], bool] | None = None) -> Iterator[_Row]:
    for index, span in enumerate(spans):
        for number, column, text in entry.numbered_lines(span.first, is_wanted):
            if number > span.last:
                break
            skip = max(0, span.column - column) if number == span.first else 0
            if skip < len(text) or not skip:
                yield index, number, column + skip, text[skip:], True


def _matching(entry: StoredText, spans: list[Span], pattern: str) -> Iterator[_Row]:
    from ctxsieve.store.grep import Grep

    grep = Grep(pattern)
    for index, number, column, stored, _ in _selected(entry, spans, grep.may_match):
        text = composed(stored)
        end = 0
        while end <= len(text) and (found := grep.search(text, end, number)):
            if len(text) <= _WHOLE_LINE:
                yield index, number, column, stored, True
                break
            start = max(end, found[0] - _WINDOW)
            end = min(found[1], found[0] + _WHOLE_LINE) + _WINDOW
            yield index, number, column + start, text[start:end], False
