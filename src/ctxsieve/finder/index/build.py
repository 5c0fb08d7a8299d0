"""Bringing the code index up to date with the files."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice

from ctxsieve.core import database, files, locks
from ctxsieve.core.errors import CtxError
from ctxsieve.finder.index import edges, extract, file_roles, state
from ctxsieve.finder.index import files as listing
from ctxsieve.finder.index.database import ROLES, CodeIndex, may_be_damage
from ctxsieve.finder.index.extract import IndexedFile
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.index.stemming import folded, terms

_WORTH_WORKERS = 150
_MAX_WORKERS = 8
_AHEAD = 1000  # files that may be read before they are taken, which bounds the memory


def read_all(root: str, paths: list[str]) -> Generator[IndexedFile, None, None]:
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    try:
        # Forking is not safe in the server, which has threads.
        context, is_worth = multiprocessing.get_context("spawn"), len(paths) >= _WORTH_WORKERS and workers > 1
        pool = ProcessPoolExecutor(workers, context, _begin) if is_worth else None
    except OSError:  # a sandbox may have no semaphores
        pool = None
    if pool is None:
        yield from map(partial(extract.read, root), paths)
        return
    try:
        ready: Iterator[IndexedFile] = iter(())
        for start in range(0, len(paths), _AHEAD):
            following = _submit(pool, root, paths[start : start + _AHEAD])
            yield from ready
            ready = following
        yield from ready
    except BrokenExecutor as error:
        raise CtxError("a process that read files for the code index was killed; is memory short?") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, root: str, paths: list[str]) -> Iterator[IndexedFile]:
    # Else a worker would start with the project's own modules ahead of the standard library's.
    is_added = not sys.flags.safe_path and os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        return pool.map(partial(extract.read, root), paths, chunksize=20)
    finally:
        if is_added:
            os.environ.pop("PYTHONSAFEPATH", None)


def _begin() -> None:
    gc.set_threshold(200_000)  # a worker makes few cycles
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The pool's workers would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


Progress = Callable[[int, int], None]  # files done, and in all; 0 of 0 while another process is at it
_BATCH = 2000  # files in a transaction, so that a run that is cut short is not lost


def refresh(site: IndexLocation, progress: Progress = lambda done, total: None, wait: float = 3600) -> list[str]:
    """Gives notes on what was left out.

    Raises sqlite3.OperationalError if another process is at it for longer than `wait` seconds.
    """
    if files.size_of(lock := os.path.join(site.folder, state.LOCK)):
        os.truncate(lock, 0)  # what is in it is damage
    with ExitStack() as held:
        try:
            held.enter_context(locks.lock(lock, min(wait, 1)))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            progress(0, 0)
            held.enter_context(locks.lock(lock, wait))
        state.note_begun(site)
        rules = site.rules_stamp()
        present, notes = listing.stamps(site.root, site.denial())
        try:
            _update(site, present, rules, progress)
        except Exception as error:
            if not may_be_damage(error):
                raise
            site.drop_index()
            _update(site, present, rules, progress)
    return notes


def _update(site: IndexLocation, present: dict[str, str], rules: str, progress: Progress) -> None:
    with closing(CodeIndex(site.folder, 60)) as index:
        db = index.db
        known = {path: (number, stamp) for number, path, stamp in db.execute("SELECT id, path, stamp FROM files")}
        changed = [path for path, stamp in present.items() if path not in known or known[path][1] != stamp]
        changed.sort(key=lambda path: (file_roles.role_of(path), path))
        gone = [path for path in known if path not in present]
        if changed or gone:
            with database.Transaction(db):
                db.execute("DELETE FROM facts WHERE name = 'rules'")  # it counts as stale until this run is through
                edges.note_changes(db, changed, gone, known)
                for path in gone:
                    _remove(db, known[path][0])
        with closing(read_all(site.root, changed)) as read_in_turn:
            documents = zip(changed, read_in_turn, strict=True)
            for start in range(0, len(changed), _BATCH):
                with database.Transaction(db):
                    for done, (path, read) in enumerate(islice(documents, _BATCH), start + 1):
                        _put(db, known[path][0] if path in known else None, path, present[path], read)
                        progress(done, len(changed))
        recent = listing.recent(site.root)
        with database.Transaction(db):
            edges.link(db, site.root)
            db.execute("DELETE FROM recent")
            db.executemany("INSERT INTO recent (path, commits_ago, terms) VALUES (?, ?, ?)", recent)
            count, mean = db.execute("SELECT count(*), avg(nullif(length, 0)) FROM files WHERE length >= 0").fetchone()
            facts = {"files": count, "mean length": mean or 1, "rules": rules}
            db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())


def _put(db: sqlite3.Connection, number: int | None, path: str, stamp: str, read: IndexedFile) -> None:
    if number is not None:
        _remove(db, number)
    name, role = path.rpartition("/")[2].lower(), file_roles.role_of(path)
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
    return number * ROLES + role, " ".join(terms(path)), names, extract.body(postings)


def _remove(db: sqlite3.Connection, number: int) -> None:
    query = "SELECT id, role, path, names, postings FROM files JOIN texts USING (id) WHERE id = ?"
    for row in db.execute(query, (number,)).fetchall():
        db.execute("INSERT INTO words (words, rowid, path, names, body) VALUES ('delete', ?, ?, ?, ?)", _words(*row))
    db.execute("INSERT INTO uses (uses, rowid, used) SELECT 'delete', id, used FROM links WHERE id = ?", (number,))
    for table, column in (("files", "id"), ("texts", "id"), ("links", "id"), ("symbols", "file")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))
