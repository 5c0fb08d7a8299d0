"""One project's store: its folder and its database. Every hook loads this, so it loads little."""

from __future__ import annotations

import os
import sqlite3

from ctxsieve.core import database, files, hook_deadline, paths
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.core.settings import Settings
from ctxsieve.store.layout import Layout
from ctxsieve.store.schema import MIGRATIONS

_REPAIR_SECONDS = 20
_left_open: list[sqlite3.Connection] = []


class Store:
    """Use it in a `with` block, which turns SQLite's errors into StoreError. Nothing is opened until needed."""

    def __init__(self, folder: str, settings: Settings, wait: float = 5.0) -> None:
        self.layout = Layout(folder)
        self.settings = settings
        self.wait = wait
        self.notices: list[str] = []  # for the user, once
        self._db: sqlite3.Connection | None = None

    @classmethod
    def of_project(cls, folder: str, settings: Settings, wait: float = 5.0) -> Store:
        """The store of the project that `folder` is in."""
        return cls(paths.project_folder(paths.project_root(folder)), settings, wait)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if isinstance(error, FileNotFoundError) and os.path.dirname(str(error.filename)) == self.layout.outputs:
            raise CtxError("that text has just expired or been purged; run the command again") from error
        if isinstance(error, sqlite3.Error):
            if database.is_damage(error):
                self.set_aside_if_damaged()
            raise StoreError(self.explain(error)) from error

    def close(self) -> None:
        if self._db:
            with database.SharedLock(self.layout.folder):
                self._db.close()
            self._db = None

    def leave_open(self) -> None:
        """For a process that is about to exit. Closing syncs the disk four times, so it waits until the WAL is big."""
        if self._db and files.size_of(f"{self.layout.database}-wal") < database.WAL_BYTES:
            _left_open.append(self._db)
            self._db = None

    @property
    def exists(self) -> bool:
        return os.path.exists(self.layout.database) or os.path.exists(self.layout.outputs)

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            try:
                self._db = self._connect()
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error):
                    raise
                self.set_aside_if_damaged()
                self._db = self._connect()
            self._db.row_factory = sqlite3.Row
        return self._db

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """The rows of a query. A store that does not exist is not created, and a damaged one is rebuilt first."""
        try:
            return self.db.execute(query, values).fetchall() if self.exists else []
        except sqlite3.DatabaseError as error:
            if not (database.is_damage(error) and self._db) or self._db.in_transaction:
                raise
        self.set_aside_if_damaged()
        return self.db.execute(query, values).fetchall()

    def try_rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Like `rows`, for optional data: an error gives no rows, and the next use of the store reports it."""
        try:
            return self.rows(query, *values)
        except (sqlite3.OperationalError, StoreError):
            return []

    def try_write(self, where: str, statement: str, *values: object) -> int | None:
        """A write whose failure must not fail the caller. Returns how many rows changed, or None after an error."""
        if self._db and self._db.in_transaction:
            return self._db.execute(statement, values).rowcount
        try:
            with database.Transaction(self.db) as db:
                return db.execute(statement, values).rowcount
        except (sqlite3.OperationalError, StoreError) as error:
            self.log_error(where, error)
            return None

    def log_error(self, where: str, error: Exception) -> None:
        from ctxsieve.core import error_log

        error_log.record(where, self.explain(error) if hasattr(error, "sqlite_errorcode") else error)

    def note_gap(self) -> None:
        """Record that events were missed, so that nothing shown so far is assumed to be in a context window."""
        try:
            files.open_private(self.layout.gap, "ab").close()
        except OSError:
            pass  # What failed before this has been reported.

    def explain(self, error: Exception) -> str:
        cause = str(error)
        if database.is_busy(error):
            cause = "another process keeps it locked"
        elif database.is_damage(error):
            cause = "it was damaged, and is rebuilt at its next use"
        elif database.is_unwritable(error):
            cause = files.why_unwritable(self.layout.folder) or cause
        return f"the store in {self.layout.folder} failed: {cause}"

    def set_aside_if_damaged(self) -> None:
        """The next use then makes a new database from what is left."""
        from ctxsieve.store import recovery

        self.close()
        hook_deadline.extend(_REPAIR_SECONDS)
        recovery.set_aside_if_damaged(self.layout)

    def _connect(self) -> sqlite3.Connection:
        path = self.layout.database
        try:
            with database.SharedLock(self.layout.folder):
                return database.connect(path, MIGRATIONS, self.wait, self._fill)
        except OSError as error:
            raise StoreError(f"cannot write to {self.layout.folder}: {error.strerror}") from error
        except sqlite3.OperationalError as error:
            if database.is_busy(error):
                self.wait = 0
            elif database.is_unwritable(error):  # what it holds must still be readable
                if database.check_format(db := database.connect_to_read(path), path, MIGRATIONS):
                    return db
                db.close()
            raise

    def _fill(self, db: sqlite3.Connection) -> None:
        if any(name == "outputs" or database.DAMAGED in name for name in os.listdir(self.layout.folder)):
            from ctxsieve.store import recovery

            hook_deadline.extend(_REPAIR_SECONDS)
            self.notices.append(recovery.refill(db, self.layout))
            self.note_gap()
