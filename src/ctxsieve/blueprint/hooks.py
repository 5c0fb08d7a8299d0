"""`blueprint.hooks = true`: inject the next phase, fold big planning docs, guard the ledger and record the work."""

import os

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.conversation import events
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, Reply, ToolCall
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import configured_folder


def handle(context: HookContext, reply: Reply) -> None:
    event = context.event
    paths = BlueprintPaths(configured_folder(event.project) or event.project, context.settings)
    if event.kind == events.START:
        _at_start(context, paths, reply)
    elif event.kind == events.BEFORE_TOOL:
        _before_tool(event, paths, reply)
    elif event.kind == events.END:
        from ctxsieve.blueprint.ledger import auto_entry

        auto_entry.end(paths, event.session)
    elif event.call.kind == events.READ and event.result.text is not None:
        _after_read(context, paths, reply)


def _at_start(context: HookContext, paths: BlueprintPaths, reply: Reply) -> None:
    from ctxsieve.blueprint import injection
    from ctxsieve.blueprint.ledger import auto_entry

    names = (context.settings.project_phase_file, context.settings.project_ledger_file)
    if not any(os.path.exists(paths.path(name)) for name in names):
        return  # user-level settings opt in for every project, including those with no planning docs
    try:
        auto_entry.begin(paths, context.event.session)
        if context.event.can_inject:
            reply.add_context(context.count_injected(injection.next_phase(paths)))
    except (CtxError, OSError) as error:
        reply.notice = f"ctx gave the agent no phase: {error}"


def _after_read(context: HookContext, paths: BlueprintPaths, reply: Reply) -> None:
    file_key = context.window.file_key
    if file_key(context.event.call.path) in (file_key(paths.path(name)) for name in paths.names):
        from ctxsieve.blueprint import injection
        from ctxsieve.sieve.hooks import reads

        reads.handle(context, reply, lambda lines: injection.folds(paths, lines))


def _before_tool(event: Event, paths: BlueprintPaths, reply: Reply) -> None:
    from ctxsieve.blueprint.ledger import auto_entry

    ledger = paths.path(paths.settings.project_ledger_file)
    if os.path.isfile(ledger) and _rewrites(event.call, event.cwd, ledger):
        reply.denial = (
            f"[ctx] Not run: {os.path.basename(ledger)} is append-only, and this would change or remove its entries. "
            "To add or correct something, write a new entry with append_ledger_entry or `ctx append-ledger`."
        )
    elif _may_change_files(event.call):
        auto_entry.note_action(paths, event.session)


def _rewrites(call: ToolCall, cwd: str, ledger: str) -> bool:
    if call.kind == events.SHELL:
        from ctxsieve.shell.effects import overwrites

        return overwrites(call.posix_command, cwd, ledger)
    path = os.path.join(cwd, call.path)
    if not (call.writes_file and os.path.exists(path) and os.path.samefile(path, ledger)):
        return False
    from ctxsieve.blueprint.document import read_lines
    from ctxsieve.blueprint.ledger import entries
    from ctxsieve.core.text import with_line_feeds

    lines = read_lines(ledger)
    present = "\n".join(lines) + "\n"
    old, new = (with_line_feeds(text).removeprefix("\ufeff") for text in (call.old_text, call.new_text))
    if old and old not in present:
        return True  # several edits at once, whose result is not known
    result = present.replace(old, new) if old else new
    if entries.conflict_line(lines):  # resolving it takes more than an append, but must keep every entry
        kept = {entry.text for entry in entries.parse(result.split("\n"))}
        return any(entry.text not in kept for entry in entries.parse(lines))
    return bool(present.strip()) and not (result + "\n").startswith(present.rstrip("\n") + "\n")


def _may_change_files(call: ToolCall) -> bool:
    if call.kind != events.SHELL:
        return call.writes_file or "execute" in call.name
    from ctxsieve.shell.effects import only_reads

    return not only_reads(call.posix_command)
