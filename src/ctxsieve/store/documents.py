"""Documents, which are texts stored under a key, and the table of indexed folders that some of them come from.

Storing a document under the same key replaces it.
"""

import os
import sqlite3
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager

from ctxsieve.core import database, files, locks
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.redaction import redact_text
from ctxsieve.store import entries, retention
from ctxsieve.store.blob import UTF8_COPY_SUFFIX
from ctxsieve.store.entries import StoredText
from ctxsieve.store.project_store import Store


def lock(store: Store) -> AbstractContextManager[object]:
    """Keep other threads and processes from replacing documents meanwhile."""
    return locks.lock(store.layout.lock, 600)


def put(store: Store, chunks: Iterable[bytes], label: str, key: str, origin: str | None = None) -> StoredText:
    entry = entries.get(store, entries.put(store, chunks, label, origin, fingerprint(key)))
    for old in entries.live(store, f"key = {fingerprint(key)} AND id < {entry.id}"):
        remove(store, old)
    return entry


def find(store: Store, key: str) -> StoredText | None:
    found = entries.live(store, f"key = {fingerprint(key)}")
    return found[0] if found and found[0].is_intact else None


def relabel(store: Store, entry: StoredText, label: str) -> None:
    store.db.execute("UPDATE entries SET label = ? WHERE id = ?", (entries.safe_label(label), entry.id))


def remove(store: Store, entry: StoredText) -> None:
    retention.expire(store.db, [os.path.basename(entry.file)])
    for path in (entry.file, entry.file + UTF8_COPY_SUFFIX):
        files.try_remove(path)


def compact_index(store: Store) -> None:
    """Drop the index once it is mostly the words of removed documents."""
    live = store.db.execute("SELECT total(size) FROM entries WHERE NOT expired").fetchone()[0]
    if database.disk_use(store.layout.index) > 1_000_000 + 1.5 * live:
        retention.drop_index(store.layout)


def add_folder(store: Store, label: str, path: str, selection: str) -> int:
    """Register a folder or a single file to be kept fresh, and return its id. `selection` is JSON."""
    statement = (
        "INSERT INTO folders (label, path, selection, created) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET selection = ?3, created = ?4 RETURNING id"
    )
    return int(store.db.execute(statement, (redact_text(label), path, selection, time.time())).fetchall()[0][0])


def remove_folder(store: Store, label: str, unless_path: str = "") -> bool:
    """Remove the folder that has this label, with its documents, and say whether there was one."""
    statement = "DELETE FROM folders WHERE label = ? AND path != ? RETURNING id"
    rows = store.db.execute(statement, (redact_text(label), unless_path)).fetchall()
    for (folder,) in rows:
        for entry in in_folder(store, folder):
            remove(store, entry)
    return bool(rows)


def has_folders(store: Store) -> bool:
    return bool(store.rows("SELECT 1 FROM folders LIMIT 1"))


def live_folders(store: Store) -> list[sqlite3.Row]:
    return store.rows("SELECT * FROM folders WHERE created >= ?", retention.cutoff(store.settings))


def is_label_taken(store: Store, label: str, path: str) -> bool:
    """Does a folder other than `path` have this label?"""
    return bool(store.rows("SELECT 1 FROM folders WHERE label = ? AND path != ?", label, path))


def in_folder(store: Store, folder: int) -> list[StoredText]:
    return entries.live(store, f"folder = {folder}")


def link_to_folder(store: Store, entry: StoredText, folder: int, stamp: str) -> None:
    store.db.execute("UPDATE entries SET stamp = ?, folder = ? WHERE id = ?", (stamp, folder, entry.id))
