"""`ctx read` and `ctx_read`: a file's outline, or one definition. The file is parsed afresh, so no index is needed."""

import os
from dataclasses import dataclass, field

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size, counted, human_size, shorten
from ctxsieve.core.text import decode, is_binary, with_line_feeds
from ctxsieve.finder import reading_parts
from ctxsieve.finder.languages.catalog import LANGUAGES, language_of
from ctxsieve.finder.reading_parts import SECTION, Part
from ctxsieve.store.show import PAGE_BYTES

MAX_BYTES = 2_000_000
_MARKDOWN = (".md", ".markdown", ".mdx")
_MAX_CANDIDATES = 30
_UNPARSED = "[ctx] Some of this file could not be parsed, so definitions may be missing or cut short."


@dataclass
class Reading:
    name: str
    lines: list[str]
    parts: list[Part]
    is_fully_parsed: bool
    chosen: list[Part] = field(default_factory=list)  # none for an outline; several for overloads

    def as_json(self) -> dict[str, object]:
        chosen = [part.as_json() | {"text": "\n".join(self.lines[part.start - 1 : part.end])} for part in self.chosen]
        symbols = chosen or [part.as_json() for part in self.parts]
        return {"path": self.name, "lines": len(self.lines), "fully_parsed": self.is_fully_parsed, "symbols": symbols}


def read(path: str, name: str, symbol: str) -> Reading:
    """`path` must have passed the user's rules. `name` is what to call it."""
    text = _text(path, name)
    lines = text.removesuffix("\n").split("\n") if text else []
    if path.lower().endswith(_MARKDOWN):
        reading = Reading(name, lines, reading_parts.sections(lines), True)
    elif language_of(path):
        reading = Reading(name, lines, *reading_parts.definitions(path, text))
    else:
        known = ", ".join(language for language in LANGUAGES if language != "tsx")
        raise CtxError(f"{name} is in none of the languages that ctx can outline ({known}, markdown); read it directly")
    if symbol.strip():
        reading.chosen = _choose(reading, symbol)
    return reading


def _text(path: str, name: str) -> str:
    if not os.path.isfile(path):
        raise CtxError(f"{name} is a folder; give a file" if os.path.isdir(path) else f"there is no file {name}")
    if (size := os.path.getsize(path)) > MAX_BYTES:
        raise CtxError(f"{name} is {human_size(size)}, over the limit of {human_size(MAX_BYTES)}; search it instead")
    with open(path, "rb") as file:
        data = file.read()
    if is_binary(data):
        raise CtxError(f"{name} is a binary file")
    return with_line_feeds(decode(data))


def _choose(reading: Reading, symbol: str) -> list[Part]:
    found = reading_parts.matching(reading.parts, symbol)
    if len({part.names for part in found}) == 1:
        return found
    asked = shorten(symbol, 100)
    if found:
        rows = [f"{asked} is ambiguous in {reading.name}. Ask for one of:"]
    else:
        found = reading_parts.nearest(reading.parts, asked)
        rows = [f"there is no {asked} in {reading.name}. {'The nearest are:' if found else 'It has no definitions.'}"]
    rows += [f"{_span(part)} {part.title}" for part in found[:_MAX_CANDIDATES]]
    if len(found) > _MAX_CANDIDATES:
        rows.append(f"and {len(found) - _MAX_CANDIDATES} more")
    raise CtxError("\n".join(rows if reading.is_fully_parsed else [*rows, _UNPARSED]))


def render(reading: Reading) -> str:
    """At most a page. It starts with `[ctx]`, which also tells the sieve to leave it alone."""
    if reading.chosen:
        rows = _definitions(reading)
    else:
        size = counted(len(reading.lines), "line")
        rows = [f"[ctx] {reading.name}: {size}{'' if reading.parts else ', nothing to outline'}"]
        rows += _outline(reading.parts, PAGE_BYTES)
    return "\n".join(rows if reading.is_fully_parsed else [*rows, _UNPARSED])


def _definitions(reading: Reading) -> list[str]:
    rows: list[str] = []
    for number, part in enumerate(reading.chosen):
        room = PAGE_BYTES - byte_size("\n".join(rows))
        if room <= 0:
            return [*rows, f"[ctx] {len(reading.chosen) - number} more of this name start at line {part.start}."]
        rows.append(f"[ctx] {reading.name}:{part.start}-{part.end} {part.title}")
        rows += _body(reading, part, room)
    return rows


def _body(reading: Reading, part: Part, room: int) -> list[str]:
    numbered = [f"{number}: {reading.lines[number - 1]}" for number in range(part.start, part.end + 1)]
    shown = _fitting(numbered, room)
    if len(shown) == len(numbered):
        return shown
    inner = [other for other in reading.parts if part.start < other.start <= part.end and other.depth > part.depth]
    if inner:
        return ["[ctx] It is too long to show. Ask for one of its parts:", *_outline(inner, room)]
    return [*shown, f"[ctx] Lines {part.start + len(shown)}-{part.end} are not shown; read that range of the file."]


def _outline(parts: list[Part], room: int) -> list[str]:
    """The innermost parts are left out first, then the last."""
    depths = sorted({part.depth for part in parts}, reverse=True)
    for depth in depths:
        kept = [part for part in parts if part.depth <= depth]
        rows = _fitting([_row(part, depths[-1]) for part in kept], room)
        if len(rows) < len(kept) and depth != depths[-1]:
            continue
        if len(kept) < len(parts):
            inner = counted(len(parts) - len(kept), "inner part")
            notes = [f"[ctx] Not listed: {inner}. Ask for what holds them."]
        else:
            notes = []
        if len(rows) < len(kept):
            notes.append(f"[ctx] Not listed: {len(kept) - len(rows):,} more, from line {kept[len(rows)].start}.")
        return rows + notes
    return []


def _row(part: Part, top: int) -> str:
    name = part.names[-1] if part.kind == SECTION else f"{part.kind} {'.'.join(part.names[part.depth :])}"
    return f"{'  ' * (part.depth - top)}{_span(part)} {name}"


def _span(part: Part) -> str:
    return f"{part.start}-{part.end}" if part.end > part.start else str(part.start)


def _fitting(rows: list[str], room: int) -> list[str]:
    for count, row in enumerate(rows):
        room -= byte_size(row) + 1
        if room < 0:
            return rows[:count]
    return rows
