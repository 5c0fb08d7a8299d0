"""After a command, a search or another server's tool has run: put something shorter in place of its result."""

from __future__ import annotations

from ctxsieve.core.units import byte_size
from ctxsieve.hooks import events, window
from ctxsieve.hooks.events import Reply
from ctxsieve.hooks.window import Record, Window
from ctxsieve.sieve import focus, overlap
from ctxsieve.store import accounts

SOURCES = {events.SHELL: accounts.SHELL, events.SEARCH: accounts.SEARCHES, events.FOREIGN: accounts.FOREIGN}
_SEARCHERS = ("grep ", "rg ")
# A search with more hits than this points nowhere in particular.
_MAX_PLACES = 40


def after_tool(view: Window, text: str) -> Reply:
    tool = view.event.tool
    if _is_switched_off(view):
        return Reply()
    record = Record(SOURCES[tool.kind], tool.baseline)
    shown = None
    record.is_follow_up = view.is_asked_again()
    big = tool.spill or byte_size(text) > view.store.settings.sieve_small_bytes
    if big and tool.is_replaceable and not text.startswith("[ctx] "):
        from ctxsieve.hooks.shorten import shorten

        shown = shorten(view, record, text)
        if shown is not None and not tool.can_be_replaced_by(shown):
            shown, record.how, record.size = None, window.WHOLE, tool.baseline
    tool.handle = record.handle or ""
    remember(view, record, text if shown is None else shown)
    reply = Reply(None if shown == text else shown)
    if big and not tool.is_replaceable and view.event.needs_hint and view.event.can_inject:
        from ctxsieve.hooks.routing import hint

        reply.context = hint(view)
    return reply


def _is_switched_off(view: Window) -> bool:
    tool, settings = view.event.tool, view.store.settings
    if not (settings.sieve_skip or "ctx" in tool.label.lower()):
        return False  # known without parsing the command line
    from ctxsieve.sieve.intent import Intent

    return Intent(tool.label, tool.kind == events.SHELL).is_exempt(settings)


def remember(view: Window, record: Record, shown: str) -> None:
    """Save what the model got, and what it tells of the task."""
    tool = view.event.tool
    if tool.kind == events.SHELL:
        _note_command(view, record, shown)
    is_seen = record.size >= len(shown) and not tool.is_for_script
    if tool.kind != events.SEARCH and shown.count("\n") >= overlap.MIN_LINES and is_seen:
        record.mark(window.SHOWN, overlap.line_hashes(shown.split("\n")))
    sought = tool.pattern or (tool.label if any(word in tool.label for word in _SEARCHERS) else "")
    record.mark(window.WORDS, focus.words(sought))
    record.mark(window.NAMES, focus.identifiers(sought + " " + shown * (tool.failed or "FAIL" in shown)))
    if tool.kind != events.FOREIGN and len(places := focus.places(shown[:12_000])) <= 2 * _MAX_PLACES:
        record.mark(window.PLACES, places)
    view.save(record)


def _note_command(view: Window, record: Record, shown: str) -> None:
    """Did it edit, or print part of a file? Parsing takes time, so only once something has been shortened."""
    if not any(row["how"] for row in view.rows):
        return
    from ctxsieve.hooks import known
    from ctxsieve.sieve.intent import Intent

    intent = Intent(view.event.tool.label)
    record.edits = intent.edits
    if record.how == window.WHOLE and len(intent.files) == 1 and not view.event.tool.is_for_script:
        file, lines = view.file_key(intent.files[0]), shown.split("\n")
        record.is_follow_up |= known.fetches_fold(view, file, lines)
        record.mark(window.SHOWN, overlap.line_hashes(lines), file, first=1)
