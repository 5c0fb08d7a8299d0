"""After a command, a search or another server's tool has run: put something shorter in place of its result."""

from __future__ import annotations

from ctxsieve.conversation import events, mentions, overlap, window
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.overlap import line_hashes
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core.ansi import clean
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.hashing import fingerprint
from ctxsieve.sieve import command_kind as intents
from ctxsieve.sieve.pipeline import DigestRequest, store_and_digest
from ctxsieve.store import entries, savings
from ctxsieve.store.blob import Blob


def shorten(view: ContextWindow, record: ShownResult, text: str) -> str | None:
    """What to show in place of the event's result, if anything. `record` is brought up to date."""
    event, tool = view.event, view.event.tool
    if tool.kind == events.SHELL:
        call = DigestRequest.of_command(tool.label, event.cwd, tool.max_bytes, tool.exit_code)
    else:
        call = DigestRequest(tool.label, event.cwd, tool.max_bytes)
    if call.intent.is_exempt(view.store.settings):
        return None
    call.host_pages = not tool.failed
    call.wants_whole = record.is_follow_up
    call.backoff_factor = view.backoff_factor(window.DIGESTED)
    if any(map(view.prompt_names, call.intent.files)):
        call.intent.kind = intents.READ
    shown = None
    if not (call.wants_whole or tool.spill) and (tool.kind == events.SEARCH or call.intent.searches):
        from ctxsieve.sieve.hooks.searches import regroup

        shown = regroup(view, record, call, text)
    if shown is None and event.has_ctx_tools:
        # Each result is numbered apart, so that a run stitched from two shows its seam.
        call.earlier = [(mark.result << 20, mark.numbers) for mark in view.in_view(window.SHOWN)]
        call.last_lines = next((mark.numbers for mark in view.in_view(window.VERSION, fingerprint(tool.label))), None)
        call.last_run = _last_run(view)
        digest = store_and_digest(
            Blob(tool.spill).raw() if tool.spill else [text.encode(errors="replace")], call, view.store
        )
        if digest:
            shown, record.handle = digest.text, digest.handle
            record.how = window.WHOLE if call.wants_whole else window.DIGESTED
    hashes = line_hashes(clean(text).removesuffix("\n").split("\n")) if len(text) <= tool.max_bytes else []
    record.mark(window.VERSION, hashes, fingerprint(tool.label))
    if call.origin and shown is None and not tool.spill:
        record.mark(window.SHOWN, hashes, view.file_key(call.origin), first=1)
    elif call.origin and record.handle and call.intent.kind != intents.READ:  # so that the write guard knows
        record.mark(window.HIDDEN, line_hashes(text.split("\n", 2000)), view.file_key(call.origin))
    if shown is not None:
        record.size = byte_size(shown)
    return shown


def _last_run(view: ContextWindow) -> Blob | None:
    last = view.last_run()
    try:
        return entries.get(view.store, last["handle"]) if last and last["handle"] else None
    except CtxError:
        return None  # it has expired, so there is nothing to compare with


SOURCES = {events.SHELL: savings.SHELL, events.SEARCH: savings.SEARCHES, events.EXTERNAL: savings.EXTERNAL}
_SEARCHERS = ("grep ", "rg ")
# A search with more hits than this points nowhere in particular.
_MAX_PLACES = 40


def after_tool(view: ContextWindow, text: str) -> Reply:
    tool = view.event.tool
    if _is_switched_off(view):
        return Reply()
    record = ShownResult(SOURCES[tool.kind], tool.baseline)
    shown = None
    record.is_follow_up = view.is_asked_again()
    big = tool.spill or byte_size(text) > view.store.settings.sieve_small_bytes
    if big and tool.is_replaceable and not text.startswith("[ctx] "):
        shown = shorten(view, record, text)
        if shown is not None and not tool.can_be_replaced_by(shown):
            shown, record.how, record.size = None, window.WHOLE, tool.baseline
    tool.handle = record.handle or ""
    remember(view, record, text if shown is None else shown)
    reply = Reply(None if shown == text else shown)
    if big and not tool.is_replaceable and view.event.needs_hint and view.event.can_inject:
        from ctxsieve.sieve.hooks.routing import hint

        reply.context = hint(view)
    return reply


def _is_switched_off(view: ContextWindow) -> bool:
    tool, settings = view.event.tool, view.store.settings
    if not (settings.sieve_skip or "ctx" in tool.label.lower()):
        return False  # known without parsing the command line
    from ctxsieve.sieve.command_kind import CommandKind

    return CommandKind(tool.label, tool.kind == events.SHELL).is_exempt(settings)


def remember(view: ContextWindow, record: ShownResult, shown: str) -> None:
    """Save what the model got, and what it tells of the task."""
    tool = view.event.tool
    if tool.kind == events.SHELL:
        _note_command(view, record, shown)
    is_seen = record.size >= len(shown) and not tool.is_for_script
    if tool.kind != events.SEARCH and shown.count("\n") >= overlap.MIN_LINES and is_seen:
        record.mark(window.SHOWN, overlap.line_hashes(shown.split("\n")))
    sought = tool.pattern or (tool.label if any(word in tool.label for word in _SEARCHERS) else "")
    record.mark(window.WORDS, mentions.words(sought))
    record.mark(window.NAMES, mentions.identifiers(sought + " " + shown * (tool.failed or "FAIL" in shown)))
    if tool.kind != events.EXTERNAL and len(places := mentions.places(shown[:12_000])) <= 2 * _MAX_PLACES:
        record.mark(window.PLACES, places)
    view.save(record)


def _note_command(view: ContextWindow, record: ShownResult, shown: str) -> None:
    """Did it edit, or print part of a file? Parsing takes time, so only once something has been shortened."""
    if not any(row["how"] for row in view.rows):
        return
    from ctxsieve.conversation import seen_lines
    from ctxsieve.sieve.command_kind import CommandKind

    intent = CommandKind(view.event.tool.label)
    record.edits = intent.edits
    if record.how == window.WHOLE and len(intent.files) == 1 and not view.event.tool.is_for_script:
        file, lines = view.file_key(intent.files[0]), shown.split("\n")
        record.is_follow_up |= seen_lines.fetches_fold(view, file, lines)
        record.mark(window.SHOWN, overlap.line_hashes(lines), file, first=1)
