"""The files in one project's data folder."""

import os


class Layout:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.database = os.path.join(folder, "store.db")
        # Its own file: it can be rebuilt, and a long indexing run must not hold up a hook.
        self.index = os.path.join(folder, "index.db")
        self.lock = os.path.join(folder, "documents.lock")
        self.repair_lock = os.path.join(folder, "repair.lock")
        self.outputs = os.path.join(folder, "outputs")
        self.incoming = os.path.join(folder, "incoming")  # outputs that are not yet whole
        self.backlog = os.path.join(folder, "backlog")  # events that came while the database was locked
        self.gap = os.path.join(folder, "gap")  # exists if the record of what agents were shown has a gap

    def output(self, name: str) -> str:
        return os.path.join(self.outputs, name)

    def output_files(self) -> list[os.DirEntry[str]]:
        return list_folder(self.outputs)


def list_folder(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
