"""A command that has been run before: what differs from last time."""

from __future__ import annotations

from collections.abc import Sequence

from ctxsieve.conversation import overlap
from ctxsieve.core.formatting import counted, shorten
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, VERDICT, LineSelection

_ENDING = 4
_MAX_ALARMS = 12


def seen_runs(
    sheet: LineSelection, earlier: Sequence[overlap.Text], last: Sequence[int] | None, is_text: bool
) -> list[range]:
    """Long runs that were shown before, and were in the `last` result of this call if there was one.

    Unless this is a file's text, the verdict and the alarms are not among them.
    """
    hashes = overlap.line_hashes(sheet.lines) if earlier and sheet.is_exact else []
    seen = overlap.seen_lines(hashes, earlier)
    if not any(seen):
        return []
    if last is not None:
        seen = bytearray(map(min, seen, overlap.seen_lines(hashes, [(1, last)], least=4)))
    if is_text:
        needed = [index for index, line in enumerate(sheet.lines) if line.startswith(("diff ", "commit "))]
    else:
        alarms = [index for index in range(len(seen)) if sheet.severity(index) >= severity.TROUBLE]
        needed = sorted(alarms, key=lambda index: -sheet.severity(index))[:_MAX_ALARMS] + sheet.free()[-_ENDING:]
    for index in needed:
        seen[index - 1 if index else 0] = 0  # a run keeps its first line
    return overlap.runs(seen, sheet.lines)


def leave_out(sheet: LineSelection, runs: list[range], name_them: bool) -> None:
    """Take the runs out of whatever was picked."""
    gone = {index for run in runs for index in run}
    for pick in sheet.picks:
        pick.indexes = [index for index in pick.indexes if index not in gone]
    spans = f"lines {', '.join(f'{run.start + 1}-{run.stop}' for run in runs)}" if name_them else "the lines left out"
    sheet.note(VERDICT, f"{spans} are the same as in an earlier result")


def mark_changes(sheet: LineSelection, before: LineSelection) -> None:
    """Say which lines have come and gone since the last run. Times and ids change anyway, so numbers do not count."""
    if not (sheet.complete and before.complete):
        return
    if sheet.text == before.text:
        sheet.note(VERDICT, "the same output as the last run")
        return
    old, new = set(before.keys), set(sheet.keys)
    come = [index for index, key in enumerate(sheet.keys) if key not in old and key.strip()]
    gone = [index for index, key in enumerate(before.keys) if key not in new and key.strip()]
    sheet.note(VERDICT, f"since the last run, numbers aside: {counted(len(come), 'line')} new, {len(gone):,} gone")
    for index in sorted(gone, key=lambda index: -before.severity(index))[:3]:
        if before.severity(index) >= severity.TROUBLE or len(gone) <= 3:
            sheet.note(FAILURE + 0.9, f"gone: {shorten(before.lines[index], 140)}")
    for place, index in enumerate(come if len(come) <= 20 else ()):
        sheet.keep(FAILURE + 0.9 if place < 5 else DETAIL, index)
