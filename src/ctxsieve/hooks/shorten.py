"""Sifting a result that is not small, in the light of the conversation so far."""

from __future__ import annotations

from ctxsieve.core.errors import CtxError
from ctxsieve.core.units import byte_size
from ctxsieve.hooks import events, window
from ctxsieve.hooks.window import Record, Window
from ctxsieve.sieve import intent as intents
from ctxsieve.sieve.overlap import line_hashes
from ctxsieve.sieve.pipeline import Call, sift
from ctxsieve.store import entries
from ctxsieve.store.blob import Blob


def shorten(view: Window, record: Record, text: str) -> str | None:
    """What to show in place of the event's result, if anything. `record` is brought up to date."""
    event, tool = view.event, view.event.tool
    if tool.kind == events.SHELL:
        call = Call.of_command(tool.label, event.cwd, tool.room, tool.exit_code)
    else:
        call = Call(tool.label, event.cwd, tool.room)
    if call.intent.is_exempt(view.store.settings):
        return None
    call.host_pages = not tool.failed
    call.wants_whole = bool(record.follow_up)
    call.scale = view.wariness(window.DIGESTED)
    if any(map(view.prompt_names, call.intent.files)):
        call.intent.kind = intents.READ
    shown = None
    if not (call.wants_whole or tool.spill) and (tool.kind == events.SEARCH or call.intent.searches):
        from ctxsieve.hooks.searches import regroup

        shown = regroup(view, record, call, text)
    if shown is None and event.can_fetch:
        call.earlier = [mark.numbers for mark in view.in_view(window.SHOWN)]
        call.last_run = _last_run(view)
        digest = sift(Blob(tool.spill).raw() if tool.spill else [text.encode(errors="replace")], call, view.store)
        if digest:
            shown, record.handle = digest.text, digest.handle
            record.how = window.WHOLE if call.wants_whole else window.DIGESTED
    if shown is None and call.origin and not tool.spill:
        record.mark(window.SHOWN, line_hashes(text.split("\n")), view.file_key(call.origin), first=1)
    if shown is not None:
        record.size = byte_size(shown)
        record.follow_up = record.size * call.wants_whole
    return shown


def _last_run(view: Window) -> Blob | None:
    last = view.last_run()
    try:
        return entries.get(view.store, last["handle"]) if last and last["handle"] else None
    except CtxError:
        return None  # it has expired, so there is nothing to compare with
