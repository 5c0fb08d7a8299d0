"""Keeping an agent's window up to date at starts, compactions, prompts and edits."""

from ctxsieve.conversation import events, mentions, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ShownResult
from ctxsieve.store import savings


def handle(context: HookContext, reply: Reply) -> None:
    settings = context.settings
    if not (settings.sieve_enabled or settings.blueprint_hooks or settings.finder_enabled):
        return  # no job would read the window
    if context.event.kind == events.PROMPT:
        _track_prompt(context, context.event.prompt[:50_000])
    elif context.event.kind == events.AFTER_TOOL:
        _track_edit(context)
    else:
        _track_start(context)


def _track_start(context: HookContext) -> None:
    """A start or a compaction empties the windows of all the conversation's agents."""
    event = context.event
    context.window.save(ShownResult(window.RESET))
    if event.inherits:
        context.window.save(ShownResult(window.INHERITED))
    if event.is_new:
        size = savings.fixed_bytes(event.defers_tools)
        savings.record(context.store, event.session, savings.INJECTED, 0, size, event.time)


def _track_prompt(context: HookContext, prompt: str) -> None:
    shown = ShownResult(window.PROMPTED)
    shown.mark(window.WORDS, mentions.words(prompt))
    shown.mark(window.NAMES, mentions.identifiers(prompt))
    shown.mark(window.FILES, mentions.named_paths(prompt))
    shown.mark(window.PLACES, mentions.places(prompt))
    context.window.save(shown)


def _track_edit(context: HookContext) -> None:
    from ctxsieve.conversation import edits
    from ctxsieve.conversation.overlap import line_hashes

    call = context.event.call
    shown = ShownResult(window.EDITED, len(call.old_text) + len(call.new_text))
    shown.edits = True
    file = context.window.file_key(call.path)
    if call.kind == events.WRITE:  # the model has seen what it wrote
        for kind in (window.SHOWN, window.FULL_VERSION):
            shown.mark(kind, line_hashes(call.new_text.split("\n")), file, first=1)
    else:
        shown.mark(window.NAMES, mentions.identifiers(call.old_text) ^ mentions.identifiers(call.new_text))
        edits.mark(shown, context.event, file)
    context.window.save(shown)
