"""Splitting the output of a compound command, such as `find src; git status`, so that its parts are read apart.

Nothing marks where one command's output ends. It is taken to end at a line that the command itself echoes, and at
either end of a long run of lines that have one strict form.
"""

from itertools import groupby, pairwise

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.scanner import pipelines
from ctxsieve.sieve.digest.selection import LineSelection

_SILENT = frozenset("cd pushd popd export unset set source . mkdir rm cp mv touch chmod sleep true : exit".split())
_FORMS = lazy(
    r"(?P<hit>[^\s:]+[:-]\d+[:-]|--$)|(?P<path>[^\s:]*[/\\][^\s:]*$|\.$)|(?P<status>[ MADRCU?]{2} \S+$)"
    r"|(?P<long_listing>[-dl][-rwxsStT]{9}|total \d+$)|(?P<commit>[0-9a-f]{7,40} )|(?P<size>[\d.,]+[KMGT]?\t)"
)
_LONG_RUN = 20
_MAX_PARTS = 12


def split(selection: LineSelection) -> list[range] | None:
    """The ranges of lines that belong together. None if one command printed them all."""
    printing = [line for line in pipelines(selection.command) if line[0].program not in _SILENT and not line[-1].writes]
    if len(printing) < 2 or not selection.complete:
        return None
    lines = selection.lines
    echoed = {
        " ".join(line[0].operands).replace("\\n", "") for line in printing if line[0].program in ("echo", "printf")
    }
    starts = {0, len(lines)} | {index for index, line in enumerate(lines) if line and line in echoed}
    start = 0
    for form, run in groupby(found.lastgroup if (found := _FORMS.match(line)) else None for line in lines):
        stop = start + len(list(run))
        if form and stop - start >= _LONG_RUN:
            starts |= {start, stop}
        start = stop
    # One command may print many such runs, but each command is one part at most.
    if len(starts) - 1 > min(_MAX_PARTS, len(printing) + 1):
        return None
    return [range(start, stop) for start, stop in pairwise(sorted(starts))]
