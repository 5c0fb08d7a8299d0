"""Listing the project's conversations, giving back the working state of one, and deleting a memory."""

import time
from dataclasses import dataclass

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import DAY, age, byte_size, shorten
from ctxsieve.memory import layout, log, quotes, snapshot
from ctxsieve.memory.search import SOURCE
from ctxsieve.memory.state import State
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store

_OPENING = "[ctx] Working state of this conversation."
_HISTORY = f'ctx_show opens any id here; ctx_search with source "{SOURCE}" finds more.'
_MAX_LISTED = 8
_SHORT_ID = 8


def restore(store: Store, root: str, session: str, agent: str, has_summary: bool = False) -> tuple[str, str]:
    """The text to inject, and the handle of the whole state if that text has had to leave some out."""
    parts = snapshot.sections(State(store, session, agent, root), has_summary)
    if not any(part.title not in snapshot.BACKGROUND for part in parts):
        return "", ""
    heading = f"{_OPENING} {_HISTORY}\n"
    whole = layout.whole(parts)
    if byte_size(heading + whole) <= snapshot.MAX_BYTES:
        return heading + whole, ""
    handle = entries.try_put(store, whole, "working state")
    heading = f"{_OPENING} Uncut: {handle}. {_HISTORY}\n" if handle else heading
    return heading + layout.cut(parts, snapshot.MAX_BYTES - len(heading)), handle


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
    oldest = time.time() - max(1, store.settings.messages_keep_days) * DAY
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
    """The keys are public, so they do not follow the snapshot's titles."""
    state = State(store, conversation.id)
    latest = quotes.latest_request(state.messages)
    quoted = {message: quotes.item_of(message, 0).whole for message in state.messages}
    described = {
        "Goal": [text for message, text in quoted.items() if message.is_goal][-1:],
        "Last request": [quoted[latest]] if latest else [],
        "Said before that, latest first": [text for message, text in reversed(quoted.items()) if message is not latest],
        "Instructions, later ones win": [f'"{message.rules}"' for message in state.messages if message.rules],
    }
    for part in snapshot.sections(state):
        if part.title != quotes.TITLE:
            described[part.key or part.title] = [item.whole for item in part.items]
    return {key: texts for key, texts in described.items() if texts}


def text(store: Store, conversation: Conversation, size: int, root: str) -> str:
    others = [other for other in conversations(store) if other.id != conversation.id][:_MAX_LISTED]
    listed = "".join(f'\n- {other}: "{other.first_request}"' for other in others)
    return (
        f"[ctx] Working state of conversation {conversation}.\n"
        + layout.cut(snapshot.sections(State(store, conversation.id, root=root)), size)
        + (f"\nOther conversations (ctx recall --session ID):{listed}" if others else "")
    )


def forget_one(store: Store, name: str) -> None:
    from ctxsieve.store.purge import forget

    entry = log.named(store, name)
    # Its repeats would take its place, and stored snapshots may quote it.
    where = "session = ? AND (kind = ? OR (kind, subject, text) = (?, ?, ?))"
    forget(store, where, entry.session, log.SNAPSHOT, entry.kind, entry.subject, entry.text)
