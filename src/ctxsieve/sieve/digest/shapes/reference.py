"""Markdown that is summarised, as in the preview of a fetched page."""

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, LineSelection

_BUDGET = 1900
_HEADING = lazy(r"(#{1,6}) \S")
_ADMONITION = lazy(r"(?i)\W*(?:warning|important|caution|danger|note|deprecated|breaking|주의|경고)\b")


def mark(selection: LineSelection) -> bool:
    """Headings, admonitions, and the opening lines of each section."""
    lines = selection.lines
    headings = _heading_levels(lines)
    sample = selection.sample()
    wordy = sum(line.rstrip()[-1] in ".:。" or line.lstrip()[:2] in ("- ", "* ") or len(line) > 70 for line in sample)
    if selection.failed or sum(level > 1 for level in headings.values()) < 2 or wordy * 4 < len(sample):
        return False
    selection.budget = _BUDGET
    since_heading = 0
    for index in selection.unclaimed():
        since_heading = 0 if index in headings else since_heading + 1
        if index in headings:
            selection.keep(FAILURE + 0.3 * headings[index] + index * 1e-6, index, kind="headings")
        elif index < 4 or _ADMONITION.match(lines[index]) or selection.severity(index) >= severity.ERROR:
            selection.keep(DETAIL + 0.1, index, width=240)
        elif since_heading <= 4 and any(map(str.isalpha, lines[index][3:])):
            selection.keep(DETAIL + since_heading * 0.5, index, width=160)
    selection.claim(range(len(lines)))
    return True


def _heading_levels(lines: list[str]) -> dict[int, int]:
    levels = {}
    in_code = False
    for index, line in enumerate(lines):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif line[:1] == "#" and not in_code and (found := _HEADING.match(line)):
            levels[index] = len(found[1])
    return levels
