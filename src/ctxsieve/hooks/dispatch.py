"""Sending an event to the module that handles it, which is loaded only then."""

from __future__ import annotations

from ctxsieve.hooks import events, window
from ctxsieve.hooks.events import Event, Reply
from ctxsieve.hooks.window import Record, Window
from ctxsieve.sieve import focus
from ctxsieve.store import accounts
from ctxsieve.store.project import Store


def handle(event: Event, store: Store) -> Reply:
    view, tool = Window(store, event), event.tool
    if store.settings.blueprint_hooks and (reply := _blueprint(view)):
        return reply
    if event.kind == events.BEFORE_TOOL:
        from ctxsieve.hooks.guard import before_tool

        reply = before_tool(view)  # even with the sieve off, since a file may have been folded before
        if store.settings.routing_mode == "enforce" and not reply.denial:
            from ctxsieve.hooks.routing import redirection

            reply.denial = (advice := redirection(event)) and f"[ctx] Not run (routing.mode is enforce). {advice}"
        return reply
    # A folded blueprint file needs the notes on prompts and edits too.
    if not (store.settings.sieve_enabled or (store.settings.blueprint_hooks and tool.text is None)):
        return Reply()
    if event.kind in (events.START, events.COMPACTION):
        event.agent = ""
        view.save(Record(window.RESET))
        if event.inherits:
            view.save(Record(window.INHERITED))
        if event.is_new:
            accounts.book(store, event.session, accounts.INJECTED, 0, accounts.FIXED_BYTES, event.time)
        if event.kind == events.START and store.settings.blueprint_hooks:
            from ctxsieve.hooks.blueprint import at_start

            reply = Reply()
            reply.context = at_start(view)
            return reply
    elif event.kind == events.PROMPT:
        _note_prompt(view, event.prompt[:50_000])
    elif tool.kind in (events.WRITE, events.EDIT):
        _note_edit(view)
    elif tool.kind == events.READ and tool.text is not None:
        from ctxsieve.hooks.reads import after_read

        return after_read(view, tool.text)
    elif tool.text is not None:
        from ctxsieve.hooks.results import after_tool

        return after_tool(view, tool.text)
    return Reply()


def _blueprint(view: Window) -> Reply | None:
    from ctxsieve.hooks import blueprint

    kind, tool = view.event.kind, view.event.tool
    if kind == events.BEFORE_TOOL:
        return Reply(denial=denial) if (denial := blueprint.before_tool(view)) else None
    if kind == events.END:
        blueprint.at_end(view)
    return blueprint.after_read(view, tool.text) if tool.kind == events.READ and tool.text is not None else None


def _note_prompt(view: Window, prompt: str) -> None:
    record = Record(window.PROMPT)
    record.mark(window.WORDS, focus.words(prompt))
    record.mark(window.NAMES, focus.identifiers(prompt))
    record.mark(window.FILES, focus.named_paths(prompt))
    record.mark(window.PLACES, focus.places(prompt))
    view.save(record)


def _note_edit(view: Window) -> None:
    from ctxsieve.sieve.overlap import line_hashes, triples

    tool = view.event.tool
    record = Record(window.EDIT, len(tool.old_text) + len(tool.new_text))
    record.edits = True
    file = view.file_key(tool.path)
    if tool.kind == events.WRITE:  # the model has seen what it wrote
        for kind in (window.SHOWN, window.VERSION):
            record.mark(kind, line_hashes(tool.new_text.split("\n")), file, first=1)
    else:
        record.mark(window.NAMES, focus.identifiers(tool.old_text) ^ focus.identifiers(tool.new_text))
        for before, after in tool.hunks or [(tool.old_text.split("\n"), tool.new_text.split("\n"))]:
            record.mark(window.REPLACED, {*triples(line_hashes(before))} - {*triples(line_hashes(after))}, file)
            record.mark(window.SHOWN, line_hashes(after), file, first=1)
    view.save(record)
