"""Keeping the import graph in step with the files, resolving again only what a change can affect."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Container, Set
from fnmatch import fnmatchcase
from functools import cache

from ctxsieve.finder.index import extract
from ctxsieve.finder.index.stemming import folded
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolving import CONFIG_FILES, Resolver

_MANY = 100  # with more changes than this, everything is resolved again
_EVERYTHING = "*"


def note_changes(db: sqlite3.Connection, changed: list[str], gone: list[str], known: Container[str]) -> None:
    """Write down what `link` has to do, before the files' old rows go. So it is done even after a crash."""
    paths = changed + gone
    if len(paths) > _MANY or any(fnmatchcase(path.rpartition("/")[2], each) for path in paths for each in CONFIG_FILES):
        db.execute("INSERT OR IGNORE INTO unlinked (path) VALUES (?)", (_EVERYTHING,))
        return
    for path in paths:
        shape = _shape(db, path) if path in known else ""
        db.execute(
            "INSERT OR IGNORE INTO unlinked VALUES (?, ?, (SELECT id FROM files WHERE path = ?1))", (path, shape)
        )


def _shape(db: sqlite3.Connection, path: str) -> str:
    """What other files' edges can depend on: the names that it defines, then what it imports."""
    query = "SELECT name FROM symbols JOIN files ON id = file WHERE path = ? AND parent = '' ORDER BY name"
    names = " ".join(row[0] for row in db.execute(query, (path,)))
    row = db.execute("SELECT package || imports FROM links JOIN files USING (id) WHERE path = ?", (path,)).fetchone()
    return f"{names}\n{row[0]}" if row else ""


def link(db: sqlite3.Connection, root: str) -> None:
    if not (pending := db.execute("SELECT path, shape, id FROM unlinked").fetchall()):
        return
    ids = dict(map(tuple, db.execute("SELECT path, id FROM files WHERE length >= 0")))
    linked = {row[0] for row in db.execute("SELECT id FROM links")}
    if any(path == _EVERYTHING for path, _, _ in pending):
        db.execute("DELETE FROM edges")
        affected = linked
    else:
        affected = {each for row in pending for each in _affected(db, ids, *row)}
        db.executemany("DELETE FROM edges WHERE importer = ?", zip(affected))
    resolver = Resolver(_Tree(db, root, ids))
    for path, number in ids.items():
        if number in affected and number in linked:
            edges = [(number, ids[other], kind) for other, kind in resolver.edges(path).items() if other in ids]
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)
    db.execute("DELETE FROM unlinked")


def _affected(db: sqlite3.Connection, ids: dict[str, int], path: str, shape: str, old_id: int | None) -> set[int]:
    found = {each for each in (old_id, ids.get(path)) if each is not None}
    if (now := _shape(db, path)) == shape and (old_id is not None) == (path in ids):
        return found
    query = "SELECT importer FROM edges WHERE imported = ?"
    found |= {row[0] for row in db.execute(query, (old_id,))}
    for name in filter(str.isidentifier, {*now.partition("\n")[0].split()} ^ {*shape.partition("\n")[0].split()}):
        found |= {row[0] for row in db.execute("SELECT rowid FROM uses WHERE uses MATCH ?", (f'"{name}"',))}
    if old_id is None:  # imports that led nowhere may now lead here
        *folders, name = path.split("/")
        stem = name.partition(".")[0]
        word = folders[-1] if folders and stem in ("__init__", "index", "mod", "lib") else stem
        word = word.lower() if word.isascii() else "\\u"  # which JSON has for such letters, in either Unicode form
        found |= {row[0] for row in db.execute("SELECT id FROM links WHERE instr(lower(imports), ?)", (word,))}
    return found


class _Tree:
    def __init__(self, db: sqlite3.Connection, root: str, ids: dict[str, int]) -> None:
        self._db, self._root, self._ids = db, root, ids
        self.paths: Set[str] = ids.keys()
        self.imports, self.package, self.definers = cache(self._imports), cache(self._package), cache(self._definers)

    def text(self, path: str) -> str:
        return extract.text_in(self._root, path, extract.MAX_BYTES) or ""

    def references(self, path: str) -> set[str]:
        return set(self._column("used", path).split())

    def _imports(self, path: str) -> list[Import]:
        return [Import(*fields) for fields in json.loads(self._column("imports", path) or "[]")]

    def _package(self, path: str) -> str:
        return self._column("package", path)

    def _definers(self, name: str) -> list[str]:
        query = (
            "SELECT DISTINCT path FROM symbols JOIN files ON id = file WHERE folded = ? AND name = ? AND parent = ''"
        )
        return sorted(row[0] for row in self._db.execute(query, (folded(name), name)))

    def _column(self, column: str, path: str) -> str:
        row = self._db.execute(f"SELECT {column} FROM links WHERE id = ?", (self._ids.get(path),)).fetchone()
        return row[0] if row else ""
