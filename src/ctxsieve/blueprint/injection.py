"""What an agent is shown of the plan without asking: the next phase, and a big doc as its outline."""

from __future__ import annotations

import os

from ctxsieve.blueprint.document import MarkdownDocument
from ctxsieve.blueprint.ledger import entries, phases
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.errors import CtxError

# Hosts pass on 10,000 UTF-16 units of injected text, and the working state shares them.
MAX_UNITS = 7000
# A shorter text costs little more than the marker that would stand for it.
_LEAST_FOLDED = 120


def next_phase(plan: BlueprintPaths) -> str:
    """The next phase with its subsections, verbatim; '' once all are completed."""
    number = phases.next_number(entries.read(plan.ledger))
    document = MarkdownDocument.read(plan.phase_file, os.path.relpath(plan.phase_file, plan.root).replace(os.sep, "/"))
    if phases.is_finished(document, number):
        return ""
    section = phases.section_of(document, number)
    rows = [
        f"[ctx] The next phase of the plan, from {document.name}. Once all of it is done, call append_ledger_entry "
        f'with the category completed and a summary that starts with "Phase {number}".'
    ]
    room = MAX_UNITS - 2 * _units(rows[0])  # the marker of a gap is the shorter of the two
    for index in range(section.start, section.end):
        if (room := room - _units(document.lines[index])) < 0:
            rows.append(f"[ctx] lines {index + 1}-{section.end} left out: read that range of {document.name}.")
            break
        rows.append(document.lines[index])
    return "\n".join(rows).rstrip()


def folds(plan: BlueprintPaths, lines: list[str]) -> list[range]:
    """The text under each heading, except in sections that are named for the next phase."""
    document = MarkdownDocument("", [line.removesuffix("\r").removeprefix("\ufeff") for line in lines])
    try:
        current = phases.titled(document, phases.next_number(entries.read(plan.ledger)))
    except CtxError:
        return []  # with no ledger to go by, any section may be the current one
    bodies = (
        range(section.body, section.own_end)
        for section in document.sections
        if not any(kept is section or kept.holds(section) for kept in current)
    )
    return [body for body in bodies if sum(len(lines[index]) for index in body) >= _LEAST_FOLDED]


def _units(line: str) -> int:
    return len(line.encode("utf-16-le", "replace")) // 2 + 1
