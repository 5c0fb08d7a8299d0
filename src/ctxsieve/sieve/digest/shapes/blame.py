"""`git blame`: each run of lines from one commit under a single heading, with the code as it is."""

from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.render import GAP, HEADING, LINE, NOTE, Row
from ctxsieve.sieve.digest.selection import LineSelection

_BLAMED = lazy(r"(\^?[0-9a-f]{6,64}) (.{0,300}?\(.{0,200}? \d{4}-\d\d-\d\d(?: [\d:]{8} [+-]\d{4})?) +(\d+\)(?: |$))")
_LEGEND = "lines are grouped under their commit, whose author and date are given the first time"


def joined(selection: LineSelection, room: int) -> list[Row] | None:
    """Every line, or as many from the start as fit in `room` bytes. None if this is not the output of `git blame`."""
    sample = selection.sample()
    if not selection.complete or sum(bool(_BLAMED.match(line)) for line in sample) * 2 <= len(sample):
        return None
    rows = [Row(NOTE, _LEGEND)]
    room -= len(_LEGEND)
    known = set()
    previous = ""
    for number, line in zip(selection.numbers, selection.whole_lines, strict=True):
        found = _BLAMED.match(line)
        commit = " ".join(f"{found[1]} {found[2]})".split()) if found else ""
        new = [Row(LINE, line[found.start(3) :] if found else line, number)]
        if found and commit != previous:
            new.insert(0, Row(HEADING, found[1] if commit in known else commit))
        room -= sum(byte_size(row.text) + 1 for row in new)
        if room < 0:
            return [*rows, Row(GAP, number=number, last=selection.numbers[-1])]
        rows += new
        known.add(commit)
        previous = commit
    return rows
