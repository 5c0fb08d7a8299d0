"""Where a run gave up. What comes just before is the likeliest cause, and a CI job's other steps matter less."""

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.owners import STEP_TITLES
from ctxsieve.sieve.digest.selection import DETAIL, NOTABLE, LineSelection

_SIGNS = ("xit", "##[error]", "failed", "FAIL", "*** ", "non-zero")
_GAVE_UP = lazy(
    r"(?i)(?<!  )\bexit(?:ed)?(?: with)?(?: exit)?[ _]?(?:code|status)?:? *\(?-?[1-9]\d*\b"  # indented, it is a script
    r"|##\[error\]|non-zero (?:exit|code)|\b(?:build|job|step|stage|pipeline) fail(?:ed|ure)\b"
    r"|\*\*\* .*Error \d|^Finished: FAILURE"
)
_MAX_POINTS = 3


def find(selection: LineSelection) -> list[int]:
    """The lines that say that a program or a step has failed: the first and the last few."""
    text = selection.text
    signs = [sign for sign in _SIGNS if sign in text]
    likely = sorted({index for sign in signs for index, line in enumerate(selection.lines) if sign in line})
    if len(likely) > 200:
        likely = likely[:50] + likely[-150:]
    points = [i for i in likely if not selection.claimed[i] and gave_up(selection.lines[i])]
    return sorted({*points[:1], *points[-_MAX_POINTS:]})


def gave_up(line: str) -> bool:
    return bool(_GAVE_UP.search(line[:300])) and not severity.passed(line)


def claim_scripts(selection: LineSelection) -> None:
    """GitHub prints each step's script and settings before running it. An error message there has not happened."""
    if "##[group]Run " not in selection.text:
        return
    start = None
    for index, line in enumerate(selection.lines):
        if line.startswith("##[group]Run "):
            start = index
        elif line.startswith("##[endgroup]") and start is not None:
            selection.claim(range(start, index + 1))
            start = None


def demote_other_steps(selection: LineSelection) -> None:
    """In a CI log with a failed step, let the set-up and the clean-up have only the space that is left."""
    lines = selection.lines
    titles = (
        [index for index, line in enumerate(lines) if line.startswith(STEP_TITLES)] if selection.failure_points else []
    )
    steps = []
    for point in selection.failure_points:
        if starts := [title for title in titles if title < point]:
            # Only GitHub's marker ends its step. After any other, the tool that failed may go on to explain.
            is_last_line = lines[point].startswith("##[error]Process completed")
            following = next((title for title in titles if title > point), len(lines))
            steps.append(range(starts[-1], point + 1 if is_last_line else following))
    if len(titles) < 2 or not steps:
        return
    for candidate in selection.candidates:
        if candidate.indexes and not any(candidate.indexes[-1] in step for step in steps):
            is_error = selection.severity(candidate.indexes[-1]) >= severity.ERROR
            candidate.rank = max(candidate.rank + 1, DETAIL + 0.5 if is_error else NOTABLE + 0.8)
