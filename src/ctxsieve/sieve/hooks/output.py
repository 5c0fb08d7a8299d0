"""After a command, a search or another server's tool has run: put something shorter in place of its result.

Most results are small, so what shortens a big one is imported only when it is needed.
"""

from __future__ import annotations

from ctxsieve.conversation import events, mentions, overlap, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.sieve.hooks import file_views
from ctxsieve.store import savings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.sieve.request import DigestRequest

SOURCES = {events.SHELL: savings.SHELL, events.SEARCH: savings.SEARCHES, events.EXTERNAL: savings.EXTERNAL}
_SEARCHERS = ("grep ", "rg ")
_MAX_PLACES = 40  # a search with more hits than this points nowhere in particular


def handle(context: HookContext, reply: Reply) -> None:
    event = context.event
    text = event.result.text or ""
    if reply.result_is_settled or _is_switched_off(context):
        return
    shown = ShownResult(SOURCES[event.call.kind], event.limits.baseline)
    shown.is_follow_up = context.window.is_asked_again()
    is_big = event.result.overflow_file or byte_size(text) > context.settings.sieve_small_bytes
    replacement = None
    if is_big and event.limits.is_replaceable and not text.startswith("[ctx] "):
        replacement = shorten(context, shown, text)
        if replacement is not None and not event.limits.allow(replacement):
            replacement = None
            shown.method = window.WHOLE
            shown.size = event.limits.baseline
    event.result.handle = shown.handle or ""
    remember(context, shown, text if replacement is None else replacement)
    if replacement != text:
        reply.result = replacement
    if is_big and not event.limits.is_replaceable and event.needs_hint and event.can_inject:
        from ctxsieve.sieve.hooks import hints

        hints.after_big_result(context, reply)


def _is_switched_off(context: HookContext) -> bool:
    call = context.event.call
    if not (context.settings.sieve_skip or "ctx" in call.label.lower()):
        return False  # known without parsing the command line
    from ctxsieve.sieve.command_kind import CommandKind

    return CommandKind(call.label, call.kind == events.SHELL).is_exempt(context.settings)


def shorten(context: HookContext, shown: ShownResult, text: str) -> str | None:
    """What to show in place of the event's result, if anything. `shown` is brought up to date."""
    from ctxsieve.conversation.earlier_outputs import EarlierOutputs, mark_output
    from ctxsieve.conversation.printed_files import printed_file
    from ctxsieve.core.ansi import clean
    from ctxsieve.sieve.command_kind import READ

    event = context.event
    request = _request(context, shown.is_follow_up)
    if request.command_kind.is_exempt(context.settings):
        return None
    if any(map(context.window.prompt_names, request.command_kind.files)):
        request.command_kind.kind = READ
    hashes = []
    if not event.result.overflow_file:
        hashes = overlap.line_hashes(clean(text).removesuffix("\n").split("\n"))
    if context.settings.sieve_repeats:
        request.earlier = EarlierOutputs(context, hashes, printed_file(event.call.command))
    replacement = None
    is_search = event.call.kind == events.SEARCH or request.command_kind.searches
    if is_search and not (request.wants_whole or event.result.overflow_file):
        from ctxsieve.sieve.hooks.searches import regroup

        replacement = regroup(context, shown, request, text)
    if replacement is None and event.has_ctx_tools:
        replacement = _digest(context, shown, request, text)
    if hashes and not event.result.is_for_script:
        mark_output(shown, event.call.label, hashes)
    if request.origin and replacement is None and len(text) <= event.limits.max_bytes:
        shown.mark(window.SHOWN, hashes, context.window.file_key(request.origin), first=1)
    elif request.origin and shown.handle and request.command_kind.kind != READ:  # so that the write guard knows
        shown.mark(window.HIDDEN, overlap.line_hashes(text.split("\n", 2000)), context.window.file_key(request.origin))
    if replacement is not None:
        shown.size = byte_size(replacement)
    return replacement


def _request(context: HookContext, wants_whole: bool) -> DigestRequest:
    from ctxsieve.sieve.request import DigestRequest

    event = context.event
    if event.call.kind == events.SHELL:
        request = DigestRequest.of_command(event.call.label, event.cwd, event.limits.max_bytes, event.result.exit_code)
    else:
        request = DigestRequest(event.call.label, event.cwd, event.limits.max_bytes)
    request.is_partial = event.result.is_partial
    request.wants_whole = wants_whole
    request.backoff_factor = context.window.backoff_factor(window.DIGESTED)
    return request


def _digest(context: HookContext, shown: ShownResult, request: DigestRequest, text: str) -> str | None:
    from ctxsieve.sieve.pipeline import store_and_digest
    from ctxsieve.store.blob import Blob

    overflow_file = context.event.result.overflow_file
    chunks = Blob(overflow_file).raw() if overflow_file else [text.encode(errors="replace")]
    if not (digest := store_and_digest(chunks, request, context.store)):
        return None
    shown.handle = digest.handle
    shown.method = window.WHOLE if request.wants_whole else window.DIGESTED
    return digest.text


def remember(context: HookContext, shown: ShownResult, text: str) -> None:
    """Save the text that the model got, and what it says about the task."""
    call, result = context.event.call, context.event.result
    # Parsing a command takes time, and matters only once something has been shortened.
    if call.kind == events.SHELL and any(row["how"] for row in context.window.rows):
        _remember_command(context, shown, text)
    is_seen = shown.size >= len(text) and not result.is_for_script
    if call.kind != events.SEARCH and text.count("\n") >= overlap.MIN_LINES and is_seen:
        shown.mark(window.SHOWN, overlap.line_hashes(text.split("\n")))
    if context.settings.sieve_repeats and not result.is_for_script:
        file_views.mark(context, shown, text)
    sought = call.pattern or (call.label if any(word in call.label for word in _SEARCHERS) else "")
    failure = text if result.failed or "FAIL" in text else ""
    shown.mark(window.WORDS, mentions.words(sought))
    shown.mark(window.NAMES, mentions.identifiers(f"{sought} {failure}"))
    if call.kind != events.EXTERNAL and len(places := mentions.places(text[:12_000])) <= 2 * _MAX_PLACES:
        shown.mark(window.PLACES, places)
    context.window.save(shown)


def _remember_command(context: HookContext, shown: ShownResult, text: str) -> None:
    """Did the command edit files, or print part of one?"""
    from ctxsieve.conversation import seen_lines
    from ctxsieve.shell.effects import edits_files
    from ctxsieve.sieve.command_kind import CommandKind

    shown.edits = edits_files(context.event.call.posix_command)
    printed = CommandKind(context.event.call.command).files
    if shown.method == window.WHOLE and len(printed) == 1 and not context.event.result.is_for_script:
        file = context.window.file_key(printed[0])
        lines = text.split("\n")
        shown.is_follow_up |= seen_lines.fetches_fold(context.window, file, lines)
        shown.mark(window.SHOWN, overlap.line_hashes(lines), file, first=1)
