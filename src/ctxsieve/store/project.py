"""One project's store: its folder and its database. Every hook loads this, so it loads little."""

from __future__ import annotations

import os
import sqlite3

from ctxsieve.core import database, paths
from ctxsieve.core.errors import StoreError
from ctxsieve.core.settings import Settings
from ctxsieve.store.layout import Layout
from ctxsieve.store.schema import MIGRATIONS


class Store:
    """Use it in a `with` block, which turns SQLite's errors into StoreError. Nothing is opened until needed."""

    def __init__(self, folder: str, settings: Settings, wait: float = 10.0) -> None:
        self.layout, self.settings, self.wait = Layout(folder), settings, wait
        self.notices: list[str] = []  # for the user, once
        self._db: sqlite3.Connection | None = None

    @classmethod
    def of_project(cls, folder: str, settings: Settings, wait: float = 10.0) -> Store:
        """The store of the project that `folder` is in."""
        return cls(paths.project_folder(paths.project_root(folder)), settings, wait)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            if database.is_damage(error):
                self._recover()
                self.close()
            raise StoreError(f"the store in {self.layout.folder} failed: {error}") from error

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @property
    def exists(self) -> bool:
        return os.path.exists(self.layout.database)

    @property
    def db(self) -> sqlite3.Connection:
        try:
            return self._db or self._connect()
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            return self._recover()

    def _connect(self) -> sqlite3.Connection:
        try:
            self._db = database.connect(self.layout.database, MIGRATIONS, self.wait)
        except OSError as error:
            raise StoreError(f"cannot write to {self.layout.folder}: {error.strerror}") from error
        self._db.row_factory = sqlite3.Row
        return self._db

    def _recover(self) -> sqlite3.Connection:
        from ctxsieve.store.recovery import rebuild

        aside = database.set_aside(self.layout.database)
        db = self._connect()
        self.notices.append(rebuild(db, self.layout, aside))
        return db
