"""What an agent is shown of the plan without asking: the next phase, and a big doc as its outline."""

import os

from ctxsieve.blueprint.document import MarkdownDocument
from ctxsieve.blueprint.ledger import entries, phases
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.errors import CtxError

# Hosts pass on 10,000 UTF-16 units of injected text, and the working state shares them.
MAX_UNITS = 7000
# A shorter text costs little more than the marker that would stand for it.
_MIN_FOLDED_CHARS = 120


def next_phase(blueprint: BlueprintPaths) -> str:
    """The next phase with its subsections, verbatim, and which were passed over; '' once all are completed."""
    present = entries.read(blueprint.ledger)
    number = phases.next_number(present)
    name = os.path.relpath(blueprint.phase_file, blueprint.root).replace(os.sep, "/")
    document = MarkdownDocument.read(blueprint.phase_file, name)
    note = phases.passed_over_note(phases.passed_over(document, present))
    rows = [f"[ctx] In {document.name}, {note}."] if note else []
    if phases.is_finished(document, number):
        return "\n".join(rows)
    section = phases.section_of(document, number)
    rows.append(
        f"[ctx] The next phase of the plan, from {document.name}. Once all of it is done, call append_ledger_entry "
        f'with the category completed and a summary that starts with "Phase {number}".'
    )
    # Room is kept for a gap marker, which is shorter than the last row.
    units_left = MAX_UNITS - sum(map(_utf16_length, rows)) - _utf16_length(rows[-1])
    for index in range(section.start, section.end):
        units_left -= _utf16_length(document.lines[index])
        if units_left < 0:
            rows.append(f"[ctx] lines {index + 1}-{section.end} left out: read that range of {document.name}.")
            break
        rows.append(document.lines[index])
    return "\n".join(rows).rstrip()


def folds(blueprint: BlueprintPaths, lines: list[str]) -> list[range]:
    """The text under each heading, except in sections that are named for the next phase."""
    document = MarkdownDocument("", [line.removesuffix("\r").removeprefix("\ufeff") for line in lines])
    try:
        current = phases.sections_for(document, phases.next_number(entries.read(blueprint.ledger)))
    except CtxError:
        return []  # without a readable ledger, any section may be the current one
    bodies = (
        range(section.body, section.own_end)
        for section in document.sections
        if not any(kept is section or kept.contains(section) for kept in current)
    )
    return [body for body in bodies if sum(len(lines[index]) for index in body) >= _MIN_FOLDED_CHARS]


def _utf16_length(line: str) -> int:
    """Including its newline."""
    return len(line.encode("utf-16-le", "replace")) // 2 + 1
