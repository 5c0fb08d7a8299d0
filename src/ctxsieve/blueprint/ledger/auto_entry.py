"""Writing a ledger entry at the end of a conversation that did some work.

That takes both a change that git can see and a tool call that could have made it, since people and other
conversations change the same files.
"""

import os
import time

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import files, paths
from ctxsieve.core.hashing import fingerprint

_ACTED = ".acted"


def begin(blueprint: BlueprintPaths, conversation: str) -> None:
    """Save a snapshot of the working tree, unless the conversation is resuming after a compaction or a crash."""
    from ctxsieve.blueprint.ledger.changes import NoRepositoryError, WorkingTree

    start = _start_file(blueprint, conversation)
    _forget_old(os.path.dirname(start), blueprint.settings.store_keep_days)
    try:
        if not os.path.exists(start + _ACTED):
            WorkingTree(blueprint).snapshot().save(start)
    except NoRepositoryError:
        pass  # without git, changes cannot be detected


def note_action(blueprint: BlueprintPaths, conversation: str) -> None:
    if os.path.exists(start := _start_file(blueprint, conversation)):
        files.open_private(start + _ACTED, "ab").close()


def end(blueprint: BlueprintPaths, conversation: str) -> None:
    start = _start_file(blueprint, conversation)
    if os.path.exists(start + _ACTED):
        from ctxsieve.blueprint.ledger.append import append_progress
        from ctxsieve.blueprint.ledger.changes import TreeSnapshot

        if snapshot := TreeSnapshot.load(start):
            append_progress(blueprint, snapshot)
    files.remove(start + _ACTED)
    files.remove(start)


def _start_file(blueprint: BlueprintPaths, conversation: str) -> str:
    folder = os.path.join(paths.project_folder(blueprint.root), "blueprint", "conversations")
    return os.path.join(folder, f"{fingerprint(conversation):x}")


def _forget_old(folder: str, days: int) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        files.try_remove(os.path.join(folder, name), older_than=time.time() - days * 86400)
