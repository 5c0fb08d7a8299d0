"""Bringing the code index up to date with the files."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import islice
from typing import TypeVar

from ctxsieve.core import database, locks
from ctxsieve.core.text import composed
from ctxsieve.finder.index import edges, extract, file_roles, files, state, workers
from ctxsieve.finder.index.database import ROLES, CodeIndex, fails_its_check, is_damage
from ctxsieve.finder.index.extract import IndexedFile
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.index.stemming import folded, terms

Progress = Callable[[int, int], None]  # gets the files done and their total; 0 of 0 while waiting for another process
_T = TypeVar("_T")
_BATCH = 2000  # files in a transaction, so that an interrupted run keeps most of its work


def refresh(location: IndexLocation, progress: Progress = lambda done, total: None, wait: float = 3600) -> list[str]:
    """Update the index, and return notes on the files that were left out.

    Raises TimeoutError if another process is updating it for longer than `wait` seconds.
    """
    lock = os.path.join(location.folder, state.LOCK)
    with ExitStack() as held:
        try:
            held.enter_context(locks.lock(lock, min(wait, 1)))
        except TimeoutError:
            progress(0, 0)
            held.enter_context(locks.lock(lock, wait))
        state.mark_begun(location)
        rules = location.rules_stamp()
        present, notes = files.stamps(location.root, location.deny_check(), location.max_text_bytes)
        retry_if_damaged(location, lambda: _update(location, present, rules, progress))
        state.mark_built(location)
    return notes


def retry_if_damaged(location: IndexLocation, action: Callable[[], _T]) -> _T:
    """Run `action`. If it fails and the index is damaged, delete the index and run it again."""
    try:
        return action()
    except Exception as error:
        # SQLite has no checksums, so damage can also show as a value of the wrong type or shape.
        is_odd_value = isinstance(error, (ValueError, LookupError, TypeError, AttributeError))
        if not (is_damage(error) or (is_odd_value and fails_its_check(location.folder))):
            raise
    location.drop_index()
    return action()


def _update(location: IndexLocation, present: dict[str, str], rules: str, progress: Progress) -> None:
    with closing(CodeIndex(location.folder, 60)) as index:
        db = index.db
        known = {path: (file_id, stamp) for file_id, path, stamp in db.execute("SELECT id, path, stamp FROM files")}
        changed = [path for path, stamp in present.items() if path not in known or known[path][1] != stamp]
        changed.sort(key=lambda path: (file_roles.role_of(path), path))
        gone = [path for path in known if path not in present]
        if changed or gone:
            with database.Transaction(db):
                db.execute("DELETE FROM facts WHERE name = 'rules'")  # it counts as stale until this run ends
                edges.record_changes(db, changed + gone)
                for path in gone:
                    _remove(db, known[path][0])
        with closing(workers.read_all(location.root, changed)) as contents:
            pending = zip(changed, contents, strict=True)
            for start in range(0, len(changed), _BATCH):
                with database.Transaction(db):
                    for done, (path, content) in enumerate(islice(pending, _BATCH), start + 1):
                        _store(db, known[path][0] if path in known else None, path, present[path], content)
                        progress(done, len(changed))
        recent = files.recent(location.root)
        with database.Transaction(db):
            edges.update(db, location.root)
            db.execute("DELETE FROM recent")
            db.executemany("INSERT INTO recent (path, commits_ago, terms) VALUES (?, ?, ?)", recent)
            count, mean = db.execute("SELECT count(*), avg(nullif(length, 0)) FROM files WHERE length >= 0").fetchone()
            facts = {"files": count, "mean length": mean or 1, "rules": rules}
            db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())


def _store(db: sqlite3.Connection, file_id: int | None, path: str, stamp: str, content: IndexedFile) -> None:
    if file_id is not None:
        _remove(db, file_id)
    name = composed(path.rpartition("/")[2]).lower()
    role = file_roles.role_of(path)
    only_declares = bool(content.used) and not any(symbol.kind in ("function", "method") for symbol in content.symbols)
    stem = name.rpartition(".")[0] or name
    row = (file_id, path, stem, role, stamp, content.length, content.lines, only_declares)
    file_id = db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
    if content.length < 0:
        return
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", (file_id, content.names, content.chunks, content.postings))
    words = _words_row(file_id, role, path, content.names, content.postings)
    db.execute("INSERT INTO words (rowid, path, names, body) VALUES (?, ?, ?, ?)", words)
    if content.used:
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", (file_id, content.package, content.imports, content.used))
        db.execute("INSERT INTO uses (rowid, used) VALUES (?, ?)", (file_id, content.used))
        symbols = [(folded(symbol.name), file_id, *symbol) for symbol in content.symbols]
        db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", symbols)


def _words_row(file_id: int, role: int, path: str, names: str, postings: str) -> tuple[object, ...]:
    return file_id * ROLES + role, " ".join(terms(path)), names, extract.search_text(postings)


def _remove(db: sqlite3.Connection, file_id: int) -> None:
    query = "SELECT id, role, path, names, postings FROM files JOIN texts USING (id) WHERE id = ?"
    for row in db.execute(query, (file_id,)).fetchall():
        db.execute(
            "INSERT INTO words (words, rowid, path, names, body) VALUES ('delete', ?, ?, ?, ?)", _words_row(*row)
        )
    db.execute("INSERT INTO uses (uses, rowid, used) SELECT 'delete', id, used FROM links WHERE id = ?", (file_id,))
    for table, column in (("files", "id"), ("texts", "id"), ("links", "id"), ("symbols", "file")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (file_id,))
