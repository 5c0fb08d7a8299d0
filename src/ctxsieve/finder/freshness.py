"""When the index is due for a refresh. Empty files in the data folder carry the times, so no database is opened."""

from __future__ import annotations

import os
import time

from ctxsieve.core import files, git
from ctxsieve.finder.site import Site
from ctxsieve.store.layout import Layout

LOCK = "code.lock"
_BEGUN, _ASKED = "code.begun", "code.asked"


def note_begun(site: Site) -> None:
    files.remove(os.path.join(site.folder, _ASKED))
    files.open_private(os.path.join(site.folder, _BEGUN), "wb").close()


def ask(site: Site) -> bool:
    """Note that a refresh is wanted. False if that was noted a moment ago, so that one is on its way."""
    path = os.path.join(site.folder, _ASKED)
    if 0 <= time.time() - files.modified(path) < 60:
        return False
    files.open_private(path, "wb").close()
    return True


def is_due(site: Site, seconds: float) -> bool:
    """Has git moved since the last refresh began, or is that longer ago than `seconds`?"""
    begun, folder = files.modified(os.path.join(site.folder, _BEGUN)), git.git_folder(site.root)
    moved = max(files.modified(os.path.join(folder, name)) for name in ("HEAD", "logs/HEAD"))
    return begun < moved <= time.time() or not 0 <= time.time() - begun < seconds


def idle_seconds(site: Site) -> float:
    """Since a hook or a tool last wrote to the project's store."""
    database = Layout(site.folder).database
    return time.time() - max(files.modified(database), files.modified(f"{database}-wal"))
