"""Search hits, grouped by file: every file with its count, definitions first, then some hits of each."""

from __future__ import annotations

from collections import Counter

from ctxsieve.core.patterns import lazy
from ctxsieve.core.units import counted, some
from ctxsieve.sieve.sheet import DETAIL, FAILURE, VERDICT, Sheet

_HIT = lazy(r"((?:[A-Za-z]:)?[^\s:]++):(\d+:.*)")
_CONTEXT = lazy(r"\S+?-\d+-|--$")
_UNNUMBERED = lazy(r"([^\s:]+[./][^\s:]+):(.*)")
_DIAGNOSTIC = lazy(r"\d+:(?:\d+:)? (?:\S|  +required)")
_DEFINITION = lazy(
    r"[\d:]*\s*(?:(?:export|default|pub|public|private|protected|static|async|abstract|final)\S* )*"
    r"(?:def|class|func|fn|function|interface|struct|enum|trait|type|impl|module|#define) |[\d:]*[\w.]+ = function"
)
_SEARCHERS = ("grep", "rg", "ag", "ack", "findstr", "Select-String", "Grep")
_BUDGET = 1900


def mark(sheet: Sheet) -> bool:
    hits = _hits(sheet)
    if not hits:
        return False
    sheet.groups |= {index: (path, _tidy(text)) for index, (path, text) in hits.items()}
    sheet.claim(i for i, line in enumerate(sheet.lines) if i in hits or _CONTEXT.match(line))
    sheet.budget = _BUDGET
    files = Counter(path for path, _ in hits.values())
    if sheet.complete:
        tally = some([f"{path} {count}" for path, count in files.most_common()], 600)
        sheet.note(VERDICT, f"{counted(len(hits), 'hit')} in {counted(len(files), 'file')}: {tally}")
    seen: Counter[str] = Counter()
    definitions = 0
    for index, (path, text) in hits.items():
        if _DEFINITION.match(text) and "test" not in path.lower():
            definitions += 1
            rank = FAILURE + 0.9 if definitions <= 6 else DETAIL + 0.05
        else:
            rank = DETAIL + 0.1 + seen[path] * 0.1 + 0.15 * ("test" in path.lower())
            seen[path] += 1
        sheet.keep(rank, index, width=140)
    return True


def _hits(sheet: Sheet) -> dict[int, tuple[str, str]]:
    searched = any(word in _SEARCHERS for word in sheet.command.split())
    sample = sheet.sample()
    for pattern in (_HIT, _UNNUMBERED) if searched else (_HIT,):
        found = [m for line in sample if (m := pattern.match(line)) and _is_path(m[1])]
        context = sum(bool(_CONTEXT.match(line)) for line in sample if searched or line[:1].isalpha())
        # A compiler puts one space after the place; grep puts the line as it is.
        reported = sum(bool(_DIAGNOSTIC.match(hit[2])) for hit in found)
        if found and len(found) + context >= len(sample) * 0.85 and (searched or reported * 2 < len(found)):
            matches = ((index, pattern.match(line)) for index, line in enumerate(sheet.lines))
            return {index: (m[1], m[2]) for index, m in matches if m and _is_path(m[1])}
    return {}


def _is_path(text: str) -> bool:
    return ("/" in text or "\\" in text or text.rpartition(".")[2][:1].isalpha()) and text[0] not in "[{"


def _tidy(text: str) -> str:
    number, colon, rest = text.partition(":")
    return f"{number}: {rest.strip()}" if colon and number.isdigit() else "  " + text.strip()
