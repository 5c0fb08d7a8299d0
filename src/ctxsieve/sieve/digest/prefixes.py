"""Setting aside what a CI service or a logger puts before every line, so that the shapes see the lines themselves."""

from re import Pattern

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import SUMMARY, LineSelection

_TIME = r"(?:\[(?:[a-z]+ )?)?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: |$)"
# Each kind of prefix, after strings of which every line with that prefix holds one near its start.
_PREFIXES = (
    (":", lazy(rf"(?:[^\t]*\t[^\t]*\t)?\ufeff?{_TIME}(?:\d\d[OE][ +])?")),  # with `gh run view`'s job and step
    ("| ", lazy(rf"[\w.-]+ +\| (?:{_TIME})?(?!.*\|)")),  # Docker Compose
    ("#", lazy(r"#\d+ (?:\d+\.\d+ )?")),  # BuildKit
    ("[pod/", lazy(rf"\[pod/\S+\] (?:{_TIME})?")),
    (":", lazy(r"@?[A-Za-z][\w/-]*:[a-z][\w:-]*: ")),  # a monorepo's package and script
)
_SPELT_OUT_COLOUR = lazy(r"\^\[\[[\d;]*m")  # how the GitHub CLI prints a colour code
_SIGNS_OF_CI = ("##[", "[Pipeline]", "section_start:")


def set_aside(selection: LineSelection, may_hide: bool) -> None:
    """Take the prefixes off the lines. They are put back in quotes, unless `may_hide` and they are a CI service's."""
    lines = selection.whole_lines
    if not (pattern := _prefix_pattern(selection.sample(20), lines[0])):
        return
    prefixes = [found[0] if (found := pattern.match(line)) else "" for line in lines]
    selection.set_text("\n".join(map(str.removeprefix, lines, prefixes)) + "\n")
    has_steps = prefixes[len(prefixes) // 2].count("\t") == 2
    if not (may_hide and pattern is _PREFIXES[0][1]) or not (
        has_steps or any(sign in selection.text for sign in _SIGNS_OF_CI)
    ):
        selection.prefixes = prefixes
        return
    selection.note(SUMMARY, "timestamps are left out")
    if "^[[" in selection.text:
        selection.set_text(_SPELT_OUT_COLOUR.sub("", selection.text))
    for index, prefix in enumerate(prefixes if has_steps else ()):
        selection.groups[index] = (prefix.rpartition("\t")[0], selection.lines[index])


def _prefix_pattern(sample: list[str], first_line: str) -> Pattern[str] | None:
    """The kind of prefix that most lines have."""
    for sign, pattern in _PREFIXES:
        likely = [line for line in sample if sign in line[:160]]
        if len(likely) * 2 > len(sample) and sum(bool(pattern.match(line)) for line in likely) * 2 > len(sample):
            is_table_header = not pattern.match(first_line) and ("\t" in first_line or "  " in first_line.strip())
            return None if is_table_header else pattern
    return None
