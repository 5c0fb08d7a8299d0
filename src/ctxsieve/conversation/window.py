"""What one agent has been shown since its last compaction. Text is remembered as hashes only."""

from __future__ import annotations

import os
import sqlite3
import sys
from array import array
from collections.abc import Iterable
from functools import cached_property

from ctxsieve.conversation import mentions
from ctxsieve.conversation.events import Event
from ctxsieve.core import files
from ctxsieve.core.database import Transaction
from ctxsieve.core.hashing import fingerprint
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

# How a result was shortened. Regrouping leaves nothing out, so it counts as WHOLE.
WHOLE, DIGESTED, FOLDED, REPEATS_CUT = range(4)
# A mark's numbers are hashes of lines: those shown; folded away; cut as repeats; all that a read or a call gave,
# shown or not; and, three at a time, those that an edit broke up.
SHOWN, HIDDEN, CUT, VERSION, REPLACED = range(5)
# Or of words, identifiers or the names of files; or they are pairs of a file's name and a line.
WORDS, NAMES, FILES, PLACES = range(5, 9)
POINTED = 9  # the line of a file that a prompt was given a pointer to
# Rows that are not results. INHERITED says that the conversation began with another's history.
RESET, INHERITED, PROMPT, EDIT, POINTERS, HINT = _NOTES = "reset", "inherited", "prompt", "edit", "pointers", "hint"

# Hosts clear old results without telling, so only this much is taken to be still in view.
REACH_BYTES, REACH_SECONDS = 200_000, 50 * 60
# For an agent whose compactions are not known to be reported.
SHORT_REACH_BYTES = 30_000
_MAX_ROWS = 150
_RECENT_ROWS = 40


class ShownResult:
    """What to remember and book about one result."""

    def __init__(self, source: str, baseline: int = 0) -> None:
        self.source, self.baseline, self.size = source, baseline, baseline
        self.how = WHOLE
        self.handle: str | None = None
        self.is_follow_up = False  # asked for only because ctx had left it out
        self.edits = False
        self.marks: list[tuple[int, int, int, bytes]] = []

    def mark(self, kind: int, numbers: Iterable[int], file: int = 0, first: int = 0) -> None:
        if packed := array("I", numbers).tobytes():
            self.marks.append((kind, file, first, packed))


class LineHashes:
    def __init__(self, row: sqlite3.Row) -> None:
        self.result: int = row["result"]
        self.first: int = row["first"]
        self.numbers = array("I", row["numbers"])


class ContextWindow:
    def __init__(self, store: Store, event: Event) -> None:
        self.store, self.event = store, event

    def file_key(self, path: str) -> int:
        real = os.path.normcase(os.path.realpath(os.path.join(self.event.cwd, path)))
        if sys.platform == "darwin":  # where two spellings mostly name one file
            from ctxsieve.core.text import caseless

            real = caseless(real)
        return fingerprint(real)

    @cached_property
    def rows(self) -> list[sqlite3.Row]:
        """This agent's latest rows, newest first, back to the last reset."""
        if os.path.exists(self.store.layout.gap):
            self._reset_all()
        return self.store.db.execute(
            "SELECT * FROM results WHERE session = ?1 AND agent = ?2 AND ?1 != '' AND id > "
            "(SELECT coalesce(max(id), 0) FROM results WHERE session = ?1 AND agent = '' AND source = ?3) "
            "ORDER BY id DESC LIMIT ?4",
            (self.event.session, self.event.agent, RESET, _MAX_ROWS),
        ).fetchall()

    def in_view(self, kind: int, file: int = 0) -> list[LineHashes]:
        """Marks of the results that the model can be trusted to have still."""
        return self.marks(kind, self._rows_in_view, file)

    @cached_property
    def _rows_in_view(self) -> list[sqlite3.Row]:
        query = "SELECT 1 FROM results WHERE session = ? AND agent = '' AND source = ?"
        is_told = self.event.tells_of_compactions and not self.event.agent
        reported = is_told and self.store.db.execute(query, (self.event.session, RESET)).fetchone()
        room, count = REACH_BYTES if reported else SHORT_REACH_BYTES, 0
        for row in self.rows:
            if room < 0 or not 0 <= self.event.time - row["created"] + 60 <= REACH_SECONDS:
                break
            room, count = room - row["size"], count + 1
        return self.rows[:count]

    def recent(self, kind: int) -> list[LineHashes]:
        """Marks of the last few calls and prompts."""
        return self.marks(kind, self.rows[:_RECENT_ROWS] + self._prompts(3))

    def prompt_names(self, path: str) -> bool:
        """Does the user's current prompt name this file?"""
        spellings = mentions.spellings(os.path.join(self.event.cwd, path))
        return any(not spellings.isdisjoint(mark.numbers) for mark in self.marks(FILES, self._prompts(1)))

    def marks(self, kind: int, rows: list[sqlite3.Row], file: int = 0) -> list[LineHashes]:
        ids = ",".join(str(row["id"]) for row in rows)
        query = f"SELECT * FROM marks WHERE result IN ({ids}) AND kind = ? AND file = ? ORDER BY result DESC"
        return [LineHashes(row) for row in self.store.db.execute(query, (kind, file))]

    def last_run(self) -> sqlite3.Row | None:
        """The last result of this same call."""
        call = fingerprint(self.event.tool.label)
        return next((row for row in self.rows if row["call"] == call), None)

    def edited_since(self, result: int) -> bool:
        query = "SELECT 1 FROM results WHERE id > ? AND session = ? AND edits"
        return bool(self.store.db.execute(query, (result, self.event.session)).fetchone())

    def has_edited(self, path: str) -> bool:
        query = "SELECT 1 FROM marks JOIN results ON id = result WHERE file = ? AND session = ? AND source = ?"
        return bool(self.store.db.execute(query, (self.file_key(path), self.event.session, EDIT)).fetchone())

    def is_asked_again(self) -> bool:
        """Does this call repeat one whose result was shortened, with no edit in between?"""
        last = self.last_run()
        if not last or last["how"] == WHOLE or self.edited_since(last["id"]):
            return False
        self.note_fetched(last["id"])
        return True

    def note_fetched(self, result: int) -> None:
        savings.note_fetched(self.store, result)

    def backoff_factor(self, how: int) -> int:
        """1, or a factor by which to raise thresholds because results shortened this way keep being fetched back."""
        query = "SELECT how, fetched FROM results WHERE session = ? ORDER BY id DESC LIMIT ?"
        rows = self.store.db.execute(query, (self.event.session, _MAX_ROWS // 2))
        latest = [row["fetched"] for row in rows if row["how"] == how][:8]
        if sum(latest) < 3 or sum(latest) * 2 <= len(latest):
            return 1
        return 4 if sum(latest) < 6 else 8

    def save(self, record: ShownResult) -> None:
        event, store = self.event, self.store
        call = fingerprint(event.tool.label)
        with Transaction(store.db) as db:
            result = db.execute(
                "INSERT INTO results (session, agent, created, source, call, baseline, size, how, handle, edits) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(event.session, event.agent, event.time, record.source, call),
                    *(record.baseline, record.size, record.how, record.handle, record.edits),
                ),
            ).lastrowid
            db.executemany("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", [(result, *mark) for mark in record.marks])
            if record.is_follow_up:
                savings.record(
                    store, event.session, savings.FOLLOW_UPS, 0, record.size + savings.CALL_BYTES, event.time
                )
            elif record.source not in _NOTES:
                savings.record(store, event.session, record.source, record.baseline, record.size, event.time)

    def _reset_all(self) -> None:
        with Transaction(self.store.db) as db:
            db.execute(
                "INSERT INTO results (session, agent, created, source, call, baseline, size, how, edits) "
                "SELECT DISTINCT session, '', ?, ?, 0, 0, 0, 0, 0 FROM results",
                (self.event.time, RESET),
            )
        files.remove(self.store.layout.gap)

    def _prompts(self, count: int) -> list[sqlite3.Row]:
        # A prompt outlives a compaction, and binds the subagents that work on it.
        query = "SELECT id FROM results WHERE session = ? AND agent = '' AND source = ? ORDER BY id DESC LIMIT ?"
        return self.store.db.execute(query, (self.event.session, PROMPT, count)).fetchall()
