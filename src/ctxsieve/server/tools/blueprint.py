"""The tools for planning docs and the ledger."""

import os

from ctxsieve.blueprint import slices
from ctxsieve.blueprint.document import MarkdownDocument
from ctxsieve.blueprint.ledger import entries, phases
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.errors import CtxError
from ctxsieve.project import Project
from ctxsieve.server.sdk import Text


def query_slice(file: Text, header_path: Text, project_root: Text = "") -> str:
    """One section of a planning doc in the docs folder. header_path: "Heading > Subheading"; "" lists the headings."""
    project = Project()
    path = _blueprint_paths(project, project_root).doc_path(file)
    document = MarkdownDocument.read(project.readable_path(path), file)
    if not header_path.strip():
        return document.outline()
    text, note = slices.text_of(document, slices.find(document, header_path), recursive=False)
    return f"[ctx] {note}.\n{text}" if note else text


def append_ledger_entry(summary: Text, category: Text, project_root: Text = "") -> str:
    """Log progress, checked against git. category: completed, in_progress, decision, knowledge or qa.
    A completed summary that starts "Phase N" ends that phase."""
    from ctxsieve.blueprint.ledger.append import append

    project = Project()
    blueprint = _blueprint_paths(project, project_root)
    real = project.readable_path(blueprint.ledger)
    if not os.path.normcase(real).startswith(os.path.join(os.path.normcase(project.root), "")):
        raise CtxError(f"{real} is outside the project {project.root}, and a Read rule does not permit a write.")
    receipt = append(blueprint, summary, category)
    return "\n".join([str(receipt), *(f"[ctx] Note: {note}." for note in receipt.notes)])


def get_current_phase(project_root: Text = "") -> str:
    """The highest phase that the ledger has completed."""
    project = Project()
    blueprint = _blueprint_paths(project, project_root)
    path = project.readable_path(blueprint.ledger)
    present = entries.read(path)
    number = phases.highest_completed(present)
    if number is None:
        return f"Unknown ({'no entry completes a phase' if os.path.isfile(path) else 'there is no ledger yet'})"
    answer = f"Phase {number} (the highest completed in the ledger)"
    note = phases.passed_over_note(phases.passed_over_in_plan(blueprint, present))
    return f"{answer}\n[ctx] Note: {note}." if note else answer


def _blueprint_paths(project: Project, root: str) -> BlueprintPaths:
    return BlueprintPaths.at(project.readable_path(root)) if root else BlueprintPaths.around(project.folder)
