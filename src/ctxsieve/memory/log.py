"""The log of each conversation. It holds only facts; the working state is derived from them on request."""

import json
import os
import sqlite3
import time
from collections.abc import Sequence

from ctxsieve.core import files
from ctxsieve.core.database import Transaction, is_busy
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.core.redaction import redact_text
from ctxsieve.store.layout import list_folder
from ctxsieve.store.project_store import Store

# The text of these is the user's own. An ANSWER's subject is the question, and a REJECTION's the call.
PROMPT, ANSWER, REJECTION = "prompt", "answer", "rejected call"
REPLY = "agent's answer"  # the last thing that it said in a turn
# The subject of these is a path.
READ, RULES, CHANGED, DELETED, REVERTED = "read", "project rules", "changed", "deleted", "reverted"
# The subject of these is a command line. An ERROR's text is one line of its output.
COMMAND, ERROR, GIT, ENVIRONMENT = "command", "error", "git", "environment"
RESULT_UNKNOWN = "result not shown"  # the status of a COMMAND that may have failed
ATTEMPT = "attempt"  # a command that did not succeed, and left nothing known to be broken
# A TASK's subject is its id. TASK_LIST starts the list afresh.
TASK, TASK_LIST, PLAN = "task", "new task list", "plan"
SEARCH, SUBAGENT, SKILL, MCP, REFERENCE = "search", "subagent", "skill", "MCP call", "reference"
COMPACTION, SNAPSHOT, END = "compaction", "snapshot", "end"
STEERED = "steered"  # the status of a COMPACTION whose summary ctx has had a say in
_WORK = (CHANGED, TASK, ERROR, PLAN)
_AUTOMATIC = (RULES, END, SNAPSHOT, COMPACTION)  # these are logged even if nothing is said or done

PREFIX = "memory:"  # before an event's id
_ANY_AGENT = "*"
MAX_SUBJECT = 1500
MAX_TEXT = 8000
# A conversation's time never runs backwards, whatever the clock does.
_INSERT = (
    "INSERT INTO events (host, session, agent, created, kind, subject, text, status, handle, place) VALUES "
    "(?1, ?2, ?3, coalesce(?4, max(?5, (SELECT coalesce(max(created), 0) FROM events WHERE session = ?2))), "
    "?6, ?7, ?8, ?9, ?10, ?11)"
)


class LogEntry:
    """One event."""

    def __init__(self, kind: str, subject: str = "", text: str = "", status: str = "", handle: str = "") -> None:
        self.kind = kind
        self.subject = subject
        self.text = text
        self.status = status
        self.handle = handle  # of the whole text, where that is stored
        self.place = ""  # the folder that a command ran in; for a REJECTION, the id of the call
        self.created = 0.0  # set only for an event that is learnt of late
        self.id = 0
        self.repeats = 1  # how many events it stands for
        self.session = self.agent = self.host = ""


def append(store: Store, host: str, session: str, agent: str, now: float, entries: list[LogEntry]) -> None:
    rows = []
    for entry in entries:
        texts = (_masked_and_cut(entry.subject, MAX_SUBJECT), _masked_and_cut(entry.text, MAX_TEXT))
        origin = (host, session, agent, entry.created or None, now)
        rows.append((*origin, entry.kind, *texts, entry.status, entry.handle, entry.place))
    _write(store, rows)


def catch_up(store: Store) -> None:
    """Take in the events that came while the database could not be written."""
    if list_folder(store.layout.backlog):
        _write(store, [])


def _write(store: Store, rows: Sequence[Sequence[object]]) -> None:
    try:
        with Transaction(store.db) as db:
            waiting = sorted(file.path for file in list_folder(store.layout.backlog) if file.name.endswith(".json"))
            for path in waiting:
                db.executemany(_INSERT, _read_backlog(path))
            db.executemany(_INSERT, rows)
            for path in waiting:  # while the lock is held, so that no other process enters them again
                files.remove(path)
    except (sqlite3.OperationalError, StoreError) as error:
        store.log_error("memory", error)
        if rows and is_busy(error):
            name = f"{time.time_ns():020}-{os.getpid()}.json"
            files.replace_file(os.path.join(store.layout.backlog, name), json.dumps(rows).encode())


def _read_backlog(path: str) -> list[list[object]]:
    try:
        with open(path, "rb") as file:
            return list(json.load(file))
    except (FileNotFoundError, ValueError):  # purged, or cut short
        return []


def _masked_and_cut(text: str, size: int) -> str:
    """Masked first, since a secret that has been cut in two is no longer recognised."""
    text = text and redact_text(text).replace("\0", "")
    return text if len(text) <= size else f"{text[: size * 3 // 4]}\n[…]\n{text[-size // 4 :]}"


def select(store: Store, where: str, *values: object) -> list[LogEntry]:
    """The events that meet an SQL condition, oldest first."""
    catch_up(store)
    return _entries(store, f"SELECT * FROM events WHERE {where} ORDER BY created, id", *values)


class AgentLog:
    """One agent's part of a conversation. Every query has a limit, so that a long log costs little more to read."""

    def __init__(self, store: Store, session: str, agent: str) -> None:
        catch_up(store)
        self._store = store
        self._session = session
        self._agent = agent

    def first(self, kinds: Sequence[str], limit: int) -> list[LogEntry]:
        return self._query("*", kinds, "ORDER BY created, id", [], limit)

    def latest(self, kinds: Sequence[str], limit: int, where: str = "1", *values: object) -> list[LogEntry]:
        """Newest first."""
        return self._query("*", kinds, f"AND ({where}) ORDER BY created DESC, id DESC", values, limit)

    def latest_of_each(self, kinds: Sequence[str], limit: int, where: str = "1", *values: object) -> list[LogEntry]:
        """Newest first, and of the events that differ only in their time and their result, only the last."""
        rest = f"AND ({where}) GROUP BY kind, subject, place, status ORDER BY id DESC"
        return self._query("*, max(id), count(*) AS repeats", kinds, rest, values, limit)

    def with_all_agents(self) -> "AgentLog":
        return AgentLog(self._store, self._session, _ANY_AGENT)

    def _query(
        self, columns: str, kinds: Sequence[str], rest: str, values: Sequence[object], limit: int
    ) -> list[LogEntry]:
        marks = ", ".join("?" * len(kinds))
        query = (
            f"SELECT {columns} FROM events WHERE session = ? AND ? IN (agent, ?) AND kind IN ({marks}) {rest} LIMIT ?"
        )
        return _entries(self._store, query, self._session, self._agent, _ANY_AGENT, *kinds, *values, limit)


def _entries(store: Store, query: str, *values: object) -> list[LogEntry]:
    entries = []
    for row in store.rows(query, *values):
        entries.append(entry := LogEntry(row["kind"]))
        vars(entry).update(row)
    return entries


def named(store: Store, name: str) -> LogEntry:
    number = name.strip().removeprefix(PREFIX)
    if found := select(store, "id = ?", int(number)) if number.isdecimal() and len(number) < 18 else []:
        return found[0]
    raise CtxError(f"this project has no memory {name!r}; `ctx recall QUERY` lists them, as {PREFIX}123")


def changed_files(store: Store, session: str) -> list[str]:
    """Latest first."""
    query = "SELECT subject FROM events WHERE session = ? AND kind = ? GROUP BY 1 ORDER BY max(id) DESC"
    return [row["subject"] for row in store.try_rows(query, session, CHANGED)]


def is_snapshot_due(store: Store, session: str, agent: str) -> bool:
    """Has there been a compaction or a resume since the last snapshot?"""
    return _unanswered_compaction(store, session, agent) is not None


def is_summary_steered(store: Store, session: str, agent: str) -> bool:
    return _unanswered_compaction(store, session, agent) == STEERED


def _unanswered_compaction(store: Store, session: str, agent: str) -> str | None:
    """The status of the last compaction, unless a snapshot has followed it."""
    query = (
        "SELECT kind, status FROM events WHERE session = ? AND agent = ? AND kind IN (?, ?) ORDER BY id DESC LIMIT 1"
    )
    rows = store.rows(query, session, agent, COMPACTION, SNAPSHOT)
    return rows[0]["status"] if rows and rows[0]["kind"] == COMPACTION else None


def host_of(store: Store, session: str) -> str:
    """The host that a conversation runs in, or '' if that is unknown or the log cannot be read."""
    try:
        rows = store.rows("SELECT host FROM events WHERE session = ? LIMIT 1", session)
    except (sqlite3.Error, StoreError, OSError):
        return ""
    return str(rows[0]["host"]) if rows else ""


def conversation_rows(store: Store, since: float) -> list[sqlite3.Row]:
    """The id, host, last time, whether it has work, and first prompt of each conversation, latest first."""
    query = (
        f"SELECT session, max(host), max(created), max(kind IN {_WORK}) OR sum(kind = ?1) > 1, "
        "(SELECT text FROM events AS e WHERE e.session = events.session AND kind = ?1 ORDER BY created LIMIT 1) "
        f"FROM events WHERE kind NOT IN {_AUTOMATIC} GROUP BY session HAVING max(created) > ?2 ORDER BY 3 DESC"
    )
    catch_up(store)
    return store.rows(query, PROMPT, since)


def forget_ended(store: Store) -> None:
    """Delete the conversations whose last event is their end. One that has been resumed stays."""
    from ctxsieve.store.purge import forget

    last_events = "SELECT max(id) FROM events GROUP BY session"
    if store.exists:
        forget(store, f"session IN (SELECT session FROM events WHERE kind = ? AND id IN ({last_events}))", END)
