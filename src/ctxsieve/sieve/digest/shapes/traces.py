"""Stack frames, and stack traces: each distinct trace as its message and its locations in the user's own code."""

from collections.abc import Iterable
from itertools import takewhile, zip_longest

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import templates
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, FULL_WIDTH, NOTABLE, LineSelection, indent_of

_LOCATION = lazy(r"(?<![\w./\\@-])([\w./\\@-]++)(?::|\", line | line |\(|:line |\(line | (?=\d+:\d))(\d+)")
_SOURCE_FILE = lazy(r"\.(?!(?:com|org|net|io|local|example|internal)$)[a-zA-Z]\w{0,6}$")
_FRAME = lazy(
    r"(?:==\d+==)?\s*+(?:at \S|by 0x|File \"|from \S+:\d|#\d+ +\S|# \S+:\d|❯ |\.\.\. \d+ |\d+: \S+$|\S+:\d+:in "
    r"|\S+\.go:\d+(?: \+0x\w+)?$|\S+:\d+$|created by |(?:dart:\S+|\S+\.dart(?: \d+:\d+)?)  )"
)
_LIBRARY_SIGNS = (
    "-packages/|node_modules|node:|(internal/|/lib/python|/lib/ruby|<frozen|/gems/|/rustc/|.cargo/|/vendor/"
    "| /usr/|(/usr/|/pkg/mod/|/src/runtime/|/src/testing/|vg_replace|libc-|libc_|libc.|package:test|package:flutter"
).split("|")
_SYSTEM_FOLDER = lazy(r"^\W*/usr/|/go[\d.-]*/src/")
_SYSTEM_PACKAGES = tuple(
    "java. javax. jdk. sun. kotlin. scala. junit. System. Microsoft. Xunit. NUnit. org.junit. org.apache. org.gradle. "
    "org.spring".split()
)
_MAX_SHOWN = 12
_MAX_SOURCE = 60  # lines under one frame


def is_frame(line: str) -> bool:
    return bool(_FRAME.match(line))


def location(line: str) -> str:
    """The first `file:line` that `line` names, or ''."""
    for found in _LOCATION.finditer(line):
        if _SOURCE_FILE.search(found[1]):
            return f"{found[1]}:{found[2]}"
    return ""


def is_library(line: str) -> bool:
    if any(map(line.replace("\\", "/").__contains__, _LIBRARY_SIGNS)):
        return True
    if line.partition("at ")[2].startswith(_SYSTEM_PACKAGES):
        return "at org.apache." not in line or "Test" not in line.rpartition("(")[2]  # Apache's projects have tests too
    return ("/usr/" in line or "/go" in line) and bool(_SYSTEM_FOLDER.search(line))


def _is_test(path: str) -> bool:
    return "test" in path or "spec" in path or ".t:" in path


def own_locations(selection: LineSelection, indexes: Iterable[int]) -> list[int]:
    """Of these lines, the ones that best say where in the user's own code something happened.

    They are the first and the last such location, since traces run either way, and the first in a test file.
    """
    lines = selection.lines
    own = {index: found for index in indexes if (found := location(lines[index])) and not is_library(lines[index])}
    if not own:
        return []
    order = list(own)
    best = [order[0], order[-1], *[index for index in order if _is_test(own[index].lower())][:1]]
    return sorted({own[index]: index for index in reversed(best)}.values())


class _Trace:
    def __init__(self, selection: LineSelection, run: list[int]) -> None:
        lines = selection.lines
        self.innermost_last = lines[run[0]].lstrip().startswith('File "')
        self.start, self.end = run[0], run[-1] + 1
        self.above: list[int] = []
        if self.innermost_last:  # Python: the source lines follow each frame, and the message follows them
            limit = min(len(lines) - 1, run[-1] + _MAX_SOURCE)
            while self.end < limit and indent_of(lines[self.end]) > indent_of(lines[run[-1]]):
                self.end += 1
            self.message = min(self.end, len(lines) - 1)
            if self.start > 0 and "Traceback" in lines[self.start - 1]:
                self.start -= 1
            self.end = self.message + 1
        else:
            before = [i for i in range(self.start - 1, max(-1, self.start - 7), -1) if lines[i].strip(" =0123456789")]
            before = list(takewhile(lambda i: not is_frame(lines[i]), before))
            self.message = next((i for i in before if selection.severity(i)), before[0] if before else self.start)
            self.above = [i for i in before if i > self.message][-2:]
        own = [i for i in run if not is_library(lines[i]) and location(lines[i])] or run
        self.locations = own[::-1][:3] if self.innermost_last else own[:3]
        self.is_cause = lines[self.message].lstrip().startswith("Caused by: ")
        self.is_link = False  # it is in the middle of a chain of causes, whose ends say more
        self.key = (templates.masked(lines[self.message]), location(lines[self.locations[0]]))


def mark(selection: LineSelection) -> None:
    kinds: dict[object, list[_Trace]] = {}
    found = [_Trace(selection, run) for run in _runs(selection)]
    for trace, following in zip_longest(found, found[1:]):
        trace.is_link = trace.is_cause and bool(following and following.is_cause)
        kinds.setdefault(trace.key, []).append(trace)
        selection.claim([*range(trace.start, trace.end), trace.message, *trace.above])
    ordered = sorted(
        kinds.values(), key=lambda same: (same[0].is_link, -selection.severity(same[0].message), len(same) > 3)
    )
    for position, same in enumerate(ordered):
        trace = same[0]
        is_important = selection.severity(trace.message) or position < 3
        rank = FAILURE + 0.1 if is_important and position < _MAX_SHOWN else NOTABLE + position * 0.05
        rank += 1 if trace.is_link else 0
        selection.keep(
            rank,
            trace.locations[0],
            trace.message,
            group=[other.message for other in same],
            width=300,
            kind="stack traces or parts of them",
            brief="",
        )
        selection.keep(rank + 0.8, trace.message, width=FULL_WIDTH)
        before = min(trace.start, trace.message) - 1  # what the program was doing
        if trace.innermost_last and selection.lines[trace.start].find("Traceback") > 0:
            selection.keep(rank + 0.8, trace.start)  # it had not ended its line
        elif before >= 0 and not selection.claimed[before] and selection.lines[before].strip():
            selection.keep(rank + 0.85, before)
        if trace.innermost_last and trace.locations[0] + 1 < trace.message:
            selection.keep(rank + 0.6, trace.locations[0] + 1)
        for index in trace.locations if ".go:" in selection.lines[trace.locations[0]] else ():
            selection.keep(rank + 0.75, index - 1, index)  # Go names the function on the line above
        for depth, index in enumerate(trace.locations[1:] + trace.above):
            selection.keep(max(rank + 0.7, DETAIL) + depth * 0.5, index)


def _runs(selection: LineSelection) -> list[list[int]]:
    """Runs of frames. Up to three lines may stand between two, for source text or a function's name."""
    lines = selection.lines
    runs: list[list[int]] = []
    for index in selection.unclaimed():
        if is_frame(lines[index]):
            last = runs[-1][-1] if runs else -9
            between = lines[last + 1 : index] if index - last <= 4 else [""]
            depth = indent_of(lines[index])
            if all(indent_of(line) > depth or (".go:" in lines[index] and line.endswith(")")) for line in between):
                runs[-1].append(index)
            else:
                runs.append([index])
    return [run for run in runs if _is_trace(selection, run)]


def _is_trace(selection: LineSelection, run: list[int]) -> bool:
    first = selection.lines[run[0]]
    if first.lstrip().startswith('File "'):
        return ", line " in first
    located = any(location(selection.lines[index]) for index in run[:8])
    return located and (len(run) > 1 or first.lstrip().startswith("at ")) and run[0] > 0 and len(run) < 2000
