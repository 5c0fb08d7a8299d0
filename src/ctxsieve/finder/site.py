"""A project as the finder needs it: where its files and its index are, and what may not be read there."""

from __future__ import annotations

import os
from collections.abc import Callable

from ctxsieve.core import database, files, paths
from ctxsieve.core.settings import Settings
from ctxsieve.finder.index import NAME, stamp_at


class Site:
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
        from ctxsieve.policy.read_rules import ReadRules

        return ReadRules(self._rule_files, self.root).checker()
