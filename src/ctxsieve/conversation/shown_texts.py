"""Each text that ctx has put before a model, for `ctx log`. This module owns the table `shown_texts`."""

import os
import sqlite3

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size, counted, shorten
from ctxsieve.store.project_store import Store

REPLACED, RETIRED, INJECTED, DENIED = "replaced", "retired", "injected", "denied"
_LABEL_WIDTH = 200
_OCCASIONS = {
    events.START: "at a start, resume or compaction",
    events.PROMPT: "with a prompt",
    events.SUBAGENT: "for a subagent",
}


def record_reply(store: Store, event: Event, reply: Reply) -> None:
    if reply.result is not None:
        record(store, event, REPLACED, reply.result)
    if reply.denial:
        record(store, event, DENIED, reply.denial)
    if reply.steering:
        record(store, event, INJECTED, reply.steering, "into the request for a summary")
    elif reply.context and event.can_inject:
        record(store, event, INJECTED, reply.context, _OCCASIONS.get(event.kind, ""))
    if event.kind == events.SWEEP and isinstance(replacements := reply.history.get("replacements"), dict):
        stubs = [
            text for each in replacements.values() for text in (*each.get("bodies", {}).values(), each.get("result"))
        ]
        shown = [stub for stub in stubs if stub]
        record(store, event, RETIRED, "\n".join(shown), f"old tool calls, leaving {counted(len(shown), 'stub')}")


def record(store: Store, event: Event, kind: str, text: str, label: str = "") -> None:
    """A failure to write is logged and not raised."""
    from ctxsieve.core.redaction import redact_text

    call = event.call
    path = os.path.join(event.cwd, os.path.expanduser(call.path)) if kind == REPLACED and call.path else ""
    label = label or (f"{call.name} {call.path}" if call.path and not call.pattern else call.label)
    label = shorten(redact_text(label[: _LABEL_WIDTH * 20]), _LABEL_WIDTH)
    baseline = event.limits.baseline if kind == REPLACED else 0
    texts = (each.encode(errors="replace").decode() for each in (label, path, redact_text(text)))
    insert = "INSERT INTO shown_texts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    store.try_write("log", insert, event.session, event.agent, event.time, kind, baseline, byte_size(text), *texts)


def of_session(store: Store, session: str) -> list[sqlite3.Row]:
    """Oldest first, without their texts."""
    columns = "id, agent, created, kind, baseline, size, label"
    return store.rows(f"SELECT {columns} FROM shown_texts WHERE session = ? ORDER BY id", session)


def numbered(store: Store, number: int) -> sqlite3.Row:
    if rows := store.rows("SELECT * FROM shown_texts WHERE id = ?", min(number, 2**62)):
        return rows[0]
    raise CtxError(f"this project's log has no entry {number}; `ctx log` lists them")
