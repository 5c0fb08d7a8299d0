"""One project's store: a table of entries, a file for each, and their handles."""

from __future__ import annotations

import os
import sqlite3
import time

from ctxsieve.core import database, decoding, faults, files, paths
from ctxsieve.core.errors import CtxError, ExpiredHandleError, StoreError, UnknownHandleError
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.settings import Settings
from ctxsieve.core.units import shorten
from ctxsieve.store import retention
from ctxsieve.store.blob import Blob
from ctxsieve.store.layout import Layout
from ctxsieve.store.schema import MIGRATIONS
from ctxsieve.store.spool import Spool

HANDLE_PREFIX = "ctx:"
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_NAME_LENGTH = 7


class Entry(Blob):
    """A stored output."""

    def __init__(self, layout: Layout, row: sqlite3.Row) -> None:
        super().__init__(layout.output(row["name"]), row["size"], row["lines"], row["encoding"])
        self.layout = layout
        self.id: int = row["id"]
        self.handle: str = HANDLE_PREFIX + row["name"]
        self.label: str = row["label"]
        self.origin: str | None = row["origin"]
        self.created: float = row["created"]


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
        if self._db is None:
            try:
                return self._connect()
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error):
                    raise
                return self._recover()
        return self._db

    def spool(self) -> Spool:
        """Start a new output. Finish with `commit`, or with the spool's `discard`."""
        name = "".join(_ALPHABET[byte % 32] for byte in os.urandom(_NAME_LENGTH))
        return Spool(self.layout.output(name), retention.output_quota(self.settings))

    @staticmethod
    def handle_of(spool: Spool) -> str:
        """The handle that `spool` will have once it is committed."""
        return HANDLE_PREFIX + os.path.basename(spool.file)

    def commit(self, spool: Spool, label: str, origin: str | None = None) -> None:
        """Make a closed spool an entry, and make room for it."""
        label = shorten(redact_text(label), 200)
        with database.Transaction(self.db):
            self._insert(spool, spool.disk, label, origin and redact_text(origin), time.time())
            retention.tidy(self.db, self.layout, self.settings)

    def get(self, handle: str) -> Entry:
        """The entry for `handle`, from this project or, since agents change folders, from any other."""
        name = handle.strip().lower().removeprefix(HANDLE_PREFIX)
        if not (name.isascii() and name.isalnum()):
            raise CtxError(f"{shorten(handle, 40)!r} is not a handle; one looks like ctx:4f7k2qa")
        row = self._row(name) if self.exists else None
        if row is None:
            for folder in paths.project_folders():
                if folder != self.layout.folder and os.path.exists(Layout(folder).output(name)):
                    with Store(folder, self.settings, self.wait) as other:
                        if other.exists and other._row(name):
                            return other.get(name)
            raise UnknownHandleError(f"unknown handle ctx:{name}: nothing was stored under it; check its spelling")
        if row["expired"] or row["created"] < retention.cutoff(self.settings):
            raise ExpiredHandleError(
                f"ctx:{name} has expired (outputs are kept for {self.settings.store_keep_days} days, within "
                f"{self.settings.store_quota_mb} MB); run the command again"
            )
        entry = Entry(self.layout, row)
        if files.size_of(entry.file) != entry.size:
            raise StoreError(f"the stored copy of ctx:{name} is missing or damaged; run the command again")
        return entry

    def entries(self) -> list[Entry]:
        """The live entries, newest first."""
        if not self.exists:
            return []
        query = "SELECT * FROM entries WHERE NOT expired AND created >= ? ORDER BY id DESC"
        return [Entry(self.layout, row) for row in self.db.execute(query, (retention.cutoff(self.settings),))]

    def _row(self, name: str) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.db.execute("SELECT * FROM entries WHERE name = ?", (name,)).fetchone()
        return row

    def _insert(self, blob: Blob, disk: int, label: str, origin: str | None, created: float) -> None:
        self.db.execute(
            "INSERT OR REPLACE INTO entries (name, label, origin, created, size, disk, lines, encoding) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (os.path.basename(blob.file), label, origin, created, blob.size, disk, blob.lines, blob.encoding),
        )

    def _connect(self) -> sqlite3.Connection:
        try:
            self._db = database.connect(self.layout.database, MIGRATIONS, self.wait)
        except OSError as error:
            raise StoreError(f"cannot write to {self.layout.folder}: {error.strerror}") from error
        self._db.row_factory = sqlite3.Row
        return self._db

    def _recover(self) -> sqlite3.Connection:
        """Start a new database in place of a damaged one, and take in the outputs, whose files are whole."""
        aside = database.set_aside(self.layout.database)
        retention.drop_index(self.layout)
        with database.Transaction(self._connect()):
            for file in self.layout.output_files():
                if "." not in file.name:
                    blob, last = Blob(file.path, file.stat().st_size), b"\n"
                    for last in blob.blocks():
                        blob.lines += last.count(b"\n")
                        blob.encoding = blob.encoding or decoding.legacy_encoding(last)
                    blob.lines += not last.endswith(b"\n")
                    self._insert(blob, blob.size, "recovered output", None, file.stat().st_mtime)
        notice = f"ctx's store was damaged and has been rebuilt; handles still work. The old file is {aside}"
        self.notices.append(notice)
        faults.record("store", notice)
        return self.db
