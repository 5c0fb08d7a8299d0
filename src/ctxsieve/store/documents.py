"""Text that is stored on purpose, under a key: storing it again replaces it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager

from ctxsieve.core import database, files, locks
from ctxsieve.core.hashing import fingerprint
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
    query = "SELECT * FROM entries WHERE key = ? AND NOT expired AND created >= ? ORDER BY id DESC"
    row = next(iter(store.rows(query, fingerprint(key), retention.cutoff(store.settings))), None)
    return (
        StoredText(store.layout, row)
        if row and files.size_of(store.layout.output(row["name"])) == row["size"]
        else None
    )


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
