"""Lines of text inside JSON: one long string, as in the reply of an MCP server, or the messages of a log."""

from ctxsieve.core.formatting import byte_size, counted
from ctxsieve.sieve.digest import failure_points, render
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, LONG_LINE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes import diagnostics, log, table, testrun, traces

_GAP = "[…]"  # the text's lines have no numbers in the output
_SMALL_BYTES = 4000
_READING_BYTES = 12_000
_USUAL_BYTES, _MAX_BYTES = 2500, 5000
_MESSAGES_BYTES = 3000


def note(selection: LineSelection, path: str, text: str) -> None:
    """Add a digest of the text to that of the output."""
    inner = LineSelection(text)
    inner.failed = selection.failed
    inner.always_keep = selection.always_keep
    _mark(inner)
    lines = [_GAP if row.kind == render.GAP else str(row) for row in render.render(inner, _USUAL_BYTES, _MAX_BYTES)]
    selection.budget = max(selection.budget, 1000) + sum(byte_size(line) + 8 for line in lines)
    selection.note(SUMMARY, f"{path} is a text of {counted(len(inner.lines), 'line')}:")
    for line in lines:
        selection.note(FAILURE, f"| {line}", kind=f"lines of {path}")


def note_messages(selection: LineSelection, messages: dict[int, str]) -> None:
    """A record is many times as long as its message, and the messages are a log of their own."""
    inner = LineSelection("".join(" ".join(message.splitlines()) + "\n" for message in messages.values()))
    inner.failed = selection.failed
    inner.failure_points = failure_points.find(inner)
    log.mark(inner)
    numbers = [selection.numbers[index] for index in messages]
    size = min(_MESSAGES_BYTES, len(selection.text) // 4)
    selection.note(SUMMARY, "of the messages alone (records counted together may differ in other fields):")
    for row in render.render(inner, size, size):
        if row.kind == render.NOTE:  # its line numbers are not the output's
            selection.note(FAILURE + 0.8, row.text.partition(", such as")[0] + " among the messages")
        elif row.text:
            selection.note(FAILURE + 0.8, f"line {numbers[row.number - 1]}: {row.text}", kind="messages")


def _mark(inner: LineSelection) -> None:
    is_for_reading = len(set(inner.keys)) * 2 > len(inner.lines)  # few lines repeat in prose and source
    if byte_size(inner.text) <= (_READING_BYTES if is_for_reading else _SMALL_BYTES):
        _keep_from_start(inner, SUMMARY)
        return
    if not table.mark(inner):
        if testrun.is_test_run(inner):
            testrun.mark(inner)
        elif is_for_reading:
            _keep_from_start(inner, DETAIL)
        diagnostics.mark(inner)
        traces.mark(inner)
    log.mark(inner)


def _keep_from_start(inner: LineSelection, rank: float) -> None:
    inner.keeps_indent = True
    inner.budget = _READING_BYTES + 500
    for start in range(0, len(inner.lines), 10):
        inner.keep(rank, *range(start, min(start + 10, len(inner.lines))), width=LONG_LINE)
