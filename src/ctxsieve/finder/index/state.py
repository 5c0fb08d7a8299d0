"""Where a project's code index is, and when it is due for a refresh.

The times are those of empty files in the data folder, so that a hook can check them without opening a database.
"""

import os
import time
from collections.abc import Callable

from ctxsieve.core import database, files, git, paths
from ctxsieve.core.settings import Settings
from ctxsieve.finder.index.database import NAME, stamp_at
from ctxsieve.store.layout import Layout

_TEXT_SHARE_OF_QUOTA = 0.3  # an index is about as big as its text, or smaller
LOCK = "code.lock"
_BEGUN = "code.begun"
_ASKED = "code.asked"
_BUILT = f"{NAME}.built"


class IndexLocation:
    def __init__(self, folder: str, rule_files: list[tuple[str, str]], settings: Settings) -> None:
        self.root = paths.project_root(folder)
        self.folder = paths.project_folder(self.root)
        ledger = os.path.join(settings.project_docs_dir, settings.project_ledger_file)
        self.ledger = os.path.normpath(ledger).replace(os.sep, "/")
        self.max_text_bytes = int(settings.store_quota_mb * 1e6 * _TEXT_SHARE_OF_QUOTA)
        self._rule_files = rule_files

    @property
    def has_index(self) -> bool:
        return os.path.exists(os.path.join(self.folder, NAME))

    @property
    def is_built(self) -> bool:
        """Has the index's first build ended?"""
        return self.has_index and os.path.exists(os.path.join(self.folder, _BUILT))

    def drop_index(self) -> None:
        files.remove(os.path.join(self.folder, _BUILT))
        for suffix in database.SUFFIXES:
            files.remove(os.path.join(self.folder, NAME + suffix))

    def rules_stamp(self) -> str:
        return " ".join(stamp_at(file) for file, _ in self._rule_files)

    def deny_check(self) -> Callable[[str], object]:
        from ctxsieve.permissions.read_rules import ReadRules

        return ReadRules(self._rule_files, self.root).checker()


def mark_begun(location: IndexLocation) -> None:
    if not location.has_index:
        files.remove(os.path.join(location.folder, _BUILT))
    files.remove(os.path.join(location.folder, _ASKED))
    files.open_private(os.path.join(location.folder, _BEGUN), "wb").close()


def mark_built(location: IndexLocation) -> None:
    """Also deletes any index in another format."""
    files.open_private(os.path.join(location.folder, _BUILT), "wb").close()
    for name in os.listdir(location.folder):
        if name.startswith("code-") and not name.startswith(NAME):
            files.try_remove(os.path.join(location.folder, name))


def request_refresh(location: IndexLocation) -> bool:
    """Record a request for a refresh. False if there was one a moment ago, in which case a refresh is on its way."""
    path = os.path.join(location.folder, _ASKED)
    if 0 <= time.time() - files.modified(path) < 60:
        return False
    files.open_private(path, "wb").close()
    return True


def is_due(location: IndexLocation, seconds: float) -> bool:
    """Has git's HEAD moved since the last refresh began, or is that longer ago than `seconds`?"""
    begun = files.modified(os.path.join(location.folder, _BEGUN))
    folder = git.git_folder(location.root)
    moved = max(files.modified(os.path.join(folder, name)) for name in ("HEAD", "logs/HEAD"))
    return begun < moved <= time.time() or not 0 <= time.time() - begun < seconds


def idle_seconds(location: IndexLocation) -> float:
    """The time since a hook or a tool last wrote to the project's store."""
    store = Layout(location.folder).database
    return time.time() - max(files.modified(store), files.modified(f"{store}-wal"))
