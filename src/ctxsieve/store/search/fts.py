"""The full-text index: a cache over the stored outputs, filled when a search needs it."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain

from ctxsieve.core import database
from ctxsieve.core.tokens import tokens, word_tokens, words
from ctxsieve.store.entries import StoredText
from ctxsieve.store.search import chunking
from ctxsieve.store.search.chunking import Passage

HEADING_WEIGHT = 5.0
# Text beyond these limits is still found, by scanning, but without stemming or typo correction.
MAX_INDEXED_BYTES = 12_000_000
INDEXING_SECONDS = 4.0
_PROSE = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".html")
_COMMIT_BYTES = 2_000_000
_BATCH = 500
_WORDS_PER_BATCH = 15_000
_RANDOM_TOKENS = 50_000  # a batch with more distinct tokens is ids or hashes, whose index would outgrow the text

_MIGRATIONS = (
    """
    CREATE TABLE documents (
        entry INTEGER PRIMARY KEY, indexed INTEGER NOT NULL, size INTEGER NOT NULL, reach INTEGER NOT NULL
    );
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER NOT NULL, start INTEGER NOT NULL,
        end INTEGER NOT NULL, line INTEGER NOT NULL, heading TEXT NOT NULL, heading_line INTEGER NOT NULL,
        is_code INTEGER NOT NULL
    );
    CREATE INDEX passage_places ON passages (entry, start);
    CREATE VIRTUAL TABLE stems USING fts5 (heading, body, content='', tokenize='porter ascii');
    CREATE TABLE vocabulary (words TEXT NOT NULL)  -- many to a row, since they are only ever scanned
    """,
)


class TextIndex:
    """The index, with its queries limited to the entries in `scope`."""

    def __init__(self, path: str, scope: Sequence[StoredText], quota: int, is_code: bool | None = None) -> None:
        self._path = path
        self._quota = quota
        self._db = database.connect(path, _MIGRATIONS, wait=10.0)
        self.scope = {entry.id: entry for entry in scope}
        self.is_code = is_code  # None: passages of either kind
        self._known_words: set[str] = set()  # the vocabulary, while indexing

    @cached_property
    def _conditions(self) -> str:
        """Which passages are in scope; empty if all are, which spares each query a join."""
        is_all = self._entry_ids() <= self.scope.keys()
        entries = "" if is_all else f" AND entry IN ({','.join(map(str, self.scope))})"
        return entries + ("" if self.is_code is None else f" AND is_code = {self.is_code:d}")

    def _entry_ids(self) -> set[int]:
        return {entry for (entry,) in self._db.execute("SELECT entry FROM documents")}

    @property
    def _matches(self) -> str:
        join = " CROSS JOIN passages ON passages.id = stems.rowid" if self._conditions else ""
        return f"FROM stems{join} WHERE stems MATCH ?{self._conditions}"

    def close(self) -> None:
        self._db.close()

    def refresh(self, seconds: float = INDEXING_SECONDS, progress: Callable[[int, int], None] | None = None) -> None:
        """Index the entries that are new, for at most about `seconds`."""
        known = self._entry_ids()
        if new := [entry for entry in self.scope.values() if entry.id not in known]:
            with database.Transaction(self._db):
                for entry in new:
                    self._add_passages(entry)
        deadline = time.monotonic() + seconds
        pending = [entry for entry, _ in self.unindexed()][::-1]
        done = 0
        total = sum(entry.size for entry in pending)
        while pending and time.monotonic() < deadline and database.disk_use(self._path) < self._quota:
            with database.Transaction(self._db):  # small entries share one, since each commit makes a segment
                goal = done + min(_COMMIT_BYTES, self._quota)
                while pending and done < goal:
                    size = self._index_batch(pending[-1])
                    done += size
                    if not size:
                        pending.pop()
            if progress:
                progress(min(done, total), total)

    def unindexed(self) -> list[tuple[StoredText, int]]:
        """Each entry with text that the index lacks, and the offset where that text starts."""
        rows = self._db.execute("SELECT entry, indexed FROM documents WHERE indexed < size ORDER BY entry DESC")
        return [(self.scope[entry], offset) for entry, offset in rows if entry in self.scope]

    def passage_count(self) -> int:
        where = f" WHERE 1{self._conditions}" if self._conditions else ""
        return int(self._db.execute(f"SELECT count(*) FROM passages{where}").fetchone()[0])

    def count(self, alternatives: Iterable[str]) -> int:
        """How many passages hold any of these tokens, stems compared."""
        return int(self._db.execute(f"SELECT count(*) {self._matches}", (_match_any(alternatives),)).fetchone()[0])

    def best(self, alternatives: Iterable[str], limit: int) -> list[int]:
        """Passages that hold any of these tokens, by BM25."""
        query = f"SELECT stems.rowid {self._matches} ORDER BY bm25(stems, {HEADING_WEIGHT}, 1.0), stems.rowid LIMIT ?"
        return [rowid for (rowid,) in self._db.execute(query, (_match_any(alternatives), limit))]

    def earliest(self, token: str, limit: int) -> list[int]:
        query = f"SELECT stems.rowid {self._matches} ORDER BY stems.rowid LIMIT ?"
        return [rowid for (rowid,) in self._db.execute(query, (_match_any([token]), limit))]

    @cached_property
    def _vocabulary(self) -> str:
        """Every alphabetic word, each between line feeds. It is read only after `refresh`."""
        return "".join(["\n", *(words for (words,) in self._db.execute("SELECT words FROM vocabulary"))])

    def words_containing(self, part: str, limit: int) -> list[str]:
        text = self._vocabulary
        found: set[str] = set()
        end = 0
        while len(found) < 20 * limit and (index := text.find(part, end)) >= 0:
            end = text.index("\n", index)
            found.add(text[text.rindex("\n", 0, index) + 1 : end])
        return sorted(found - {part}, key=lambda word: (len(word), word))[:limit]

    def words_of_length(self, shortest: int, longest: int) -> list[str]:
        return [word for word in self._vocabulary.split() if shortest <= len(word) <= longest]

    def stem(self, token: str) -> str:
        """What SQLite's stemmer makes of `token`."""
        self._db.execute("PRAGMA temp_store = MEMORY")
        self._db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.word USING fts5 (text, tokenize='porter ascii')")
        self._db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.stem USING fts5vocab (word, row)")
        self._db.execute("INSERT OR REPLACE INTO temp.word (rowid, text) VALUES (1, ?)", (token,))
        row = self._db.execute("SELECT term FROM temp.stem").fetchone()
        return str(row[0]) if row else token

    def passage(self, rowid: int) -> tuple[StoredText, Passage] | None:
        query = "SELECT entry, start, end, line, heading, heading_line, is_code FROM passages WHERE id = ?"
        entry, *fields = self._db.execute(query, (rowid,)).fetchone()
        # Another process may have indexed an entry since this search began.
        return (self.scope[entry], Passage(*fields)) if entry in self.scope else None

    def passage_at(self, entry: StoredText, offset: int) -> int:
        query = "SELECT id FROM passages WHERE entry = ? AND start <= ? ORDER BY start DESC LIMIT 1"
        return int(self._db.execute(query, (entry.id, offset)).fetchone()[0])

    def _add_passages(self, entry: StoredText) -> None:
        # Another search may have got here first.
        if self._db.execute(
            "INSERT OR IGNORE INTO documents VALUES (?, 0, 0, ?)",
            (entry.id, 2 * entry.size if entry.is_document else MAX_INDEXED_BYTES),
        ).rowcount:
            self._db.executemany(
                "INSERT INTO passages (entry, start, end, line, heading, heading_line, is_code) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((entry.id, *passage) for passage in chunking.split(entry, _is_source(entry))),
            )
            self._db.execute(
                "UPDATE documents SET size = (SELECT coalesce(max(end), 0) FROM passages WHERE entry = ?1) "
                "WHERE entry = ?1",
                (entry.id,),
            )

    def _index_batch(self, entry: StoredText) -> int:
        """Index the next batch of an entry's passages, and return its size: 0 if there was none."""
        rows = self._db.execute(
            "SELECT id, start, end, heading FROM documents JOIN passages USING (entry) "
            "WHERE entry = ? AND start >= indexed AND start < reach ORDER BY start LIMIT ?",
            (entry.id, _BATCH),
        ).fetchall()
        if not rows:
            return 0
        with open(entry.utf8_file, "rb") as file:
            file.seek(rows[0][1])
            texts = [entry.text(file.read(end - start)) for _, start, end, _ in rows]
        bodies = [list(chain.from_iterable(map(word_tokens, words(text)))) for text in texts]
        seen = set(chain.from_iterable(bodies))
        if len(seen) > _RANDOM_TOKENS:
            self._db.execute("UPDATE documents SET reach = indexed WHERE entry = ?", (entry.id,))
            return 0
        self._db.executemany(
            "INSERT INTO stems (rowid, heading, body) VALUES (?, ?, ?)",
            ((row[0], " ".join(tokens(row[3])), " ".join(body)) for row, body in zip(rows, bodies, strict=True)),
        )
        if not self._known_words:
            self._known_words = {
                word for (words,) in self._db.execute("SELECT words FROM vocabulary") for word in words.split()
            }
        if new_words := sorted(filter(str.isalpha, seen - self._known_words), key=len)[:_WORDS_PER_BATCH]:
            self._known_words.update(new_words)
            self._db.execute("INSERT INTO vocabulary VALUES (?)", ("\n".join(new_words) + "\n",))
        self._db.execute("UPDATE documents SET indexed = ? WHERE entry = ?", (rows[-1][2], entry.id))
        return int(rows[-1][2] - rows[0][1])


def _is_source(entry: StoredText) -> bool:
    ending = os.path.splitext(entry.origin or "")[1].lower()
    return entry.is_document and bool(ending) and ending not in _PROSE


def _match_any(alternatives: Iterable[str]) -> str:
    """An FTS5 query in which nothing that the user typed can act as an operator."""
    return " OR ".join('"' + token.replace('"', '""') + '"' for token in alternatives)
