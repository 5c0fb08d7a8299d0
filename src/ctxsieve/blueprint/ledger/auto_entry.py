"""Telling at the end of a conversation whether it did any work.

That takes both a change that git can see and a call that could have made it, since people and other conversations
change the same files.
"""

from __future__ import annotations

import os
import time

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import files, paths
from ctxsieve.core.hashing import fingerprint

_ACTED = ".acted"


def begin(plan: BlueprintPaths, conversation: str) -> None:
    """Note how things stand, unless the conversation is only going on after a compaction or a crash."""
    from ctxsieve.blueprint.ledger.changes import NoRepositoryError, WorkingTree

    start = _start_file(plan, conversation)
    _forget_old(os.path.dirname(start), plan.settings.store_keep_days)
    try:
        if not os.path.exists(start + _ACTED):
            WorkingTree(plan).moment().save(start)
    except NoRepositoryError:
        pass  # without git there is no telling work from talk


def note_action(plan: BlueprintPaths, conversation: str) -> None:
    if os.path.exists(start := _start_file(plan, conversation)):
        files.open_private(start + _ACTED, "ab").close()


def end(plan: BlueprintPaths, conversation: str) -> None:
    start = _start_file(plan, conversation)
    if os.path.exists(start + _ACTED):
        from ctxsieve.blueprint.ledger.append import append_progress
        from ctxsieve.blueprint.ledger.changes import TreeSnapshot

        if moment := TreeSnapshot.load(start):
            append_progress(plan, moment)
    files.remove(start + _ACTED)
    files.remove(start)


def _start_file(plan: BlueprintPaths, conversation: str) -> str:
    return os.path.join(paths.project_folder(plan.root), "blueprint", "conversations", f"{fingerprint(conversation):x}")


def _forget_old(folder: str, days: int) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            if os.path.getmtime(path := os.path.join(folder, name)) < time.time() - days * 86400:
                os.remove(path)
        except FileNotFoundError:
            pass  # its conversation has just ended
