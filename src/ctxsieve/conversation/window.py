"""What one agent has been shown since its last compaction. Results are remembered as hashes only.

This module owns two tables. `results` has a row for each tool result, and for a few other events.
`marks` has lists of hashes that belong to those rows.
"""

import os
import sqlite3
import sys
from array import array
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from ctxsieve.conversation import mentions
from ctxsieve.conversation.events import Event
from ctxsieve.core import files
from ctxsieve.core.database import Transaction
from ctxsieve.core.hashing import fingerprint
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

# How a result was shortened, in the column `how`. Regrouping leaves nothing out, so it counts as WHOLE.
WHOLE, DIGESTED, FOLDED, REPEATS_CUT = range(4)

# Kinds of mark.
SHOWN = 0  # lines that the model got
HIDDEN = 1  # lines that were folded away
CUT = 2  # lines that were left out as repeats
VERSION = 3  # all the lines that a call gave, shown or not; `first` is 0 if their place in the file is not known
REPLACED = 4  # lines, and runs of three lines, that an edit took out or broke up
WORDS, NAMES, FILES = 5, 6, 7  # words, identifiers and file names that were mentioned
PLACES = 8  # pairs of a file's name and a line number
POINTED = 9  # the line that a prompt was given a pointer to
FULL_VERSION = 10  # a VERSION that is all of its file
WRITTEN = 11  # lines that an edit put in
GLIMPSED = 12  # pairs of a line's number, or 0, and its hash: what a search or a diff showed of a file
NAME = 13  # not hashes, but the start of a call's label, with secrets masked

# The `source` of rows that are not tool results. INHERITED: the conversation began with another's history.
RESET, INHERITED, PROMPTED, EDITED, POINTERS, HINT = "reset", "inherited", "prompt", "edit", "pointers", "hint"
_NOT_RESULTS = (RESET, INHERITED, PROMPTED, EDITED, POINTERS, HINT)

# Hosts clear old results without telling, so the model is assumed to still have only this much.
_VISIBLE_BYTES = 200_000
_VISIBLE_SECONDS = 50 * 60
_VISIBLE_BYTES_IF_COMPACTIONS_UNREPORTED = 30_000
_MAX_ROWS = 150
_RECENT_ROWS = 40


class ShownResult:
    """What to remember and count about one result."""

    def __init__(self, source: str, baseline: int = 0) -> None:
        self.source = source
        self.baseline = self.size = baseline  # the bytes that the model gets without ctx, and with it
        self.method = WHOLE
        self.handle: str | None = None
        self.is_follow_up = False  # it was asked for only because ctx had left it out
        self.edits = False
        self.marks: list[tuple[int, int, int, bytes]] = []

    def mark(self, kind: int, numbers: Iterable[int], file: int = 0, first: int = 0) -> None:
        if packed := array("I", numbers).tobytes():
            self.marks.append((kind, file, first, packed))

    def has_mark(self, kind: int, file: int) -> bool:
        return any(mark[:2] == (kind, file) for mark in self.marks)


class LineHashes:
    """A row of `marks`."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.result: int = row["result"]
        self.kind: int = row["kind"]
        self.first: int = row["first"]  # the number of the first line
        self.numbers = array("I", row["numbers"])


class ContextWindow:
    def __init__(self, store: Store, event: Event) -> None:
        self._store = store
        self._event = event
        self._is_branch_checked = False

    def file_key(self, path: str) -> int:
        real = os.path.normcase(os.path.realpath(os.path.join(self._event.cwd, path)))
        if sys.platform == "darwin":  # where names that differ in case usually mean one file
            from ctxsieve.core.text import caseless

            real = caseless(real)
        return fingerprint(real)

    @cached_property
    def rows(self) -> list[sqlite3.Row]:
        """This agent's latest rows, newest first, back to the last reset."""
        if os.path.exists(self._store.layout.gap):
            self._reset_all()
        query = (
            "SELECT * FROM results WHERE session = ?1 AND agent = ?2 AND ?1 != '' AND id > "
            "(SELECT coalesce(max(id), 0) FROM results WHERE session = ?1 AND agent = '' AND source = ?3) "
            "ORDER BY id DESC LIMIT ?4"
        )
        return self._select(query, self._event.session, self._event.agent, RESET, _MAX_ROWS)

    def visible(self, kind: int, file: int = 0) -> list[LineHashes]:
        """Marks of the results that the model can be trusted to still have."""
        return self.marks(kind, self.visible_rows, file)

    @cached_property
    def visible_rows(self) -> list[sqlite3.Row]:
        event = self._event
        query = "SELECT 1 FROM results WHERE session = ? AND agent = '' AND source = ? LIMIT 1"
        is_reported = event.reports_compactions and not event.agent and self._select(query, event.session, RESET)
        bytes_left = _VISIBLE_BYTES if is_reported else _VISIBLE_BYTES_IF_COMPACTIONS_UNREPORTED
        for count, row in enumerate(self.rows):
            if bytes_left < 0 or not 0 <= event.time - row["created"] + 60 <= _VISIBLE_SECONDS:
                return self.rows[:count]
            bytes_left -= row["size"]
        return self.rows

    def drop_rewound(self) -> bool:
        """Stop counting on results that a rewind may have taken from the model. Were there any?

        The host has to be asked, so call this only when something is about to be left out.
        """
        rows = self.visible_rows
        results = [row for row in rows if row["source"] != PROMPTED]
        prompts = [row for row in rows if row["source"] == PROMPTED and results and row["id"] > results[-1]["id"]]
        if self._is_branch_checked or not prompts or self._event.unbroken_since is None:
            return False
        self._is_branch_checked = True
        since = self._event.unbroken_since(results[-1]["created"], prompts[0]["created"])
        self.visible_rows = list(takewhile(lambda row: row["created"] >= since, rows))
        return len(self.visible_rows) < len(rows)

    def has_seen_a_file(self) -> bool:
        ids = ",".join(str(row["id"]) for row in self.visible_rows)
        return bool(self._select(f"SELECT 1 FROM marks WHERE result IN ({ids}) AND kind = ? AND file LIMIT 1", SHOWN))

    def recent(self, kind: int) -> list[LineHashes]:
        """Marks of the last few calls and prompts."""
        return self.marks(kind, self.rows[:_RECENT_ROWS] + self._prompts(3))

    def prompt_names(self, path: str) -> bool:
        """Does the user's current prompt name this file?"""
        spellings = mentions.spellings(os.path.join(self._event.cwd, path))
        return any(not spellings.isdisjoint(mark.numbers) for mark in self.marks(FILES, self._prompts(1)))

    def marks(self, kind: int, rows: list[sqlite3.Row], file: int = 0) -> list[LineHashes]:
        ids = ",".join(str(row["id"]) for row in rows)
        query = f"SELECT * FROM marks WHERE result IN ({ids}) AND kind = ? AND file = ? ORDER BY result DESC"
        return [LineHashes(row) for row in self._select(query, kind, file)]

    def last_fold(self, file: int) -> int | None:
        """The last result that hid lines of the file. A fork or a resumed conversation inherits others' folds."""
        query = (
            "SELECT max(id) FROM marks JOIN results ON id = result WHERE file = ?1 AND kind = ?2 "
            "AND (session = ?3 OR EXISTS (SELECT 1 FROM results WHERE session = ?3 AND source = ?4))"
        )
        result: int | None = self._select(query, file, HIDDEN, self._event.session, INHERITED)[0][0]
        return result

    def shown_around(self, file: int, result: int) -> list[LineHashes]:
        """All that this agent was shown of the file, from the last reset before `result` until now."""
        query = (
            "SELECT marks.* FROM marks JOIN results ON id = result "
            "WHERE file = ?1 AND kind = ?2 AND session = ?3 AND agent = ?4 AND id > "
            "(SELECT coalesce(max(id), 0) FROM results WHERE session = ?3 AND source = ?5 AND id < ?6) ORDER BY id DESC"
        )
        rows = self._select(query, file, SHOWN, self._event.session, self._event.agent, RESET, result)
        return [LineHashes(row) for row in rows]

    def last_run(self) -> sqlite3.Row | None:
        """The last result of this same call."""
        call = fingerprint(self._event.call.label)
        return next((row for row in self.rows if row["call"] == call), None)

    def edited_since(self, result: int) -> bool:
        query = "SELECT 1 FROM results WHERE id > ? AND session = ? AND edits LIMIT 1"
        return bool(self._select(query, result, self._event.session))

    def has_edited(self, path: str) -> bool:
        query = "SELECT 1 FROM marks JOIN results ON id = result WHERE file = ? AND session = ? AND source = ? LIMIT 1"
        return bool(self._select(query, self.file_key(path), self._event.session, EDITED))

    def is_asked_again(self) -> bool:
        """Does this call repeat one whose result was shortened, with no edit in between?"""
        last = self.last_run()
        if not last or last["how"] == WHOLE or self.edited_since(last["id"]):
            return False
        self.note_fetched(last["id"])
        return True

    def note_fetched(self, result: int) -> None:
        savings.note_fetched(self._store, result)

    def backoff_factor(self, method: int) -> int:
        """1, or a factor by which to raise thresholds because results shortened this way keep being fetched back."""
        query = "SELECT how, fetched FROM results WHERE session = ? ORDER BY id DESC LIMIT ?"
        rows = self._select(query, self._event.session, _MAX_ROWS // 2)
        fetched = [row["fetched"] for row in rows if row["how"] == method][:8]
        if sum(fetched) < 3 or sum(fetched) * 2 <= len(fetched):
            return 1
        return 4 if sum(fetched) < 6 else 8

    def save(self, shown: ShownResult) -> None:
        event = self._event
        agent = "" if shown.source in (RESET, INHERITED) else event.agent  # these concern all agents
        with Transaction(self._store.db) as db:
            result = db.execute(
                "INSERT INTO results (session, agent, created, source, call, baseline, size, how, handle, edits) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(event.session, agent, event.time, shown.source, fingerprint(event.call.label)),
                    *(shown.baseline, shown.size, shown.method, shown.handle, shown.edits),
                ),
            ).lastrowid
            db.executemany("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", [(result, *mark) for mark in shown.marks])
            if shown.is_follow_up:
                cost = shown.size + savings.CALL_BYTES
                savings.record(self._store, event.session, savings.FOLLOW_UPS, 0, cost, event.time)
            elif shown.source not in _NOT_RESULTS:
                savings.record(self._store, event.session, shown.source, shown.baseline, shown.size, event.time)

    def _reset_all(self) -> None:
        with Transaction(self._store.db) as db:
            db.execute(
                "INSERT INTO results (session, agent, created, source, call, baseline, size, how, edits) "
                "SELECT DISTINCT session, '', ?, ?, 0, 0, 0, 0, 0 FROM results",
                (self._event.time, RESET),
            )
        files.remove(self._store.layout.gap)

    def _prompts(self, count: int) -> list[sqlite3.Row]:
        # A prompt outlives a compaction, and also applies to the subagents that work on it.
        query = "SELECT id FROM results WHERE session = ? AND agent = '' AND source = ? ORDER BY id DESC LIMIT ?"
        return self._select(query, self._event.session, PROMPTED, count)

    def _select(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._store.db.execute(query, values).fetchall()


def count_pointers(store: Store, session: str | None) -> tuple[int, int]:
    """How many pointers were injected in a conversation, or with None in all, and how many were then opened."""
    query = """
        SELECT count(*), total(EXISTS (
            SELECT 1 FROM marks AS later JOIN results AS its ON its.id = later.result
            WHERE later.file = marks.file AND later.kind != marks.kind AND its.id > results.id
            AND its.session = results.session
        ))
        FROM results JOIN marks ON result = id WHERE source = ?2 AND (?1 IS NULL OR session = ?1)
    """
    rows = store.rows(query, session, POINTERS)
    return (rows[0][0], int(rows[0][1])) if rows else (0, 0)
