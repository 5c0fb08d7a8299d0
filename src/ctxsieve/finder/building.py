"""Bringing the code index up to date with the files."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice

from ctxsieve.core import database, locks
from ctxsieve.finder import document, freshness, linking, listing, roles
from ctxsieve.finder.document import Document
from ctxsieve.finder.index import ROLES, Index
from ctxsieve.finder.site import Site
from ctxsieve.finder.terms import folded, terms

Progress = Callable[[int, int], None]
_BATCH = 2000  # files in a transaction, so that a run that is cut short is not lost
_WORTH_WORKERS = 150
_MAX_WORKERS = 8


def refresh(site: Site, progress: Progress | None = None, wait: float = 3600) -> None:
    """Raises sqlite3.OperationalError if another process is at it for longer than `wait` seconds."""
    with locks.lock(os.path.join(site.folder, freshness.LOCK), wait):
        try:
            _refresh(site, progress)
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            site.drop_index()
            _refresh(site, progress)


def _refresh(site: Site, progress: Progress | None) -> None:
    freshness.note_begun(site)
    rules = site.rules_stamp()
    present = listing.stamps(site.root, site.denial())
    with closing(Index(site.folder, 60)) as index:
        db = index.db
        known = {path: (number, stamp) for number, path, stamp in db.execute("SELECT id, path, stamp FROM files")}
        changed = [path for path, stamp in present.items() if path not in known or known[path][1] != stamp]
        changed.sort(key=lambda path: (roles.role_of(path), path))
        gone = [path for path in known if path not in present]
        if changed or gone:
            with database.Transaction(db):
                linking.note_changes(db, changed, gone, known)
                for path in gone:
                    _remove(db, known[path][0])
        documents = zip(changed, _read_all(site.root, changed), strict=True)
        for start in range(0, len(changed), _BATCH):
            with database.Transaction(db):
                for done, (path, read) in enumerate(islice(documents, _BATCH), start + 1):
                    _put(db, known[path][0] if path in known else None, path, present[path], read)
                    if progress:
                        progress(done, len(changed))
        recent = listing.recent(site.root)
        with database.Transaction(db):
            linking.link(db, site.root)
            db.execute("DELETE FROM recent")
            db.executemany("INSERT INTO recent (path, commits_ago, terms) VALUES (?, ?, ?)", recent)
            count, mean = db.execute("SELECT count(*), avg(nullif(length, 0)) FROM files WHERE length >= 0").fetchone()
            facts = {"files": count, "mean length": mean or 1, "rules": rules}
            db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())


def _read_all(root: str, paths: list[str]) -> Iterator[Document]:
    read, workers = partial(document.read, root), min(os.cpu_count() or 1, _MAX_WORKERS)
    try:
        # Forking is not safe in the server, which has threads. Workers make few cycles, so they collect seldom.
        context, is_worth = multiprocessing.get_context("spawn"), len(paths) >= _WORTH_WORKERS and workers > 1
        pool = ProcessPoolExecutor(workers, context, gc.set_threshold, (200_000,)) if is_worth else None
    except OSError:  # a sandbox may have no semaphores
        pool = None
    if pool is None:
        yield from map(read, paths)
        return
    try:
        # Else a worker would start with the project's own modules ahead of the standard library's.
        is_added = not sys.flags.safe_path and os.environ.setdefault("PYTHONSAFEPATH", "1")
        documents = pool.map(read, paths, chunksize=20)
        if is_added:
            del os.environ["PYTHONSAFEPATH"]
        yield from documents
    finally:
        pool.shutdown(cancel_futures=True)


def _put(db: sqlite3.Connection, number: int | None, path: str, stamp: str, read: Document) -> None:
    if number is not None:
        _remove(db, number)
    name, role = path.rpartition("/")[2].lower(), roles.role_of(path)
    only_declares = bool(read.used) and not any(symbol.kind in ("function", "method") for symbol in read.symbols)
    row = (number, path, name.rpartition(".")[0] or name, role, stamp, read.length, read.lines, only_declares)
    number = db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
    if read.length < 0:
        return
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", (number, read.names, read.chunks, read.postings))
    words = _words(number, role, path, read.names, read.postings)
    db.execute("INSERT INTO words (rowid, path, names, body) VALUES (?, ?, ?, ?)", words)
    if read.used:
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", (number, read.package, read.imports, read.used))
        db.execute("INSERT INTO uses (rowid, used) VALUES (?, ?)", (number, read.used))
        symbols = [(folded(symbol.name), number, *symbol) for symbol in read.symbols]
        db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", symbols)


def _words(number: int, role: int, path: str, names: str, postings: str) -> tuple[object, ...]:
    return number * ROLES + role, " ".join(terms(path)), names, document.body(postings)


def _remove(db: sqlite3.Connection, number: int) -> None:
    query = "SELECT id, role, path, names, postings FROM files JOIN texts USING (id) WHERE id = ?"
    for row in db.execute(query, (number,)).fetchall():
        db.execute("INSERT INTO words (words, rowid, path, names, body) VALUES ('delete', ?, ?, ?, ?)", _words(*row))
    db.execute("INSERT INTO uses (uses, rowid, used) SELECT 'delete', id, used FROM links WHERE id = ?", (number,))
    for table, column in (("files", "id"), ("texts", "id"), ("links", "id"), ("symbols", "file")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))
