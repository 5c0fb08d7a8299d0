"""The code index's schema, and the queries that read it. The index is a cache: a new format gets a new file name."""

import os
import sqlite3
from collections.abc import Iterable
from math import log

from ctxsieve.core import database
from ctxsieve.core.errors import StoreError
from ctxsieve.finder.index.file_roles import SOURCE
from ctxsieve.finder.index.file_text import FileText
from ctxsieve.finder.index.stemming import folded

NAME = "code-2.db"
_SCHEMA = """
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- so that a new file never has the edges of a deleted one
        path TEXT NOT NULL UNIQUE,
        stem TEXT NOT NULL,             -- the name up to its last dot, composed and in lower case
        role INTEGER NOT NULL,
        stamp TEXT NOT NULL,
        length INTEGER NOT NULL,        -- in terms; -1 for a file that turned out to be generated or binary
        lines INTEGER NOT NULL,
        only_declares INTEGER NOT NULL  -- it is code with types, constants or re-exports, but no function
    );
    CREATE INDEX file_stems ON files (stem);
    CREATE TABLE texts (
        id INTEGER PRIMARY KEY,
        names TEXT NOT NULL,            -- the terms of its symbols
        chunks TEXT NOT NULL,           -- a line for each: the first line, last line and name of its definition
        postings TEXT NOT NULL          -- a line for each term: the term, then a character for each use in a chunk
    );
    CREATE TABLE links (id INTEGER PRIMARY KEY, package TEXT NOT NULL, imports TEXT NOT NULL, used TEXT NOT NULL);
    CREATE TABLE symbols (folded TEXT, file INTEGER, name TEXT, kind TEXT, start INTEGER, end INTEGER, parent TEXT);
    CREATE INDEX symbol_names ON symbols (folded);
    CREATE INDEX file_symbols ON symbols (file);
    CREATE TABLE edges (importer INTEGER, imported INTEGER, kind INTEGER, PRIMARY KEY (importer, imported))
        WITHOUT ROWID;
    CREATE INDEX importers ON edges (imported);
    CREATE TABLE unlinked (path TEXT PRIMARY KEY, shape TEXT, id INTEGER);
    CREATE TABLE recent (rank INTEGER PRIMARY KEY, path TEXT, commits_ago INTEGER, terms TEXT);
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
    CREATE VIRTUAL TABLE words USING fts5 (path, names, body, content = '', tokenize = 'ascii');
    CREATE VIRTUAL TABLE counts USING fts5vocab (words, 'row');
    CREATE VIRTUAL TABLE uses USING fts5 (used, content = '', detail = 'none', tokenize = "ascii tokenchars '_$'")
"""
ROLES = 5  # a row of `words` is numbered id * ROLES + role, so that ranking needs no join
_MAX_ROWS = 400
_ENVIRONMENT_ERRORS = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
)


def is_damage(error: Exception) -> bool:
    """Does the error itself say that the index is unsound?"""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF not in _ENVIRONMENT_ERRORS
    return isinstance(error, StoreError)


def fails_its_check(folder: str) -> bool:
    """This reads the whole index, so it is too slow for a hook."""
    try:
        index = CodeIndex(folder, 60)
        try:
            return bool(index.db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok")
        finally:
            index.close()
    except (sqlite3.Error, StoreError) as error:
        return is_damage(error)


def stamp_of(status: os.stat_result) -> str:
    """A value that changes whenever the file does."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamp_at(path: str) -> str:
    """'' for a file that is not there."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return ""


class File:
    def __init__(self, row: sqlite3.Row) -> None:
        self.id: int = row["id"]
        self.path: str = row["path"]
        self.name = self.path.rpartition("/")[2]
        self.stem: str = row["stem"]
        self.role: int = row["role"]
        self.stamp: str = row["stamp"]
        self.length: int = row["length"]
        self.lines: int = row["lines"]
        self.only_declares = bool(row["only_declares"])


class CodeIndex:
    def __init__(self, folder: str, wait: float) -> None:
        self.db = database.connect(os.path.join(folder, NAME), [_SCHEMA], wait)
        self.db.row_factory = sqlite3.Row
        try:
            self.facts: dict[str, str] = dict(map(tuple, self.db.execute("SELECT * FROM facts")))
            self.size = int(self.facts.get("files", 0))
            self.mean_length = float(self.facts.get("mean length", 1))
        except BaseException:
            self.close()  # or Windows would not let a damaged file be deleted
            raise
        self._counts: dict[str, int] = {}
        self._texts: dict[int, FileText] = {}

    def close(self) -> None:
        self.db.close()

    def begin_snapshot(self) -> None:
        """Keep later queries from seeing what a refresh commits meanwhile."""
        self.db.execute("BEGIN")

    def count(self, term: str) -> int:
        """In how many files a term occurs."""
        if term not in self._counts:
            row = self.db.execute("SELECT doc FROM counts WHERE term = ?", (term,)).fetchone()
            self._counts[term] = row[0] if row else 0
        return self._counts[term]

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency."""
        return log(1 + (self.size - self.count(term) + 0.5) / (self.count(term) + 0.5))

    def _files(self, where: str, *values: object) -> list[File]:
        query = f"SELECT * FROM files WHERE length >= 0 AND {where} ORDER BY role, path LIMIT {_MAX_ROWS}"
        return [File(row) for row in self.db.execute(query, values)]

    def with_ids(self, ids: Iterable[int]) -> list[File]:
        return self._files(f"id IN ({','.join(map(str, ids))})")

    def with_path(self, path: str) -> File | None:
        return next(iter(self._files("path = ?", path)), None)

    def with_stem(self, stem: str) -> list[File]:
        return self._files("stem = ?", stem)

    def with_name(self, name: str) -> list[File]:
        """`name` is in lower case. Some files of a similar name may be among the result."""
        stem, _, extension = name.rpartition(".")
        return self._files("stem = ? AND path LIKE ?", stem or name, f"%.{extension}" if stem else "%")

    def with_any_stem(self, stems: list[str]) -> list[File]:
        return self._files(f"stem IN ({','.join('?' * len(stems))})", *stems)

    def in_folder(self, folder_ending: str, stem: str) -> list[File]:
        return self._files("stem = ? AND '/' || path LIKE ?", stem, f"%/{folder_ending}/{stem}.%")

    def recent_changes(self) -> list[tuple[str, int, str]]:
        return list(map(tuple, self.db.execute("SELECT path, commits_ago, terms FROM recent ORDER BY rank")))

    def search(self, terms: list[str], priors: tuple[float, ...], limit: int) -> list[File]:
        """The best files by BM25, scaled by the prior of each file's role."""
        if not terms:
            return []
        prior = " ".join(f"WHEN {role} THEN {value}" for role, value in enumerate(priors))
        rows = self.db.execute(
            f"SELECT rowid / {ROLES} FROM words WHERE words MATCH ? "
            f"ORDER BY bm25(words, 4, 3, 1) * CASE rowid % {ROLES} {prior} END LIMIT ?",
            (" OR ".join(f'"{term}"' for term in terms), limit),
        )
        return self.with_ids(row[0] for row in rows)

    def text(self, file: File) -> FileText:
        if file.id not in self._texts:
            row = self.db.execute("SELECT names, chunks, postings FROM texts WHERE id = ?", (file.id,)).fetchone()
            self._texts[file.id] = FileText(*row)
        return self._texts[file.id]

    def definitions(self, name: str) -> list[sqlite3.Row]:
        query = "SELECT * FROM symbols JOIN files ON id = file WHERE folded = ? ORDER BY role, path, start LIMIT ?"
        return self.db.execute(query, (folded(name), _MAX_ROWS)).fetchall()

    def source_definitions(self, name: str, limit: int) -> list[sqlite3.Row]:
        """Some symbols of exactly this name in source files. For a common name, `definitions` is much slower."""
        query = "SELECT * FROM symbols JOIN files ON id = file WHERE folded = ? AND name = ? AND role = ? LIMIT ?"
        return self.db.execute(query, (folded(name), name, SOURCE, limit)).fetchall()

    def function_starts(self, file: File) -> set[int]:
        query = "SELECT start FROM symbols WHERE file = ? AND kind IN ('function', 'method')"
        return {row[0] for row in self.db.execute(query, (file.id,))}

    def symbol_at(self, file: File, line: int) -> sqlite3.Row | None:
        query = "SELECT * FROM symbols WHERE file = ? AND ? BETWEEN start AND end ORDER BY end - start, name"
        row: sqlite3.Row | None = self.db.execute(query, (file.id, line)).fetchone()
        return row

    def users(self, name: str) -> list[File]:
        """The files whose code mentions exactly this name."""
        return self._files(
            "id IN (SELECT id FROM links WHERE id IN (SELECT rowid FROM uses WHERE uses MATCH ? LIMIT 2000) "
            "AND instr(used, ?))",
            f'"{name}"',
            f" {name} ",
        )

    def importers(self, file_id: int) -> dict[int, int]:
        return dict(map(tuple, self.db.execute("SELECT importer, kind FROM edges WHERE imported = ?", (file_id,))))

    def importer_count(self, file: File) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM edges WHERE imported = ? LIMIT 50)"
        return int(self.db.execute(query, (file.id,)).fetchone()[0])

    def imported(self, file_id: int) -> dict[int, int]:
        return dict(map(tuple, self.db.execute("SELECT imported, kind FROM edges WHERE importer = ?", (file_id,))))
