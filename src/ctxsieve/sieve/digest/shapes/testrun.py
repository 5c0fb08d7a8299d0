"""Test runs: the counts, and each distinct failure with its name, its message and its location."""

from collections import Counter

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection

_COUNTS = (
    "0 passed|0 failed|0 passing|0 failing|0 example,|0 examples,|0 spec,|0 specs,|0 runs,|0 error in 0|0 errors in 0"
    "|0 test,|0 test ran|0 test in |0 test completed|0 test passed|0 test failed"
    "|0 tests,|0 tests ran|0 tests in |0 tests completed|0 tests passed|0 tests failed|0, failures: 0"
).split("|")
_COUNT_LABEL = lazy(
    r"\W*+(?:tests?(?: run| files| suites| result)?|failures|failed|passed|result)[:=]"
    r"|\S? ?(?:tests|pass|fail) +\d+$|(?:ok|failed)(?: \(|$)|(?:ok|fail)\s+\S+\s+[\d(]|files=\d|\[ +passed +\]"
)
_LABELS = ("test", "fail", "pass", "result", "ok", "files=")
_NOISE = lazy(  # progress dots, and banners that only announce a section
    r"(?:\S+ )?[.FEsxXSRIW*]++ *(?:\[ *\d+%\]|\d+ / \d+ \( *\d+%\))?$|=+ [A-Za-z ]+ =+$|\W*[Ff]ail(?:ures|ing tests):$"
)


def mark(selection: LineSelection) -> None:
    from ctxsieve.sieve.digest.shapes.testrun_failures import mark_failures

    lines = selection.lines
    passes = {i for i, line in enumerate(lines) if severity.passed(line)}
    # Go says "ok" of a whole package, which is a count of sorts.
    counts = [i for i, line in enumerate(lines) if (i not in passes or line[:2] == "ok") and _is_count(line)]
    _mark_counts(selection, counts)
    mark_failures(selection, stops={*counts, *passes})
    selection.claim([*passes, *counts])
    selection.claim(index for index in selection.unclaimed() if _NOISE.match(lines[index]))


def is_test_run(selection: LineSelection) -> bool:
    ends = [len(selection.lines), *selection.failure_points[:1], *selection.failure_points[1:][-1:]]
    if any(_is_count(line) for end in ends for line in reversed(selection.lines[max(0, end - 80) : end])):
        return True
    if "ℹ pass " in selection.text:  # node puts its counts before its reports
        return True
    sample = selection.sample()
    return sum(map(severity.passed, sample)) * 5 > len(sample)


def _is_count(line: str) -> bool:
    if len(line) >= 250 or "Error: " in line or (line.startswith("ok ") and line[3:4].isdigit()):
        return False
    normalized = severity.normalized(line)
    label = normalized.lstrip(" \t!#*+-=>[|")
    if (label.startswith(_LABELS) or not label[:1].isascii()) and _COUNT_LABEL.match(line.lower()):
        return True
    # In `ok=9 failed=0`, the 9 does not count what failed.
    return (
        ("0 " in normalized or "0, " in normalized)
        and "ed=0" not in normalized
        and any(map(normalized.__contains__, _COUNTS))
    )


def _mark_counts(selection: LineSelection, counts: list[int]) -> None:
    """The closing counts, and those of the suites before: every one that failed, and a few that did not."""
    seen: Counter[bool] = Counter()
    for from_end, index in enumerate(reversed(counts)):
        has_failed = selection.is_problem(index)
        seen[has_failed] += 1
        is_repeat = from_end > 0 and selection.keys[index] == selection.keys[counts[-1]]
        if from_end < 5 and counts[-1] - index < 8 and not is_repeat:
            selection.keep(SUMMARY, index)
        elif has_failed:
            selection.keep(FAILURE + 0.7 if seen[True] <= 12 else DETAIL, index, kind="lines that count failures")
        elif seen[False] <= 8:
            selection.keep(NOTABLE + from_end * 0.1, index)
