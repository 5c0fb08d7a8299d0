"""`blueprint.hooks = true`: give the next phase, fold big planning docs, guard the ledger and note the work."""

from __future__ import annotations

import os

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.conversation import events
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ContextWindow
from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size
from ctxsieve.store import savings

_LOOKERS = ("cd", "pwd", "ls", "cat", "head", "tail", "wc", "grep", "rg", "echo")
_GIT_LOOKERS = [["git", verb] for verb in ("status", "log", "diff", "show", "blame")]


def after(view: ContextWindow) -> Reply | None:
    """None if the event is left to the sieve."""
    kind, tool = view.event.kind, view.event.tool
    if kind == events.START:
        reply = Reply()
        reply.context = _at_start(view)
        return reply
    if kind == events.END:
        from ctxsieve.blueprint.ledger import auto_entry

        auto_entry.end(_plan(view), view.event.session)
    return _after_read(view, tool.text) if tool.kind == events.READ and tool.text is not None else None


def _at_start(view: ContextWindow) -> str:
    """The text to inject. What is wrong with the docs goes to the user, as a notice."""
    from ctxsieve.blueprint import injection
    from ctxsieve.blueprint.ledger import auto_entry

    plan, text = _plan(view), ""
    names = (plan.settings.project_phase_file, plan.settings.project_ledger_file)
    if not any(os.path.exists(plan.path(name)) for name in names):
        return ""  # the user's own settings opt in for every project, also those with no plan
    try:
        auto_entry.begin(plan, view.event.session)
        text = injection.next_phase(plan) if view.event.can_inject else ""
    except (CtxError, OSError) as error:
        view.store.notices.append(f"ctx gave the agent no phase: {error}")
    if text:
        savings.record(view.store, view.event.session, savings.INJECTED, 0, byte_size(text), view.event.time)
    return text


def _after_read(view: ContextWindow, text: str) -> Reply | None:
    """None unless the file is one of the blueprint's."""
    plan = _plan(view)
    if view.file_key(view.event.tool.path) not in (view.file_key(plan.path(name)) for name in plan.names):
        return None
    from ctxsieve.blueprint import injection
    from ctxsieve.sieve.hooks import reads

    return reads.after_read(view, text, lambda lines: injection.folds(plan, lines))


def before_tool(view: ContextWindow) -> str:
    """Why the call must not run, or ''."""
    from ctxsieve.blueprint.ledger import auto_entry

    plan, tool = _plan(view), view.event.tool
    ledger = plan.path(plan.settings.project_ledger_file)
    if os.path.isfile(ledger) and _rewrites(view, ledger):
        return (
            f"[ctx] Not run: {os.path.basename(ledger)} is append-only, and this would change or remove its entries. "
            "To add or correct something, write a new entry with append_ledger_entry or `ctx append-ledger`."
        )
    if _may_change_files(tool):
        auto_entry.note_action(plan, view.event.session)
    return ""


def _plan(view: ContextWindow) -> BlueprintPaths:
    return BlueprintPaths(settings.configured_folder(view.event.project) or view.event.project, view.store.settings)


def _rewrites(view: ContextWindow, ledger: str) -> bool:
    tool = view.event.tool
    if tool.kind == events.SHELL:
        from ctxsieve.shell.effects import overwrites

        return overwrites(tool.label, view.event.cwd, ledger)
    path = os.path.join(view.event.cwd, tool.path)
    if tool.kind not in (events.WRITE, events.EDIT) or not (os.path.exists(path) and os.path.samefile(path, ledger)):
        return False
    from ctxsieve.blueprint.document import read_lines
    from ctxsieve.core.text import with_line_feeds

    present = "\n".join(read_lines(ledger)) + "\n"
    old, new = (with_line_feeds(text).removeprefix("\ufeff") for text in (tool.old_text, tool.new_text))
    if old and old not in present:
        return True  # several edits at once, whose result is not known
    result = present.replace(old, new) if old else new
    return bool(present.strip()) and not (result + "\n").startswith(present.rstrip("\n") + "\n")


def _may_change_files(tool: events.Tool) -> bool:
    if tool.kind != events.SHELL:
        return tool.kind in (events.WRITE, events.EDIT) or "execute" in tool.label.partition(" ")[0]
    from ctxsieve.shell.scanner import pipelines

    return any(
        command.writes or not (command.program in _LOOKERS or command.words[:2] in _GIT_LOOKERS)
        for pipeline in pipelines(tool.label)
        for command in pipeline
    )
