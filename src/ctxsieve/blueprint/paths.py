"""Where a project's planning docs are."""

from __future__ import annotations

import os

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import Settings
from ctxsieve.core.text import caseless


class BlueprintPaths:
    def __init__(self, root: str, project_settings: Settings) -> None:
        self.root = os.path.realpath(root)
        self.settings = project_settings
        self.docs = _path_on_disk(self.root, project_settings.project_docs_dir)

    @classmethod
    def at(cls, root: str) -> BlueprintPaths:
        """Use exactly this root, and its own settings file if it has one."""
        if not os.path.isdir(root):
            raise CtxError(f"the project root {root} is not a folder")
        file = os.path.join(root, settings.PROJECT_FILE)
        return cls(root, settings.load_file(file if os.path.isfile(file) else None))

    @classmethod
    def around(cls, folder: str) -> BlueprintPaths:
        """Use the nearest root at or above `folder` that has a settings file, or else `folder`."""
        return cls.at(settings.configured_folder(folder) or folder)

    def path(self, name: str) -> str:
        return _path_on_disk(self.docs, name)

    def doc_path(self, name: str) -> str:
        """The path of a doc, whose name may be relative to the docs folder (PRD.md) or to the root (Docs/PRD.md)."""
        if os.path.exists(path := self.path(name)):
            return path
        from_root = _path_on_disk(self.root, name)
        return from_root if from_root.startswith(os.path.join(self.docs, "")) else path

    def configured_path(self, name: str) -> str:
        """The path of a file that the settings name. It must be in the project, since a clone may bring them."""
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
        return self.configured_path(self.settings.project_ledger_file)

    @property
    def phase_file(self) -> str:
        return self.configured_path(self.settings.project_phase_file)

    @property
    def names(self) -> list[str]:
        """The blueprint files, of which the phase file is always one."""
        return list(dict.fromkeys([*self.settings.blueprint_files_files, self.settings.project_phase_file]))


def _path_on_disk(folder: str, name: str) -> str:
    """The path of `name`, in the letter case and Unicode form that it has on disk.

    The settings then name the same files on every system, and git recognises the paths.
    """
    path = os.path.normpath(os.path.join(folder, name))
    if not path.startswith(inside := os.path.join(folder, "")):
        return path
    for part in path.removeprefix(inside).split(os.sep):
        try:
            names = os.listdir(folder)
        except OSError:
            names = []
        matches = [part] if part in names else [saved for saved in names if caseless(saved) == caseless(part)]
        folder = os.path.join(folder, matches[0] if len(matches) == 1 else part)
    return folder
