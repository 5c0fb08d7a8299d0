"""Listing the project's conversations, giving back the working state of one, and deleting a memory."""

import time
from dataclasses import dataclass

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import DAY, age, byte_size, shorten
from ctxsieve.core.git import branch_of
from ctxsieve.memory import log, snapshot
from ctxsieve.memory.search import SOURCE
from ctxsieve.memory.state import State
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store

_OPENING = "[ctx] Working state of this conversation; quotes are the user's words."
_HISTORY = f'Earlier events: ctx_search, source "{SOURCE}".'
_MAX_LISTED = 8
_SHORT_ID = 8


def restore(store: Store, root: str, session: str, agent: str) -> tuple[str, str]:
    """The text to inject, and the handle of the whole state if that text has had to leave some out."""
    parts = snapshot.sections(State(store, session, agent), branch_of(root))
    if not any(part.title not in ("Git", "Project rules") for part in parts):
        return "", ""
    heading = f"{_OPENING} {_HISTORY}\n"
    whole = snapshot.whole(parts)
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
    oldest = time.time() - max(1, store.settings.memory_keep_days) * DAY
    rows = log.conversation_rows(store, oldest)
    return [Conversation(row[0], row[1], row[2], bool(row[3]), shorten(row[4] or "", 70)) for row in rows]


def full_id(store: Store, start: str) -> str:
    """The id of the one conversation that begins with `start`; else `start`."""
    found = [known.id for known in conversations(store) if known.id.startswith(start) and len(start) >= _SHORT_ID]
    return found[0] if len(found) == 1 else start


def named(store: Store, start: str) -> Conversation:
    wanted = full_id(store, start)
    if found := [known for known in conversations(store) if known.id == wanted]:
        return found[0]
    raise CtxError(f"this project has no conversation {start!r}; `ctx recall` lists them")


def latest(store: Store, asking: str) -> Conversation:
    """The latest conversation with work in it; failing that, the latest other than the one that is `asking`."""
    if not (found := conversations(store)):
        raise CtxError("no conversation has been recorded in this project")
    with_work = [known for known in found if known.has_work]
    return (with_work or [known for known in found if known.id != asking] or found)[0]


def describe(store: Store, conversation: Conversation) -> dict[str, list[str]]:
    parts = snapshot.sections(State(store, conversation.id), "")
    return {part.title: [item.whole for item in part.items] for part in parts}


def text(store: Store, conversation: Conversation, size: int) -> str:
    others = [other for other in conversations(store) if other.id != conversation.id][:_MAX_LISTED]
    listed = "".join(f'\n- {other}: "{other.first_request}"' for other in others)
    return (
        f"[ctx] Working state of conversation {conversation}; quotes are the user's words.\n"
        + snapshot.cut(snapshot.sections(State(store, conversation.id), ""), size)
        + (f"\nOther conversations (ctx recall --session ID):{listed}" if others else "")
    )


def forget_one(store: Store, name: str) -> None:
    from ctxsieve.store.purge import forget

    entry = log.named(store, name)
    # Its repeats would take its place, and stored snapshots may quote it.
    where = "session = ? AND (kind = ? OR (kind, subject, text) = (?, ?, ?))"
    forget(store, where, entry.session, log.SNAPSHOT, entry.kind, entry.subject, entry.text)
