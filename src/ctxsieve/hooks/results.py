"""After a tool has run: put a digest in place of a big result."""

from __future__ import annotations

from collections.abc import Iterable

from ctxsieve.core.units import byte_size
from ctxsieve.hooks import events, repeats
from ctxsieve.hooks.events import Event, Reply
from ctxsieve.sieve.pipeline import MARK, Call, Digest, sift
from ctxsieve.store.blob import Blob
from ctxsieve.store.project import Store


def after_tool(event: Event, store: Store) -> Reply:
    tool, reply = event.tool, Reply()
    if tool.kind == events.EDIT:
        repeats.note_edit(store, event.session)
    if tool.text is None or tool.text.startswith(MARK):
        return reply
    if tool.kind == events.SHELL:
        call = Call.of_command(tool.label, event.cwd, tool.room, tool.exit_code)
    else:
        call = Call(tool.label, event.cwd, tool.room)
    call.host_pages = True
    big = tool.spill or byte_size(tool.text) > store.settings.sieve_threshold_bytes
    if big and event.can_fetch and not tool.failed:
        chunks = Blob(tool.spill).raw() if tool.spill else [tool.text.encode(errors="replace")]
        digest = shorten(chunks, call, store, event)
        reply.result = digest.text if digest else None
    if reply.result is None and repeats.edits(call.intent.commands):
        repeats.note_edit(store, event.session)
    return reply


def shorten(chunks: Iterable[bytes], call: Call, store: Store, event: Event) -> Digest | None:
    """Sift a result within a conversation, where a repeated call gets it whole."""
    if call.is_exempt(store.settings):
        return None
    who = (event.session, event.agent, event.tool.identity)
    call.wants_whole = bool(event.session) and repeats.was_shortened(store, *who)
    digest = sift(chunks, call, store)
    if digest and not call.wants_whole:
        repeats.note_shortened(store, *who)
    return digest
