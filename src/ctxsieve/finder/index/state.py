"""When the index is due for a refresh. Empty files in the data folder carry the times, so no database is opened."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from ctxsieve.core import database, files, git, paths
from ctxsieve.core.settings import Settings
from ctxsieve.finder.index.database import NAME, stamp_at
from ctxsieve.store.layout import Layout


class IndexLocation:
    def __init__(self, folder: str, rule_files: list[tuple[str, str]], settings: Settings) -> None:
        self.root = paths.project_root(folder)
        self.folder = paths.project_folder(self.root)
        ledger = os.path.join(settings.project_docs_dir, settings.project_ledger_file)
        self.ledger = os.path.normpath(ledger).replace(os.sep, "/")
        self._rule_files = rule_files

    @property
    def has_index(self) -> bool:
        return os.path.exists(os.path.join(self.folder, NAME))

    def drop_index(self) -> None:
        for suffix in database.SUFFIXES:
            files.remove(os.path.join(self.folder, NAME + suffix))

    def rules_stamp(self) -> str:
        return " ".join(stamp_at(file) for file, _ in self._rule_files)

    def denial(self) -> Callable[[str], object]:
        from ctxsieve.permissions.read_rules import ReadRules

        return ReadRules(self._rule_files, self.root).checker()


LOCK = "code.lock"
_BEGUN, _ASKED = "code.begun", "code.asked"


def note_begun(site: IndexLocation) -> None:
    files.remove(os.path.join(site.folder, _ASKED))
    files.open_private(os.path.join(site.folder, _BEGUN), "wb").close()


def ask(site: IndexLocation) -> bool:
    """Note that a refresh is wanted. False if that was noted a moment ago, so that one is on its way."""
    path = os.path.join(site.folder, _ASKED)
    if 0 <= time.time() - files.modified(path) < 60:
        return False
    files.open_private(path, "wb").close()
    return True


def is_due(site: IndexLocation, seconds: float) -> bool:
    """Has git moved since the last refresh began, or is that longer ago than `seconds`?"""
    begun, folder = files.modified(os.path.join(site.folder, _BEGUN)), git.git_folder(site.root)
    moved = max(files.modified(os.path.join(folder, name)) for name in ("HEAD", "logs/HEAD"))
    return begun < moved <= time.time() or not 0 <= time.time() - begun < seconds


def idle_seconds(site: IndexLocation) -> float:
    """Since a hook or a tool last wrote to the project's store."""
    database = Layout(site.folder).database
    return time.time() - max(files.modified(database), files.modified(f"{database}-wal"))
