"""Where a project's planning docs are."""

from __future__ import annotations

import os

from ctxsieve.core import settings, text
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import Settings


class BlueprintPaths:
    def __init__(self, root: str, chosen: Settings) -> None:
        self.root, self.settings = os.path.realpath(root), chosen
        self.docs = _as_saved(self.root, chosen.project_docs_dir)

    @classmethod
    def at(cls, root: str) -> BlueprintPaths:
        """With exactly this root, and its own settings file if it has one."""
        if not os.path.isdir(root):
            raise CtxError(f"the project root {root} is not a folder")
        file = os.path.join(root, settings.PROJECT_FILE)
        return cls(root, settings.load_file(file if os.path.isfile(file) else None))

    @classmethod
    def around(cls, folder: str) -> BlueprintPaths:
        return cls.at(settings.configured_folder(folder) or folder)

    def path(self, name: str) -> str:
        return _as_saved(self.docs, name)

    def doc(self, name: str) -> str:
        """The path of a doc that is asked for: from the docs folder, or else as a listing of the root names it."""
        if os.path.exists(path := self.path(name)):
            return path
        from_root = _as_saved(self.root, name)
        return from_root if from_root.startswith(os.path.join(self.docs, "")) else path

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


def _as_saved(folder: str, name: str) -> str:
    """The path of `name`, in the letter case and Unicode form that it has on disk.

    A plan then means the same files on every system, and git knows them by the name that it is given.
    """
    path = os.path.normpath(os.path.join(folder, name))
    if not path.startswith(inside := os.path.join(folder, "")):
        return path
    for part in path.removeprefix(inside).split(os.sep):
        try:
            names = os.listdir(folder)
        except OSError:
            names = []
        alike = [part] if part in names else [each for each in names if _key(each) == _key(part)]
        folder = os.path.join(folder, alike[0] if len(alike) == 1 else part)
    return folder


def _key(name: str) -> str:
    return text.caseless(name)
