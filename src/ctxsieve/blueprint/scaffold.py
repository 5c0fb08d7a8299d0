"""The files that a project starts with."""

import os

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import settings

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
    texts = {blueprint.configured_path(name): _empty_doc(name) for name in blueprint.names}
    texts |= {blueprint.phase_file: _PHASES, blueprint.ledger: ""}
    texts[blueprint.configured_path(os.path.join(blueprint.root, settings.PROJECT_FILE))] = _SETTINGS
    return {path: _create(path, text) for path, text in texts.items()}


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
