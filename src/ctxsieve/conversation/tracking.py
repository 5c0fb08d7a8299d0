"""Keeping an agent's window true at the events that have no result to shorten."""

from __future__ import annotations

from ctxsieve.conversation import events, mentions, window
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.store import savings


def note_start(view: ContextWindow) -> None:
    """A start or a compaction empties the windows of all the conversation's agents."""
    event = view.event
    agent, event.agent = event.agent, ""
    view.save(ShownResult(window.RESET))
    if event.inherits:
        view.save(ShownResult(window.INHERITED))
    event.agent = agent
    if event.is_new:
        savings.record(view.store, event.session, savings.INJECTED, 0, savings.FIXED_BYTES, event.time)


def note_prompt(view: ContextWindow, prompt: str) -> None:
    record = ShownResult(window.PROMPT)
    record.mark(window.WORDS, mentions.words(prompt))
    record.mark(window.NAMES, mentions.identifiers(prompt))
    record.mark(window.FILES, mentions.named_paths(prompt))
    record.mark(window.PLACES, mentions.places(prompt))
    view.save(record)


def note_edit(view: ContextWindow) -> None:
    from ctxsieve.conversation.overlap import line_hashes, triples

    tool = view.event.tool
    record = ShownResult(window.EDIT, len(tool.old_text) + len(tool.new_text))
    record.edits = True
    file = view.file_key(tool.path)
    if tool.kind == events.WRITE:  # the model has seen what it wrote
        for kind in (window.SHOWN, window.VERSION):
            record.mark(kind, line_hashes(tool.new_text.split("\n")), file, first=1)
    else:
        record.mark(window.NAMES, mentions.identifiers(tool.old_text) ^ mentions.identifiers(tool.new_text))
        for before, after in tool.hunks or [(tool.old_text.split("\n"), tool.new_text.split("\n"))]:
            record.mark(window.REPLACED, {*triples(line_hashes(before))} - {*triples(line_hashes(after))}, file)
            record.mark(window.SHOWN, line_hashes(after), file, first=1)
    view.save(record)
