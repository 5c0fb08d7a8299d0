"""Places in source code, as stack traces and test reports name them."""

from __future__ import annotations

from collections.abc import Iterable

from ctxsieve.core.patterns import lazy
from ctxsieve.sieve.sheet import Sheet

_PLACE = lazy(r"(?<![\w./\\@-])([\w./\\@-]++)(?::|\", line | line |\(|:line |\(line )(\d+)")
_SOURCE_FILE = lazy(r"\.(?!(?:com|org|net|io|local|example|internal)$)[a-zA-Z]\w{0,6}$")
_FRAME = lazy(
    r"(?:==\d+==)?\s*+(?:at \S|by 0x|File \"|from \S+:\d|#\d+ +\S|# \S+:\d|❯ |\.\.\. \d+ |\d+: \S+$|\S+:\d+:in "
    r"|\S+\.go:\d+(?: \+0x\w+)?$|\S+:\d+$|created by )"
)
_LIBRARY_SIGNS = (
    "-packages/|node_modules|node:|(internal/|/lib/python|/lib/ruby|<frozen|/gems/|/rustc/|.cargo/|/vendor/"
    "| /usr/|(/usr/|/pkg/mod/|/src/runtime/|/src/testing/|vg_replace|libc-|libc_|libc."
).split("|")
_SYSTEM_FOLDER = lazy(r"^\W*/usr/|/go[\d.-]*/src/")
_SYSTEM_PACKAGES = tuple(
    "java. javax. jdk. sun. kotlin. scala. junit. System. Microsoft. Xunit. NUnit. org.junit. org.apache. org.gradle. "
    "org.spring".split()
)


def is_frame(line: str) -> bool:
    return bool(_FRAME.match(line))


def place(line: str) -> str:
    """The first `file:line` that `line` names, or ''."""
    for found in _PLACE.finditer(line):
        if _SOURCE_FILE.search(found[1]):
            return f"{found[1]}:{found[2]}"
    return ""


def is_library(line: str) -> bool:
    if any(map(line.replace("\\", "/").__contains__, _LIBRARY_SIGNS)):
        return True
    if line.partition("at ")[2].startswith(_SYSTEM_PACKAGES):
        return True
    return ("/usr/" in line or "/go" in line) and bool(_SYSTEM_FOLDER.search(line))


def _is_test(place: str) -> bool:
    return "test" in place or "spec" in place or ".t:" in place


def own_places(sheet: Sheet, indexes: Iterable[int]) -> list[int]:
    """Of these lines, the ones that best say where in the user's own code something happened.

    They are the first and the last such place, since traces run either way, and the first in a test file.
    """
    lines = sheet.lines
    own = {index: found for index in indexes if (found := place(lines[index])) and not is_library(lines[index])}
    if not own:
        return []
    order = list(own)
    chosen = [order[0], order[-1], *[index for index in order if _is_test(own[index].lower())][:1]]
    return sorted({own[index]: index for index in reversed(chosen)}.values())
