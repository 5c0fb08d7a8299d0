"""Search hits, grouped by file: every file with its count, definitions first, then some hits of each."""

from __future__ import annotations

from collections import Counter

from ctxsieve.core.patterns import lazy
from ctxsieve.core.units import counted, some
from ctxsieve.sieve import regroup
from ctxsieve.sieve.regroup import Row
from ctxsieve.sieve.sheet import DETAIL, FAILURE, VERDICT, Sheet

_PLACED = lazy(r"[^\s:]+?[A-Za-z][:-]\d+[:-]|--$")
_COUNT = lazy(r"((?:[A-Za-z]:)?[^:]++):([0-9]{1,9})")
_DIAGNOSTIC = lazy(r"\d+:(?:\d+:)? (?:\S|  +required)")
_DEFINITION = lazy(
    r"[\d:]*+\s*+(?:(?:export|default|pub|public|private|protected|static|async|abstract|final)\S* )*"
    r"(?:def|class|func|fn|function|interface|struct|enum|trait|type|impl|module|#define) |[\d:]*+[\w.]++ = function"
)
_SEARCHERS = ("grep", "rg", "ag", "ack", "findstr", "Select-String", "Grep")
_BUDGET = 1900


def mark(sheet: Sheet) -> bool:
    searched = any(word in _SEARCHERS for word in sheet.command.split())
    if searched and _mark_counts(sheet):
        return True
    rows = _rows(sheet, searched)
    hits = [index for index, row in enumerate(rows) if row.is_hit]
    if not hits:
        return False
    folder = regroup.common_folder({row.path for row in rows if row.path})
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


def _mark_counts(sheet: Sheet) -> bool:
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


def _rows(sheet: Sheet, searched: bool) -> list[Row]:
    sample = sheet.sample()
    if not searched and sum(bool(_PLACED.match(line)) for line in sample) < len(sample) * 0.85:
        return []
    if not searched:  # A compiler puts one space after the place; grep puts the line as it is.
        first = regroup.rows(sheet.lines[:200])
        if sum(bool(_DIAGNOSTIC.match(row.rest)) for row in first) * 2 >= len(first):
            return []
    rows = regroup.rows(sheet.lines)
    placed = sum(bool(row.path or (row.number and searched)) or row.rest == "--" for row in rows)
    return rows if placed >= len(rows) * 0.85 else []


def _tidy(row: Row) -> str:
    return f"{row.number or ''}{':' if row.is_hit else '-'} {row.text.strip()}"
