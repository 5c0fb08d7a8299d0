"""Sifting a result that is not small, in the light of the conversation so far."""

from __future__ import annotations

from ctxsieve.core.errors import CtxError
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.terminal import clean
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
    call.wants_whole = record.is_follow_up
    call.scale = view.wariness(window.DIGESTED)
    if any(map(view.prompt_names, call.intent.files)):
        call.intent.kind = intents.READ
    shown = None
    if not (call.wants_whole or tool.spill) and (tool.kind == events.SEARCH or call.intent.searches):
        from ctxsieve.hooks.searches import regroup

        shown = regroup(view, record, call, text)
    if shown is None and event.can_fetch:
        # Each result is numbered apart, so that a run stitched from two shows its seam.
        call.earlier = [(mark.result << 20, mark.numbers) for mark in view.in_view(window.SHOWN)]
        call.last_lines = next((mark.numbers for mark in view.in_view(window.VERSION, fingerprint(tool.label))), None)
        call.last_run = _last_run(view)
        digest = sift(Blob(tool.spill).raw() if tool.spill else [text.encode(errors="replace")], call, view.store)
        if digest:
            shown, record.handle = digest.text, digest.handle
            record.how = window.WHOLE if call.wants_whole else window.DIGESTED
    hashes = line_hashes(clean(text).removesuffix("\n").split("\n")) if len(text) <= tool.room else []
    record.mark(window.VERSION, hashes, fingerprint(tool.label))
    if call.origin and shown is None and not tool.spill:
        record.mark(window.SHOWN, hashes, view.file_key(call.origin), first=1)
    elif call.origin and record.handle and call.intent.kind != intents.READ:  # so that the write guard knows
        record.mark(window.HIDDEN, line_hashes(text.split("\n", 2000)), view.file_key(call.origin))
    if shown is not None:
        record.size = byte_size(shown)
    return shown


def _last_run(view: Window) -> Blob | None:
    last = view.last_run()
    try:
        return entries.get(view.store, last["handle"]) if last and last["handle"] else None
    except CtxError:
        return None  # it has expired, so there is nothing to compare with
