"""Stored outputs and their handles."""

import os
import sqlite3
import time
from collections.abc import Iterable

from ctxsieve.core import database, files, paths
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.core.formatting import shorten
from ctxsieve.core.redaction import redact_text
from ctxsieve.store import retention
from ctxsieve.store.blob import Blob
from ctxsieve.store.layout import Layout
from ctxsieve.store.project_store import Store
from ctxsieve.store.schema import INSERT_ENTRY
from ctxsieve.store.spool import Spool

HANDLE_PREFIX = "ctx:"
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_NAME_LENGTH = 7


class StoredText(Blob):
    def __init__(self, layout: Layout, row: sqlite3.Row) -> None:
        super().__init__(layout.output(row["name"]), row["size"], row["lines"], row["encoding"])
        self.layout = layout
        self.id: int = row["id"]
        self.handle: str = HANDLE_PREFIX + row["name"]
        self.label: str = row["label"]
        self.origin: str | None = row["origin"]
        self.created: float = row["created"]
        self.is_document = row["key"] is not None  # stored on purpose, rather than an output
        self.stamp: str | None = row["stamp"]  # the origin's time, size and inode when it was read

    @property
    def is_intact(self) -> bool:
        return files.size_of(self.file) == self.size


def new_spool(store: Store, name_start: str = "") -> Spool:
    """Start a new output. Finish with `commit`, or with the spool's `discard`."""
    name = ""
    while not name or os.path.exists(store.layout.output(name)):
        name = name_start + "".join(_ALPHABET[byte % 32] for byte in os.urandom(_NAME_LENGTH - len(name_start)))
    return Spool(os.path.join(store.layout.incoming, name), retention.output_quota(store.settings))


def commit(store: Store, spool: Spool, label: str, origin: str | None = None, key: int | None = None) -> str:
    """Make a closed spool an entry, free space for it, and return its handle."""
    name = os.path.basename(spool.file)
    row = (name, safe_label(label), origin and redact_text(origin), time.time())
    with database.Transaction(store.db) as db:
        db.execute(INSERT_ENTRY, (*row, spool.size, spool.disk, spool.lines, spool.encoding, key))
        spool.move_to(store.layout.output(name))
        retention.tidy(db, store.layout, store.settings)
    spool.release()
    return HANDLE_PREFIX + name


def put(store: Store, chunks: Iterable[bytes], label: str, origin: str | None = None, key: int | None = None) -> str:
    """Store text, and return its handle."""
    spool = new_spool(store)
    try:
        for chunk in chunks:
            spool.write(chunk)
        spool.close()
        return commit(store, spool, label, origin, key)
    except BaseException as error:
        spool.discard()
        if isinstance(error, sqlite3.OperationalError):
            raise StoreError(store.explain(error)) from error
        raise


def try_put(store: Store, text: str, label: str) -> str:
    """The handle of `text`, or '' if the store cannot take it."""
    try:
        return put(store, [text.encode(errors="replace")], label)
    except (StoreError, OSError) as error:
        store.log_error("store", error)
        return ""


def safe_label(label: str) -> str:
    return shorten(redact_text(label), 200)


def get(store: Store, handle: str) -> StoredText:
    """The entry for `handle`, from this project or, since agents change folders, from any other."""
    name = handle.strip().lower().removeprefix(HANDLE_PREFIX)
    settings = store.settings
    if not (name.isascii() and name.isalnum() and len(name) < 40):
        raise CtxError(f"{shorten(handle, 40)!r} is not a handle; one looks like ctx:4f7k2qa")
    row = _row(store, name)
    if row is None:
        for folder in paths.project_folders():
            if os.path.exists(Layout(folder).output(name)):
                with Store(folder, settings, store.wait) as other:
                    if _row(other, name):
                        store.notices += other.notices
                        return get(other, name)
        raise CtxError(f"unknown handle ctx:{name}: nothing was stored under it; check its spelling")
    if row["expired"] or (row["created"] < retention.cutoff(settings) and not row["pinned"]):
        raise CtxError(
            f"ctx:{name} has expired, or was replaced or purged (outputs are kept for "
            f"{settings.store_keep_days} days, within {settings.store_quota_mb} MB); run the command again"
        )
    entry = StoredText(store.layout, row)
    if not entry.is_intact:
        raise StoreError(f"the stored copy of ctx:{name} is missing or damaged; run the command again")
    return entry


def live(store: Store, where: str = "1") -> list[StoredText]:
    """The entries that have not expired and meet an SQL condition, newest first."""
    query = f"SELECT * FROM entries WHERE NOT expired AND created >= ? AND {where} ORDER BY id DESC"
    return [StoredText(store.layout, row) for row in store.rows(query, retention.cutoff(store.settings))]


def _row(store: Store, name: str) -> sqlite3.Row | None:
    query = "SELECT * FROM entries WHERE name = ?"
    path = store.layout.output(name)
    if not (rows := store.rows(query, name)) and files.size_of(path):  # the database has lost its latest writes
        from ctxsieve.store.recovery import adopt

        with database.Transaction(store.db) as db:
            if not store.rows(query, name):
                adopt(db, path)
        rows = store.rows(query, name)
    return rows[0] if rows else None
