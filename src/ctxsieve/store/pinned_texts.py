"""Storing many texts at once, pinned: all of them, or none."""

import os
import sqlite3
import time

from ctxsieve.core.errors import StoreError
from ctxsieve.core.redaction import redact_text
from ctxsieve.store import entries, pins, retention
from ctxsieve.store.project_store import Store
from ctxsieve.store.schema import INSERT_ENTRY
from ctxsieve.store.spool import Spool


class PinnedTexts:
    """`add` writes each text's file and gives its handle, which holds once `commit` has run. Else call `discard`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._room = retention.pinned_quota(store.settings) - pins.disk_used(store.db)
        self._added: list[tuple[Spool, str, str | None, str | None]] = []

    def add(self, text: str, label: str, origin: str | None, stamp: str | None) -> str:
        """`stamp` is that of the file `origin` at the time when `text` was true of it."""
        spool = entries.new_spool(self._store, pins.NAME_START)
        self._added.append((spool, label, origin, stamp))
        spool.write(text.encode(errors="replace"))
        spool.close()
        self._room -= spool.disk
        if self._room < 0:
            raise StoreError("retired history has used up its share of store.quota_mb; raise that, or run `ctx purge`")
        name = os.path.basename(spool.file)
        spool.move_to(self._store.layout.output(name))
        spool.release()
        return entries.HANDLE_PREFIX + name

    def commit(self, db: sqlite3.Connection, session: str, transcript: str) -> None:
        """Call this in a transaction."""
        names = []
        for spool, label, origin, stamp in self._added:
            if not os.path.exists(spool.file):
                raise StoreError("the store was purged meanwhile")
            names.append(os.path.basename(spool.file))
            row = (names[-1], entries.safe_label(label), origin and redact_text(origin), time.time())
            added = db.execute(INSERT_ENTRY, (*row, spool.size, spool.disk, spool.lines, spool.encoding, None))
            db.execute("UPDATE entries SET stamp = ? WHERE id = ?", (stamp, added.lastrowid))
        pins.add(db, names, session, transcript)
        retention.tidy(db, self._store.layout, self._store.settings)

    def discard(self) -> None:
        for spool, *_ in self._added:
            spool.discard()
