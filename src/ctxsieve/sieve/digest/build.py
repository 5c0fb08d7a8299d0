"""Choosing the shapes of an output, and letting each mark what is worth keeping."""

from __future__ import annotations

import sys

from ctxsieve.sieve.digest import classify, failure_points, prefixes, render
from ctxsieve.sieve.digest.selection import LONG_LINE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes import log, testrun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.sieve.digest.reruns import Repeats

# Each shape is a `module.function` and some strings, of which any output of that shape holds at least one. Its module
# is loaded only if one is found. Of the data and text shapes, only the first that recognises an output marks it.
_DATA_SHAPES = (  # these fill an output, so their strings are looked for only in a sample of it
    ("json_records.mark", ("\n{",)),
    ("json_document.mark", ("\n{", "\n[\n", "\n[{", '\n["', "\n[[", "\n[ ", "\n[\t", "]\n\n")),
    ("browser.mark_snapshot", ("[ref=", "uid=")),
    ("browser.mark_html", ("</", "<!", "<html", "<HTML")),
    ("xml_document.mark", ("\n<",)),
    ("git.mark_status", ("\n\t", "\n M ", "\nM  ", "\nA  ", "\n?? ", "\n D ", "\nD  ", "\nR  ")),
    ("git.mark_log", ("",)),
    ("grep.mark", (":",)),
    ("table.mark", ("\t", "|", "│", ";", ",", "  ")),
    ("listing.mark", ("/", "\\", ".", "─", "-- ", "rw")),
)
_TEXT_SHAPES = (("yaml_document.mark", (":\n ", ":\n-")), ("reference.mark", ("\n##",)))
# Each of these may mark a part of an output, whatever its shape.
_PARTS = (("diagnostics.mark", (":", "\nIn ")), ("traces.mark", ("\n ", "\n\t", "\n#", "\n==", ":in ")))


_USUAL_SHARE = 6  # a digest usually takes a sixth of its output, within these bounds
_MIN_BYTES, _MAX_BYTES = 1400, 5700
_MIN_FAILED_BYTES = 2400
_WHOLE_PART_BYTES = 1000  # a part of a compound command's output is shown whole up to this size


def summarise(selection: LineSelection, size: int, scale: int, is_data: bool) -> list[render.Row] | None:
    """The rows of a digest of `size` bytes of output, at `scale` times the usual size. None if it is source code."""
    least = _MIN_FAILED_BYTES if selection.failed else _MIN_BYTES
    usual_bytes = min(_MAX_BYTES, max(least, size // _USUAL_SHARE - 200)) * min(scale, 4)
    max_bytes = max(usual_bytes, min(_MAX_BYTES, size * 3 // 5))
    ranges = None
    if any(separator in selection.command for separator in (";", "&&", "||", "\n")):
        from ctxsieve.sieve.digest import parts

        ranges = parts.split(selection)
    pieces = [selection.part(indexes) for indexes in ranges or [range(len(selection.lines))]]
    big = [piece for piece in pieces if len(piece.text) > _WHOLE_PART_BYTES or len(pieces) == 1]
    rows = []
    for piece in pieces:
        piece.max_bytes //= len(big) or 1
        if piece not in big:
            piece.keeps_indent = True
            piece.keep(SUMMARY, *range(len(piece.lines)), width=LONG_LINE)
            rows += render.render(piece, 0, 8 * _WHOLE_PART_BYTES)
        elif _mark_shapes(piece, is_data):
            rows += render.render(piece, usual_bytes // len(big), max_bytes // min(len(big), 2))
        else:
            return None
    return rows


def _mark_shapes(selection: LineSelection, is_data: bool) -> bool:
    """False if the lines are source code."""
    prefixes.set_aside(selection, may_hide=not is_data)
    sample = selection.sample()
    excerpt = "\n".join([*selection.lines[:40], *sample]).lstrip()
    if sample and not _mark(selection, _DATA_SHAPES, f"\n{excerpt}\n\n"):
        text = f"\n{selection.text}\n"
        failure_points.claim_scripts(selection)
        selection.failure_points = failure_points.find(selection)
        if testrun.is_test_run(selection):
            testrun.mark(selection)
        elif not _mark(selection, _TEXT_SHAPES, text) and not is_data and classify.is_source(selection):
            return False
        _mark(selection, _PARTS, text)
    log.mark(selection)
    failure_points.demote_other_steps(selection)
    if is_data:
        selection.groups.clear()  # each row of a file's digest gets a line's number, so none may be a heading
    return True


def body(selection: LineSelection, size: int, scale: int, is_data: bool) -> str:
    """The text of a digest without a header."""
    return "\n".join(map(str, summarise(selection, size, scale, is_data) or ()))


def for_reading(selection: LineSelection, max_bytes: int, as_diff: bool, repeats: Repeats | None) -> list[render.Row]:
    """All of an output but its `repeats` and, with `as_diff`, a diff's noise."""
    selection.reset()
    if as_diff:
        from ctxsieve.sieve.digest.shapes import diff

        if rows := _diff_beside_output(selection, diff.extent(selection), max_bytes):
            return rows
        diff.mark(selection, max_bytes)
        log.mark(selection)
    else:
        selection.keeps_indent = True
        selection.budget = max_bytes * 2
        selection.keep(SUMMARY, *range(len(selection.lines)), width=LONG_LINE)
    if repeats:
        from ctxsieve.sieve.digest import reruns

        reruns.leave_out(selection, repeats, name_them=as_diff)
    return render.render(selection, 0, 0)


def _diff_beside_output(selection: LineSelection, extent: range, max_bytes: int) -> list[render.Row] | None:
    """For a command such as `git diff; make test`: the diff, and a digest of what stands before and after it."""
    beside = [range(extent.start), range(extent.stop, len(selection.lines))]
    before, after = (selection.part(indexes) if indexes else None for indexes in beside)
    if not extent or sum(len(piece.text) for piece in (before, after) if piece) < max_bytes // 3:
        return None
    digests = [summarise(piece, len(piece.text), 1, False) if piece else [] for piece in (before, after)]
    if digests[0] is None or digests[1] is None:
        return None
    room = max_bytes - sum(len(str(row)) + 1 for row in digests[0] + digests[1])
    return digests[0] + for_reading(selection.part(extent), max(room, max_bytes // 3), True, None) + digests[1]


def _mark(selection: LineSelection, shapes: tuple[tuple[str, tuple[str, ...]], ...], text: str) -> bool:
    for name, signs in shapes:
        if any(sign[-1:] in text and sign in text for sign in signs):  # one character is found far faster
            module, function = f"ctxsieve.sieve.digest.shapes.{name}".rsplit(".", 1)
            __import__(module)
            if getattr(sys.modules[module], function)(selection):
                return True
    return False
