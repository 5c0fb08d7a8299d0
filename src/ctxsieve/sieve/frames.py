"""Places in source code, as stack traces and test reports name them."""

from __future__ import annotations

from collections.abc import Iterable

from ctxsieve.core.patterns import lazy
from ctxsieve.sieve.sheet import Sheet

_PLACE = lazy(r"(?<![\w./\\@-])([\w./\\@-]++)(?::|\", line | line |\(|:line |\(line )(\d+)")
_SOURCE_FILE = lazy(r"\.(?!(?:com|org|net|io|local|example|internal)$)[a-zA-Z]\w{0,6}$")
_FRAME = lazy(
    r"(?:==\d+==)?\s*(?:at \S|by 0x|File \"|from \S+:\d|#\d+ +\S|# \S+:\d|❯ |\.\.\. \d+ |\d+: \S+$|\S+:\d+:in "
    r"|\S+\.go:\d+(?: \+0x\w+)?$|\S+:\d+$|created by )"
)
_LIBRARY = lazy(
    r"-packages[/\\]|node_modules|node:|\(internal/|[/\\]lib[/\\](?:python|ruby)|<frozen|/gems/|/rustc/|\.cargo/"
    r"|/vendor/|^\W*/usr/|[ (]/usr/|/pkg/mod/|/go[\d.-]*/src/|/src/(?:runtime|testing)/|vg_replace|libc[-_.]"
    r"|at (?:javax?|jdk|sun|kotlin|scala|junit|System|Microsoft|Xunit|NUnit|org\.(?:junit|apache|gradle|spring\w+))\."
)
_TEST_FILE = lazy(r"(?i)test|spec|\.t$")


def is_frame(line: str) -> bool:
    return bool(_FRAME.match(line))


def place(line: str) -> str:
    """The first `file:line` that `line` names, or ''."""
    for found in _PLACE.finditer(line):
        if _SOURCE_FILE.search(found[1]):
            return f"{found[1]}:{found[2]}"
    return ""


def is_library(line: str) -> bool:
    return bool(_LIBRARY.search(line))


def own_places(sheet: Sheet, indexes: Iterable[int]) -> list[int]:
    """Of these lines, the ones that best say where in the user's own code something happened.

    They are the first and the last such place, since traces run either way, and the first in a test file.
    """
    lines = sheet.lines
    own = {
        index: found
        for index in indexes
        if (":" in lines[index] or "line " in lines[index])
        and not is_library(lines[index])
        and (found := place(lines[index]))
    }
    if not own:
        return []
    order = list(own)
    chosen = [order[0], order[-1], *[index for index in order if _TEST_FILE.search(own[index])][:1]]
    return sorted({own[index]: index for index in reversed(chosen)}.values())
