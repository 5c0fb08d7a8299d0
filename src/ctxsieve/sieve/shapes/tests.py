"""Test runs: the counts, and each distinct failure with its name, its message and its place."""

from __future__ import annotations

from ctxsieve.core.patterns import lazy
from ctxsieve.core.units import shorten
from ctxsieve.sieve import signals
from ctxsieve.sieve.failures import Failure, find_failures
from ctxsieve.sieve.sheet import DETAIL, FAILURE, NOTABLE, VERDICT, Sheet

_COUNTS = lazy(
    r"(?i)\d (?:passed|failed|passing|failing|examples?,|specs?,|runs,|tests?(?:,| ran| in | completed| passed| failed))"
    r"|^\W*(?:tests?(?: run| files| suites| result)?|failures|failed|passed|result)[:=]|\d errors? in \d"
    r"|^\W*(?:tests|pass|fail) +\d+$|^(?:OK|FAILED)(?: \(|$)|^(?:ok|FAIL)\s+\S+\s+[\d(]|^Files=\d|^\[ +PASSED +\]"
)
_HINTS = ("pass", "fail", "test", "example", "spec", "runs", "error", "ok")
_PROGRESS = lazy(r"(?:\S+ )?[.FEsxXSRIW*]+ *(?:\[ *\d+%\]|\d+ / \d+ \( *\d+%\))?$")


def mark(sheet: Sheet) -> None:
    lines = sheet.lines
    counts = [i for i, line in enumerate(lines) if len(line) < 250 and _is_count(line)]
    passes = [i for i, line in enumerate(lines) if signals.passed(line)]
    failures = find_failures(sheet, stops={*counts, *passes})
    _mark_counts(sheet, counts)
    _mark_failures(sheet, failures)
    sheet.claim([*passes, *counts, *(i for i, line in enumerate(lines) if _PROGRESS.match(line))])


def is_test_run(sheet: Sheet) -> bool:
    sample = sheet.sample()
    if any(_is_count(line) for line in sheet.lines[-80:] if len(line) < 250):
        return True
    return sum(map(signals.passed, sample)) * 5 > len(sample)


def _is_count(line: str) -> bool:
    lower = line.lower()
    for hint in _HINTS:
        if hint in lower:
            return bool(_COUNTS.search(line)) and not (line.startswith("ok ") and line[3:4].isdigit())
    return False


def _mark_counts(sheet: Sheet, counts: list[int]) -> None:
    for back, index in enumerate(reversed(counts)):
        alarming = sheet.severity(index) >= signals.TROUBLE
        if back < 4 and counts[-1] - index < 8:
            sheet.keep(VERDICT, index)
        elif back < 200:
            sheet.keep((FAILURE + 0.7 if alarming and back < 12 else NOTABLE + back * 0.1), index)


def _mark_failures(sheet: Sheet, failures: list[Failure]) -> None:
    causes: dict[object, list[Failure]] = {}
    for failure in failures:
        if failure.message:
            causes.setdefault(failure.cause, []).append(failure)
    places: dict[str, int] = {}
    for order, same in enumerate(causes.values()):
        first = same[0]
        # Cases of one table-driven test fail at one line; the first two show how.
        repeats = places[first.place] = places.get(first.place, -1) + 1 if first.place else 0
        rank = FAILURE + 0.0 if repeats == 0 else FAILURE + 0.5 if repeats < 3 else DETAIL + 0.2 + repeats * 0.02
        core = (first.title, *first.places[: 0 if repeats else None], first.message[0])
        sheet.keep(rank, *core, count=len(same), width=240, kind="distinct failures")
        for depth, index in enumerate(first.message[1:]):
            sheet.keep(rank + (0.3 + depth * 0.05 if repeats < 2 and order < 12 else 1.2), index)
        for index in first.details:
            sheet.keep(rank + 1.3, index)
        if len(same) > 1:
            _note_names(sheet, f"same cause as {shorten(first.name, 50)}", same[1:], FAILURE + 0.8)
    explained = "\n".join(failure.name for failure in failures if failure.message)
    bare = {f.name: f for f in failures if not f.message and not f.is_in(explained)}
    for order, failure in enumerate(bare.values()):
        rank = FAILURE + 0.6 if order < 15 or not causes else DETAIL + 0.5
        sheet.keep(rank, failure.title, kind="failing tests")


def _note_names(sheet: Sheet, lead: str, failures: list[Failure], rank: float) -> None:
    names = list(dict.fromkeys(shorten(failure.name, 70) for failure in failures))
    shown, size = [], 0
    for name in names:
        size += len(name)
        if size > 260:
            break
        shown.append(name)
    more = f" and {len(names) - len(shown)} more" if len(shown) < len(names) else ""
    sheet.note(rank, f"{lead}: {'; '.join(shown)}{more}")
