"""Giving a conversation's working state back: to that conversation, or on request to anyone in the project."""

from __future__ import annotations

from dataclasses import dataclass

from ctxsieve.core import clock
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import age, byte_size, shorten
from ctxsieve.core.git import branch_of
from ctxsieve.memory import log, snapshot
from ctxsieve.memory.search import SOURCE
from ctxsieve.memory.snapshot import sections
from ctxsieve.memory.state import State
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store
from ctxsieve.store.purge import forget

_OPENING = "[ctx] Working state of this conversation; quotes are the user's words."
_HISTORY = f'Earlier events: ctx_search, source "{SOURCE}".'
_WORK = (log.CHANGED, log.TASK, log.ERROR, log.PLAN)
_LISTED = 8
_SHORT_ID = 8


def restore(store: Store, root: str, session: str, agent: str) -> tuple[str, str]:
    """The text to inject, and the handle of the whole state if that text has had to leave some out."""
    parts = sections(State(store, session, agent), branch_of(root))
    if not any(part.title not in ("Git", "Project rules") for part in parts):
        return "", ""
    heading, whole = f"{_OPENING} {_HISTORY}\n", snapshot.whole(parts)
    if byte_size(heading + whole) <= snapshot.MAX_BYTES:
        return heading + whole, ""
    handle = entries.try_put(store, whole, "working state")
    heading = f"{_OPENING} Uncut: ctx_show {handle}. {_HISTORY}\n" if handle else heading
    return heading + snapshot.cut(parts, snapshot.MAX_BYTES - len(heading)), handle


@dataclass
class Conversation:
    id: str
    host: str
    updated: float
    has_work: bool
    first_request: str

    def __str__(self) -> str:
        return f"{self.id} ({self.host or 'MCP'}, {age(self.updated)})"


def conversations(store: Store) -> list[Conversation]:
    """Those in which something was said or done, latest first."""
    query = (
        f"SELECT session, max(host), max(created), max(kind IN {_WORK}) OR sum(kind = ?1) > 1, "
        "(SELECT text FROM events AS e WHERE e.session = events.session AND kind = ?1 ORDER BY created LIMIT 1) "
        "FROM events WHERE kind NOT IN (?2, ?3, ?5, ?6) GROUP BY session HAVING max(created) > ?4 ORDER BY 3 DESC"
    )
    oldest = clock.present() - max(1, store.settings.memory_keep_days) * clock.DAY
    log.catch_up(store)
    rows = store.rows(query, log.PROMPT, log.RULES, log.END, oldest, log.SNAPSHOT, log.COMPACTION)
    return [Conversation(row[0], row[1], row[2], bool(row[3]), shorten(row[4] or "", 70)) for row in rows]


def whole_id(store: Store, start: str) -> str:
    """The id of the one conversation that begins with `start`; else `start`."""
    found = [each.id for each in conversations(store) if each.id.startswith(start) and len(start) >= _SHORT_ID]
    return found[0] if len(found) == 1 else start


def named(store: Store, start: str) -> Conversation:
    wanted = whole_id(store, start)
    if found := [each for each in conversations(store) if each.id == wanted]:
        return found[0]
    raise CtxError(f"this project has no conversation {start!r}; `ctx recall` lists them")


def latest(store: Store, asking: str) -> Conversation:
    """The conversation to go on from. One that has only just asked for that is not it."""
    if not (found := conversations(store)):
        raise CtxError("no conversation has been recorded in this project")
    return next((each for each in found if each.has_work), next((c for c in found if c.id != asking), found[0]))


def describe(store: Store, conversation: Conversation) -> dict[str, list[str]]:
    parts = sections(State(store, conversation.id), "")
    return {part.title: [item.whole for item in part.items] for part in parts}


def text(store: Store, conversation: Conversation, size: int) -> str:
    others = [each for each in conversations(store) if each.id != conversation.id][:_LISTED]
    listed = "".join(f'\n- {each}: "{each.first_request}"' for each in others)
    return (
        f"[ctx] Working state of conversation {conversation}; quotes are the user's words.\n"
        + snapshot.cut(sections(State(store, conversation.id), ""), size)
        + f"\nOther conversations (ctx recall --session ID):{listed}" * bool(others)
    )


def forget_one(store: Store, name: str) -> None:
    note = log.named(store, name)
    # Its repeats would take its place, and stored snapshots may quote it.
    where = "session = ? AND (kind = ? OR (kind, subject, text) = (?, ?, ?))"
    forget(store, where, note.session, log.SNAPSHOT, note.kind, note.subject, note.text)


def forget_ended(store: Store) -> None:
    """One that runs beside the caller's, or has been resumed, is not over."""
    last_events = "SELECT max(id) FROM events GROUP BY session"
    if store.exists:
        forget(store, f"session IN (SELECT session FROM events WHERE kind = ? AND id IN ({last_events}))", log.END)
