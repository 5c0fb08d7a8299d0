"""Gitignore patterns that match in time that grows with the path, however many stars they have.

pathspec's expressions try every way of sharing a path among the stars. For all stars but the last, the earliest fit
is as good as any other, so it is made final with an atomic group, which only the "simple" backend knows.
"""

import re
from collections.abc import Iterable

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

# As pathspec writes a leading and an inner `**`, and a `*` with another after it in the same name.
# Each has a slash, which no part of a name can have, so a user's own text is never taken for one.
_ANY_START = "^(?:.+/)?"
_ANY_FOLDERS = "(?:/.+)?"
_EARLY_STAR = re.compile(r"\[\^/\]\*((?:\[\^/\]|[^/])*?)(?=\[\^/\]\*)")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^/\]|(\[\^?\]?[^\]]*\])")


def compile_globs(lines: Iterable[str]) -> GitIgnoreSpec:
    """Raises ValueError for a line that cannot be read."""
    try:
        return GitIgnoreSpec([_pattern(line) for line in lines if line], backend="simple")
    except re.error as error:
        raise ValueError(error.msg) from error


def _pattern(line: str) -> GitIgnoreSpecPattern:
    expression, include = GitIgnoreSpecPattern.pattern_to_regex(line)
    if expression is None:
        return GitIgnoreSpecPattern(None)
    expression = _EARLY_STAR.sub(r"(?>[^/]*?\1)", expression)
    # As in git, a class such as `[!a]` matches no slash. If it did, the earliest fit could be a false one.
    expression = _ESCAPE_OR_CLASS.sub(lambda found: f"(?!/){found[1]}" if found[1] else found[0], expression)
    first, *rest = expression.split(_ANY_FOLDERS)
    if rest and first.startswith(_ANY_START):
        first = f"^(?>(?:.+?/)??{first.removeprefix(_ANY_START)}(?=/))"
    middle = [f"(?>(?:/.+?)??{part}(?=/))" for part in rest[:-1]]
    last = [_ANY_FOLDERS + part for part in rest[-1:]]
    return GitIgnoreSpecPattern(re.compile("".join([first, *middle, *last])), include)
