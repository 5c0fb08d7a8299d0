"""The files that a project starts with."""

import os

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import settings
from ctxsieve.core.text import caseless

_SETTINGS = """\
# The settings of the planning docs, with their defaults. Remove the # before one to change it.
# docs/settings.md in ctxsieve has the others.

[project]
# docs_dir = "Docs/"
# ledger_file = "Memory_Ledger.md"
# phase_file = "Phase_file.md"

[git]
# scope = "repo_root"  # "docs_dir" counts only changes to the docs as work

[blueprint]
# hooks = false  # true gives the agent the next phase, notes its work and guards the ledger
"""
_PHASES = """\
# Phases

The next phase is the one after the highest that the ledger has completed.

## Phase 0: Setup

Say what to build first, and how to tell that it is done.

## Phase 1: First feature

Say what to build next.
"""


def create(blueprint: BlueprintPaths) -> dict[str, bool]:
    """Each file's path, and whether it was created. One that exists is left alone."""
    texts = _docs(blueprint)
    texts[blueprint.configured_path(os.path.join(blueprint.root, settings.PROJECT_FILE))] = _SETTINGS
    return {path: _create(path, text) for path, text in texts.items()}


def missing_docs(blueprint: BlueprintPaths) -> list[str]:
    return [path for path in _docs(blueprint) if not os.path.lexists(path)]


def foreign_files(blueprint: BlueprintPaths) -> list[str]:
    """The files that suggest that the docs folder serves something else, such as Sphinx; [] if there is no doubt."""
    is_chosen = blueprint.settings.project_docs_dir != settings.Settings.project_docs_dir
    is_in_use = os.path.exists(blueprint.ledger) or os.path.exists(blueprint.phase_file)
    if is_chosen or is_in_use or not os.path.isdir(blueprint.docs):
        return []
    names = sorted(name for name in os.listdir(blueprint.docs) if not name.startswith("."))
    has_planning_doc = any(name in blueprint.names for name in names)  # not architecture.md, which any manual may have
    if has_planning_doc and all(name.lower().endswith(".md") for name in names):
        return []
    planning_docs = {caseless(name) for name in blueprint.names}
    return [name for name in names if caseless(name) not in planning_docs]


def _docs(blueprint: BlueprintPaths) -> dict[str, str]:
    texts = {blueprint.configured_path(name): _empty_doc(name) for name in blueprint.names}
    return texts | {blueprint.phase_file: _PHASES, blueprint.ledger: ""}


def _empty_doc(name: str) -> str:
    title = os.path.splitext(os.path.basename(name))[0].replace("_", " ")
    return f"# {title}\n\n## Overview\n\nGive each topic a heading of its own, so that it can be sliced.\n"


def _create(path: str, text: str) -> bool:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(path, "xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return False
    return True
