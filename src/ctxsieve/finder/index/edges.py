"""Keeping the import graph in step with the files, resolving again only what a change can affect."""

import json
import sqlite3
from collections.abc import Set
from fnmatch import fnmatchcase
from functools import cache

from ctxsieve.finder.index import extract, file_roles
from ctxsieve.finder.index.stemming import folded
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolvers import CONFIG_FILES, ImportGraph

_MAX_CHANGES = 100  # with more changes than this, everything is resolved again
_EVERYTHING = "*"


def record_changes(db: sqlite3.Connection, paths: list[str]) -> None:
    """Store what `update` has to do, so that it survives a crash. Call this before the files' old rows are deleted."""
    names = (path.rpartition("/")[2] for path in paths)
    if len(paths) > _MAX_CHANGES or any(fnmatchcase(name, pattern) for name in names for pattern in CONFIG_FILES):
        db.execute("INSERT OR IGNORE INTO unlinked (path) VALUES (?)", (_EVERYTHING,))
        return
    for path in paths:
        row = (path, _signature(db, path))
        db.execute("INSERT OR IGNORE INTO unlinked VALUES (?, ?, (SELECT id FROM files WHERE path = ?1))", row)


def _signature(db: sqlite3.Connection, path: str) -> str:
    """What other files' edges can depend on: the names that it defines, then what it imports."""
    query = "SELECT name FROM symbols JOIN files ON id = file WHERE path = ? AND parent = '' ORDER BY name"
    names = " ".join(row[0] for row in db.execute(query, (path,)))
    row = db.execute("SELECT package || imports FROM links JOIN files USING (id) WHERE path = ?", (path,)).fetchone()
    return f"{names}\n{row[0]}" if row else ""


def update(db: sqlite3.Connection, root: str) -> None:
    if not (pending := db.execute("SELECT path, shape, id FROM unlinked").fetchall()):
        return
    ids = dict(map(tuple, db.execute("SELECT path, id FROM files WHERE length >= 0")))
    linked = {row[0] for row in db.execute("SELECT id FROM links")}
    if any(path == _EVERYTHING for path, _, _ in pending):
        db.execute("DELETE FROM edges")
        affected = linked
    else:
        affected = {file_id for row in pending for file_id in _affected(db, ids, *row)}
        db.executemany("DELETE FROM edges WHERE importer = ?", zip(affected))
    graph = ImportGraph(_IndexedTree(db, root, ids))
    for path, file_id in ids.items():
        if file_id in affected and file_id in linked:
            edges = [(file_id, ids[other], kind) for other, kind in graph.edges(path).items() if other in ids]
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)
    db.execute("DELETE FROM unlinked")


def _affected(db: sqlite3.Connection, ids: dict[str, int], path: str, old: str, old_id: int | None) -> set[int]:
    """The files whose edges may differ after a change to `path`, which had the signature `old`."""
    found = {file_id for file_id in (old_id, ids.get(path)) if file_id is not None}
    if (new := _signature(db, path)) == old and (old_id is not None) == (path in ids):
        return found
    query = "SELECT importer FROM edges WHERE imported = ?"
    found |= {row[0] for row in db.execute(query, (old_id,))}
    for name in filter(str.isidentifier, {*new.partition("\n")[0].split()} ^ {*old.partition("\n")[0].split()}):
        found |= {row[0] for row in db.execute("SELECT rowid FROM uses WHERE uses MATCH ?", (f'"{name}"',))}
    if old_id is None:  # imports that led nowhere may now lead here
        *folders, name = path.split("/")
        stem = name.partition(".")[0]
        word = folders[-1] if folders and stem in file_roles.REEXPORTING_STEMS else stem
        word = word.lower() if word.isascii() else "\\u"  # JSON escapes other letters, in either Unicode form
        found |= {row[0] for row in db.execute("SELECT id FROM links WHERE instr(lower(imports), ?)", (word,))}
    return found


class _IndexedTree:
    """The `SourceTree` that the resolvers read, answered from the index."""

    def __init__(self, db: sqlite3.Connection, root: str, ids: dict[str, int]) -> None:
        self._db = db
        self._root = root
        self._ids = ids
        self.paths: Set[str] = ids.keys()
        self.imports = cache(self._imports)
        self.package = cache(lambda path: self._column("package", path))

    def text(self, path: str) -> str:
        return extract.read_text(self._root, path, extract.MAX_BYTES) or ""

    def references(self, path: str) -> set[str]:
        return set(self._column("used", path).split())

    def _imports(self, path: str) -> list[Import]:
        return [Import(*fields) for fields in json.loads(self._column("imports", path) or "[]")]

    def definers(self, name: str) -> list[str]:
        query = (
            "SELECT DISTINCT path FROM symbols JOIN files ON id = file WHERE folded = ? AND name = ? AND parent = ''"
        )
        return sorted(row[0] for row in self._db.execute(query, (folded(name), name)))

    def _column(self, column: str, path: str) -> str:
        row = self._db.execute(f"SELECT {column} FROM links WHERE id = ?", (self._ids.get(path),)).fetchone()
        return row[0] if row else ""
