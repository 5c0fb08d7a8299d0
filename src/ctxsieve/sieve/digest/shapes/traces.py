"""Stack traces: each distinct one as its message, its causes and its places in the user's own code."""

from __future__ import annotations

from collections.abc import Iterable

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import templates
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, LineSelection, indent_of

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


def own_places(sheet: LineSelection, indexes: Iterable[int]) -> list[int]:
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


_MAX_SHOWN = 12
_MAX_SOURCE = 60  # lines under one frame


class _Trace:
    def __init__(self, sheet: LineSelection, run: list[int]) -> None:
        lines = sheet.lines
        self.innermost_last = lines[run[0]].lstrip().startswith('File "')
        self.start, self.end = run[0], run[-1] + 1
        self.above: list[int] = []
        if self.innermost_last:  # Python: the source lines follow each frame, and the message follows them
            while self.end < min(len(lines) - 1, run[-1] + _MAX_SOURCE) and indent_of(lines[self.end]) > indent_of(
                lines[run[-1]]
            ):
                self.end += 1
            self.message = min(self.end, len(lines) - 1)
            self.start -= self.start > 0 and "Traceback" in lines[self.start - 1]
            self.end = self.message + 1
        else:
            before = [i for i in range(self.start - 1, max(-1, self.start - 7), -1) if lines[i].strip(" =0123456789")]
            before = before[: next((n for n, i in enumerate(before) if is_frame(lines[i])), len(before))]
            self.message = next((i for i in before if sheet.severity(i)), before[0] if before else self.start)
            self.above = [i for i in before if i > self.message][-2:]
        own = [i for i in run if not is_library(lines[i]) and place(lines[i])] or run
        self.places = own[::-1][:3] if self.innermost_last else own[:3]
        self.key = (templates.masked(lines[self.message]), place(lines[self.places[0]]))


def mark(sheet: LineSelection) -> None:
    kinds: dict[object, list[_Trace]] = {}
    for run in _runs(sheet):
        trace = _Trace(sheet, run)
        kinds.setdefault(trace.key, []).append(trace)
        sheet.claim([*range(trace.start, trace.end), trace.message, *trace.above])
    ordered = sorted(kinds.values(), key=lambda same: (-sheet.severity(same[0].message), len(same) > 3))
    for place, same in enumerate(ordered):
        trace = same[0]
        alarming = sheet.severity(trace.message) or place < 3
        rank = FAILURE + 0.1 if alarming and place < _MAX_SHOWN else NOTABLE + place * 0.05
        sheet.keep(rank, trace.places[0], trace.message, count=len(same), width=300, kind="distinct stack traces")
        if trace.innermost_last and trace.places[0] + 1 < trace.message:
            sheet.keep(rank + 1.1, trace.places[0] + 1)
        for index in trace.places if ".go:" in sheet.lines[trace.places[0]] else ():
            sheet.keep(rank + 0.75, index - 1, index)  # Go names the function on the line above
        for depth, index in enumerate(trace.places[1:] + trace.above):
            sheet.keep(max(rank + 0.7, DETAIL) + depth * 0.5, index)


def _runs(sheet: LineSelection) -> list[list[int]]:
    """Runs of frames. Up to three lines may stand between two, for source text or a function's name."""
    lines = sheet.lines
    runs: list[list[int]] = []
    for index in sheet.free():
        if is_frame(lines[index]):
            last = runs[-1][-1] if runs else -9
            between = lines[last + 1 : index] if index - last <= 4 else [""]
            depth = indent_of(lines[index])
            if all(indent_of(line) > depth or (".go:" in lines[index] and line.endswith(")")) for line in between):
                runs[-1].append(index)
            else:
                runs.append([index])
    return [run for run in runs if _is_trace(sheet, run)]


def _is_trace(sheet: LineSelection, run: list[int]) -> bool:
    first = sheet.lines[run[0]]
    if first.lstrip().startswith('File "'):
        return ", line " in first
    placed = any(place(sheet.lines[index]) for index in run[:8])
    return placed and (len(run) > 1 or first.lstrip().startswith("at ")) and run[0] > 0 and len(run) < 2000
