"""Where a project's planning docs are."""

from __future__ import annotations

import os

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import Settings


class Plan:
    def __init__(self, root: str, chosen: Settings) -> None:
        self.root, self.settings = os.path.realpath(root), chosen
        self.docs = os.path.normpath(os.path.join(self.root, chosen.project_docs_dir))

    @classmethod
    def at(cls, root: str) -> Plan:
        """With exactly this root, and its own settings file if it has one."""
        if not os.path.isdir(root):
            raise CtxError(f"the project root {root} is not a folder")
        file = os.path.join(root, settings.PROJECT_FILE)
        return cls(root, settings.load_file(file if os.path.isfile(file) else None))

    @classmethod
    def around(cls, folder: str) -> Plan:
        return cls.at(settings.configured_folder(folder) or folder)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.docs, name))

    def own(self, name: str) -> str:
        """The path of a file that the settings name. They may come with a clone, so they cannot point elsewhere."""
        path = self.path(name)
        real = os.path.normcase(os.path.realpath(path))
        inside = real.removeprefix(os.path.join(os.path.normcase(self.root), ""))
        if inside == real or ".git" in inside.lower().split(os.sep):
            raise CtxError(
                f"{path} leads outside the files of the project {self.root}. "
                f"Correct the link, or [project] in {settings.PROJECT_FILE}."
            )
        return path

    @property
    def ledger(self) -> str:
        return self.own(self.settings.project_ledger_file)

    @property
    def phase_file(self) -> str:
        return self.own(self.settings.project_phase_file)

    @property
    def names(self) -> list[str]:
        """The blueprint files, of which the phase file is always one."""
        return list(dict.fromkeys([*self.settings.blueprint_files_files, self.settings.project_phase_file]))
