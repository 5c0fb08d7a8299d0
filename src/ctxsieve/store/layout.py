"""The files in one project's data folder."""

from __future__ import annotations

import os


class Layout:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.database = os.path.join(folder, "store.db")
        # Its own file: it can be rebuilt, and a long indexing run must not hold up a hook.
        self.index = os.path.join(folder, "index.db")
        self.lock = os.path.join(folder, "documents.lock")
        self._outputs = os.path.join(folder, "outputs")

    def output(self, name: str) -> str:
        return os.path.join(self._outputs, name)

    def output_files(self) -> list[os.DirEntry[str]]:
        return list(os.scandir(self._outputs)) if os.path.isdir(self._outputs) else []
