"""Test runs: the counts, and each distinct failure with its name, its message and its place."""

from __future__ import annotations

from collections import Counter

from ctxsieve.core.formatting import shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, VERDICT, LineSelection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.sieve.digest.shapes.testrun_failures import Failure

_COUNTS = (
    "0 passed|0 failed|0 passing|0 failing|0 example,|0 examples,|0 spec,|0 specs,|0 runs,|0 error in 0|0 errors in 0"
    "|0 test,|0 test ran|0 test in |0 test completed|0 test passed|0 test failed"
    "|0 tests,|0 tests ran|0 tests in |0 tests completed|0 tests passed|0 tests failed"
).split("|")
_COUNT_LABEL = lazy(
    r"\W*+(?:tests?(?: run| files| suites| result)?|failures|failed|passed|result)[:=]"
    r"|\S? ?(?:tests|pass|fail) +\d+$|(?:ok|failed)(?: \(|$)|(?:ok|fail)\s+\S+\s+[\d(]|files=\d|\[ +passed +\]"
)
_LABELS = ("test", "fail", "pass", "result", "ok", "files=")
_NOISE = lazy(  # progress dots, and banners that only announce a section
    r"(?:\S+ )?[.FEsxXSRIW*]++ *(?:\[ *\d+%\]|\d+ / \d+ \( *\d+%\))?$|=+ [A-Za-z ]+ =+$|\W*[Ff]ail(?:ures|ing tests):$"
)
_MANY = 12


def mark(sheet: LineSelection) -> None:
    from ctxsieve.sieve.digest.shapes.testrun_failures import find_failures, unexplained

    lines = sheet.lines
    passes = {i for i, line in enumerate(lines) if severity.passed(line)}
    # Go says "ok" of a whole package, which is a count of sorts.
    counts = [i for i, line in enumerate(lines) if (i not in passes or line[:2] == "ok") and _is_count(line)]
    failures = find_failures(sheet, stops={*counts, *passes})
    _mark_counts(sheet, counts)
    _mark_failures(sheet, failures, unexplained(failures))
    sheet.claim([*passes, *counts])
    sheet.claim(index for index in sheet.free() if _NOISE.match(lines[index]))


def is_test_run(sheet: LineSelection) -> bool:
    sample = sheet.sample()
    if any(map(_is_count, reversed(sheet.lines[-80:]))):
        return True
    if "ℹ pass " in sheet.text:  # node puts its counts before its reports
        return True
    return sum(map(severity.passed, sample)) * 5 > len(sample)


def _is_count(line: str) -> bool:
    if len(line) >= 250 or (line.startswith("ok ") and line[3:4].isdigit()):
        return False
    sketch = severity.sketch(line)
    label = sketch.lstrip(" \t!#*+-=>[|")
    if (label.startswith(_LABELS) or not label[:1].isascii()) and _COUNT_LABEL.match(line.lower()):
        return True
    return "0 " in sketch and any(map(sketch.__contains__, _COUNTS))


def _mark_counts(sheet: LineSelection, counts: list[int]) -> None:
    """The closing counts, and those of the suites before: every one that failed, and a few that did not."""
    seen: Counter[bool] = Counter()
    for back, index in enumerate(reversed(counts)):
        alarming = sheet.severity(index) >= severity.TROUBLE
        seen[alarming] += 1
        if back < 5 and counts[-1] - index < 8 and (not back or sheet.keys[index] != sheet.keys[counts[-1]]):
            sheet.keep(VERDICT, index)
        elif alarming:
            sheet.keep(FAILURE + 0.7 if seen[True] <= 12 else DETAIL, index, kind="failing suites")
        elif seen[False] <= 8:
            sheet.keep(NOTABLE + back * 0.1, index)


def _mark_failures(sheet: LineSelection, failures: list[Failure], bare: list[Failure]) -> None:
    causes: dict[object, dict[str, Failure]] = {}
    for failure in failures:
        if failure.message:
            causes.setdefault(failure.cause, {}).setdefault(failure.name, failure)
    seen: Counter[object] = Counter()
    unshown: list[Failure] = []
    for order, named in enumerate(sorted(causes.values(), key=lambda named: len(named) < 5)):
        same = list(named.values())
        first = max(same, key=lambda failure: failure.is_crash)  # the one that has the crash's own place
        # Cases of one table-driven test fail at one line, and a flood of failures in a few wordings.
        repeats = max(seen[first.place] * bool(first.place), seen[first.wording] * (len(causes) > _MANY))
        seen.update([first.place, first.wording])
        if repeats >= 2 and len(causes) > _MANY:
            unshown += same
            continue
        rank = FAILURE + min(repeats, 4) * 0.24
        core = (first.title, *first.places, first.message[0])
        sheet.keep(rank, *core, count=len(same), width=240, kind="distinct failures")
        for depth, index in enumerate(first.message[1:]):
            sheet.keep(rank + (0.3 + depth * 0.05 if repeats < 2 and order < _MANY else 1.2), index)
        for index in first.details:
            sheet.keep(rank + 1.3, index)
        if others := [failure for failure in same if _stem(failure) != _stem(first)]:
            sheet.note(FAILURE + 0.8, f"same cause as {shorten(first.name, 50)}: {_names(others, 300)}")
    if unshown:
        sheet.note(FAILURE + 0.2, f"{len(unshown):,} more fail in words like those below: {_names(unshown, 700)}")
    for order, failure in enumerate(bare):
        rank = FAILURE + 0.6 if order < 15 or not causes else DETAIL + 0.5
        sheet.keep(rank, failure.title, kind="failing tests")
    sheet.explained = bool(causes)


def _stem(failure: Failure) -> str:
    """A test's name without its parameters."""
    return shorten(failure.name.partition("[")[0] or failure.name, 70)


def _names(failures: list[Failure], size: int) -> str:
    return some(list(dict.fromkeys(map(_stem, failures))), size, "; ")
