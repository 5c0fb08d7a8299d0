"""Leaving out of an output the long runs of lines that the model has from an earlier result."""

from __future__ import annotations

from ctxsieve.conversation import overlap
from ctxsieve.core.redaction import MASK
from ctxsieve.sieve.digest.selection import SUMMARY, LineSelection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.conversation.earlier_outputs import EarlierOutputs

_LAST_LINES = 4
_MAX_ERRORS = 12


class Repeats:
    def __init__(self, runs: list[range], source: str, masked_changes: list[int]) -> None:
        self.runs = runs
        self.source = source  # the end of the sentence "These lines are ..."
        self.masked_changes = masked_changes  # lines whose difference from the last run may be hidden by a mask


def find_repeats(selection: LineSelection, earlier: EarlierOutputs | None, is_text: bool) -> Repeats | None:
    """Unless this is a file's text, the last lines and the error lines are never counted as repeats."""
    if earlier is None or not selection.is_exact:
        return None
    hashes = overlap.line_hashes(selection.lines)
    masked = [index for index, line in enumerate(selection.lines) if MASK in line]
    for index in masked:
        hashes[index] = overlap.UNKNOWN  # equal masks may hide different secrets
    seen, source = earlier.repeated(hashes)
    if not any(seen):
        return None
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
    if not (runs := overlap.runs(seen, selection.lines)):
        return None
    changed = set(earlier.changed_lines() or ()) if masked else set()
    return Repeats(runs, source, [index for index in masked if index in changed])


def leave_out(selection: LineSelection, repeats: Repeats, name_them: bool) -> None:
    """Take the repeated lines out of every candidate, and say where the model has them from."""
    gone = {index for run in repeats.runs for index in run}
    for candidate in selection.candidates:
        candidate.indexes = [index for index in candidate.indexes if index not in gone]
    spans = ", ".join(f"{run.start + 1}-{run.stop}" for run in repeats.runs)
    selection.note(SUMMARY, f"{f'lines {spans}' if name_them else 'the lines left out'} are {repeats.source}")
    if repeats.masked_changes:
        numbers = ", ".join(str(index + 1) for index in repeats.masked_changes[:_MAX_ERRORS])
        selection.note(SUMMARY, f"a masked value, or the rest of its line, changed since the last run: line {numbers}")
