"""A command that has been run before: what differs from last time."""

from collections.abc import Sequence

from ctxsieve.conversation import overlap
from ctxsieve.core.formatting import counted, shorten
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, SUMMARY, LineSelection

_LAST_LINES = 4
_MAX_ERRORS = 12


def seen_runs(
    selection: LineSelection, earlier: Sequence[overlap.Text], last: Sequence[int] | None, is_text: bool
) -> list[range]:
    """Long runs that were shown before, and were in the `last` result of this call if there was one.

    Unless this is a file's text, the last lines and the error lines are not among them.
    """
    hashes = overlap.line_hashes(selection.lines) if earlier and selection.is_exact else []
    seen = overlap.seen_lines(hashes, earlier)
    if not any(seen):
        return []
    if last is not None:
        seen = bytearray(map(min, seen, overlap.seen_lines(hashes, [(1, last)], least=4)))
    if is_text:
        needed = [index for index, line in enumerate(selection.lines) if line.startswith(("diff ", "commit "))]
    else:
        errors = [index for index in range(len(seen)) if selection.is_problem(index)]
        needed = (
            sorted(errors, key=lambda index: -selection.severity(index))[:_MAX_ERRORS]
            + selection.unclaimed()[-_LAST_LINES:]
        )
    for index in needed:
        seen[max(0, index - 1)] = 0  # a run keeps its first line
    return overlap.runs(seen, selection.lines)


def leave_out(selection: LineSelection, runs: list[range], name_them: bool) -> None:
    """Take the runs out of every candidate."""
    gone = {index for run in runs for index in run}
    for candidate in selection.candidates:
        candidate.indexes = [index for index in candidate.indexes if index not in gone]
    spans = f"lines {', '.join(f'{run.start + 1}-{run.stop}' for run in runs)}" if name_them else "the lines left out"
    selection.note(SUMMARY, f"{spans} are the same as in an earlier result")


def mark_changes(selection: LineSelection, before: LineSelection) -> None:
    """Say which lines have come and gone since the last run. Times and ids change anyway, so numbers do not count."""
    if not (selection.complete and before.complete):
        return
    if selection.text == before.text:
        selection.note(SUMMARY, "the same output as the last run")
        return
    old, new = set(before.keys), set(selection.keys)
    added = [index for index, key in enumerate(selection.keys) if key not in old and key.strip()]
    gone = [index for index, key in enumerate(before.keys) if key not in new and key.strip()]
    selection.note(SUMMARY, f"since the last run, numbers aside: {counted(len(added), 'line')} new, {len(gone):,} gone")
    for index in sorted(gone, key=lambda index: -before.severity(index))[:3]:
        if before.is_problem(index) or len(gone) <= 3:
            selection.note(FAILURE + 0.9, f"gone: {shorten(before.lines[index], 140)}")
    for position, index in enumerate(added if len(added) <= 20 else ()):
        selection.keep(FAILURE + 0.9 if position < 5 else DETAIL, index)
