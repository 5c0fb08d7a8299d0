"""Search hits, grouped by file: every file with its count, definitions first, then some hits of each."""

from __future__ import annotations

from collections import Counter

from ctxsieve.core.formatting import common_start, counted, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, VERDICT, LineSelection

_NUMBERED_HIT = lazy(r"((?:[A-Za-z]:)?[^\s:][^:]{0,500}+):\d+:")
_PLAIN_HIT = lazy(r"((?:[A-Za-z]:)?[^\s:]{1,500}+):")
_FILE = lazy(r"(?:^|[/\\])[^/\\ \t(=\"]*\.[A-Za-z]\w*$|[/\\][\w.-]+$")
_NUMBER = lazy(r"(\d{1,9})([:-])")


class Row:
    """A hit or a line of context. `path` is empty in a search of one file, and `number` is 0 if there is none."""

    __slots__ = ("is_hit", "number", "path", "rest", "text")

    def __init__(self, path: str, number: int, is_hit: bool, rest: str, text: str) -> None:
        self.path, self.number, self.is_hit = path, number, is_hit
        self.rest, self.text = rest, text  # the line without its path; and without its number too


def parse_rows(lines: list[str]) -> list[Row]:
    """Read `path:12:hit` and `path-13-context`, with or without paths and numbers."""
    for pattern in (_NUMBERED_HIT, _PLAIN_HIT):
        hits = [found[1] if (found := pattern.match(line)) else "" for line in lines]
        # A path may hold "-12-" itself, so a line of context is told by the path of a hit near it.
        paths = {path for path in set(hits) if _FILE.search(path)}
        paths = {path for path in paths if not _is_context(path, paths, pattern is _NUMBERED_HIT)}
        found_rows = _read(lines, [path if path in paths else "" for path in hits], pattern is _NUMBERED_HIT)
        if sum(bool(row.path) or row.rest == "--" for row in found_rows) * 5 >= len(lines) * 4:
            return found_rows
    return [_row("", line, 0, numbered=True) for line in lines]


def _is_context(text: str, paths: set[str], numbered: bool) -> bool:
    dashes = [at for at, character in enumerate(text) if character == "-" and text[:at] in paths]
    return any(_NUMBER.match(text, at + 1) or not numbered for at in dashes)


def _read(lines: list[str], hits: list[str], numbered: bool) -> list[Row]:
    following = list(hits)
    for index in range(len(hits) - 2, -1, -1):
        following[index] = hits[index] or following[index + 1]
    out, last = [], ""
    for line, hit, ahead in zip(lines, hits, following, strict=True):
        last = hit or last
        path = hit or next((path for path in (ahead, last) if path and line.startswith(path + "-")), "")
        out.append(_row(path, line, len(path) + 1, numbered) if path else Row("", 0, False, line, line))
    return out


def _row(path: str, line: str, start: int, numbered: bool) -> Row:
    if numbered and (found := _NUMBER.match(line, start)):
        return Row(path, int(found[1]), found[2] == ":", line[start:], line[found.end() :])
    return Row(path, 0, bool(path) and line[start - 1] == ":", line[max(0, start - 1) :], line[start:])


def common_folder(paths: set[str]) -> str:
    prefix = common_start(list(paths))
    folder = prefix[: max(prefix.rfind("/"), prefix.rfind("\\")) + 1]
    return folder if len(paths) > 2 and len(folder) > 12 else ""


def grouped(found: list[Row], seen: list[range]) -> tuple[str, list[str]]:
    """The folder that all paths are under, and the rows under their paths, with a marker for each `seen` run."""
    folder = common_folder({row.path for row in found if row.path})
    out: list[str] = []
    skipped = {index: run for run in seen for index in run}
    path = ""
    for index, row in enumerate(found):
        if row.path and row.path != path:
            path = row.path
            out[len(out) - (out[-1:] == ["--"]) :] = [path.removeprefix(folder)]
        if index not in skipped:
            out.append(row.rest)
        elif index == skipped[index].start:
            last = found[skipped[index][-1]]
            lines = f"lines {row.number}-{last.number}" if row.number else f"{len(skipped[index])} lines"
            out.append(f"[ctx] {lines} unchanged since you saw them")
    return folder, out


_PLACED = lazy(r"[^\s:]+?[A-Za-z][:-]\d+[:-]|--$")
_COUNT = lazy(r"((?:[A-Za-z]:)?[^:]++):([0-9]{1,9})")
_DIAGNOSTIC = lazy(r"\d+:(?:\d+:)? (?:\S|  +required)")
_DEFINITION = lazy(
    r"[\d:]*+\s*+(?:(?:export|default|pub|public|private|protected|static|async|abstract|final)\S* )*"
    r"(?:def|class|func|fn|function|interface|struct|enum|trait|type|impl|module|#define) |[\d:]*+[\w.]++ = function"
)
_SEARCHERS = ("grep", "rg", "ag", "ack", "findstr", "Select-String", "Grep")
_BUDGET = 1900


def mark(sheet: LineSelection) -> bool:
    searched = any(word in _SEARCHERS for word in sheet.command.split())
    if searched and _mark_counts(sheet):
        return True
    rows = _rows(sheet, searched)
    hits = [index for index, row in enumerate(rows) if row.is_hit]
    if not hits:
        return False
    folder = common_folder({row.path for row in rows if row.path})
    sheet.groups |= {i: (row.path.removeprefix(folder), _tidy(row)) for i, row in enumerate(rows) if row.path}
    sheet.claim(index for index, row in enumerate(rows) if row.path or row.number or row.rest == "--")
    has_context = len(hits) * 2 < len(rows)
    sheet.budget = _BUDGET * (1 + has_context)
    files = Counter(rows[index].path.removeprefix(folder) for index in hits)
    tally = some([f"{path} {count}" for path, count in files.most_common()], 500)
    where = f" in {counted(len(files), 'file')}{f' under {folder}' if folder else ''}: {tally}" if any(files) else ""
    sheet.note(VERDICT, f"{counted(len(hits), 'hit')}{' (of a part of the output)' * (not sheet.complete)}{where}")
    seen: Counter[str] = Counter()
    definitions = 0
    for place, index in enumerate(hits[:5000]):
        path = rows[index].path
        if _DEFINITION.match(rows[index].text) and "test" not in path.lower():
            definitions += 1
            rank = FAILURE + 0.9 if definitions <= 6 else DETAIL + 0.05
        else:
            rank = DETAIL + 0.1 + seen[path] * 0.1 + 0.15 * ("test" in path.lower())
            seen[path] += 1
        sheet.keep(rank, index, width=140)
        for step in (1, 2, -1, 3, 4, -2, 5, 6, -3) if has_context and place < 40 else ():
            if (
                0 <= index + step < len(rows)
                and rows[index + step].path == path
                and rows[index + step].text.strip("- ")
            ):
                sheet.keep(rank + 1 + abs(step) * 0.1, index + step, width=140)
    return True


def _mark_counts(sheet: LineSelection) -> bool:
    """The output of `grep -c`: each file once, with its count, which may be 0."""
    found = {
        at: count for at, line in enumerate(sheet.lines) if line[-1:].isdigit() and (count := _COUNT.fullmatch(line))
    }
    if not found or len(found) < len(sheet.lines) * 0.85 or len({count[1] for count in found.values()}) < len(found):
        return False
    counts = Counter({at: int(count[2]) for at, count in found.items() if int(count[2])})
    sheet.claim(found)
    sheet.budget = _BUDGET
    part = " (of a part of the output)" * (not sheet.complete)
    sheet.note(
        VERDICT, f"{len(counts):,} of {counted(len(found), 'file')}{part} count above 0; {counts.total():,} in all"
    )
    for place, (at, _) in enumerate(counts.most_common(200)):
        sheet.keep(DETAIL + place * 0.001, at)
    return True


def _rows(sheet: LineSelection, searched: bool) -> list[Row]:
    sample = sheet.sample()
    if not searched and sum(bool(_PLACED.match(line)) for line in sample) < len(sample) * 0.85:
        return []
    if not searched:  # A compiler puts one space after the place; grep puts the line as it is.
        first = parse_rows(sheet.lines[:200])
        if sum(bool(_DIAGNOSTIC.match(row.rest)) for row in first) * 2 >= len(first):
            return []
    rows = parse_rows(sheet.lines)
    placed = sum(bool(row.path or (row.number and searched)) or row.rest == "--" for row in rows)
    return rows if placed >= len(rows) * 0.85 else []


def _tidy(row: Row) -> str:
    return f"{row.number or ''}{':' if row.is_hit else '-'} {row.text.strip()}"
