"""Passing an event to each job that it concerns. A job's module is loaded only when it has something to do."""

import sys
from collections.abc import Callable

from ctxsieve.conversation import events, private_text
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, Reply, ToolCall, ToolResult
from ctxsieve.core import database
from ctxsieve.store.project_store import Store


def _may_start_ctx_run(event: Event) -> bool:
    command = event.call.command.lower().replace("`", "")
    return event.kind == events.BEFORE_TOOL and "ctx" in command and "run" in command


def _changes_window(event: Event) -> bool:
    is_edit = event.kind == events.AFTER_TOOL and event.call.writes_file
    return is_edit or event.kind in (events.START, events.COMPACTION, events.PROMPT)


def _may_write(event: Event) -> bool:
    if event.kind != events.BEFORE_TOOL:
        return False
    command = event.call.posix_command.replace("2>", "")
    return event.call.writes_file or ">" in command or "tee " in command


def _is_read(event: Event) -> bool:
    return event.kind == events.AFTER_TOOL and event.result.text is not None and event.call.kind == events.READ


def _is_output(event: Event) -> bool:
    return event.kind == events.AFTER_TOOL and event.result.text is not None and event.call.kind != events.READ


def _concerns_history(event: Event) -> bool:
    if not (event.can_sweep and event.session):
        return False
    if event.kind == events.AFTER_TOOL:
        call = event.call
        return (
            call.kind == events.READ or call.writes_file or call.command.startswith(("cat ", "head ", "tail ", "sed "))
        )
    return event.kind in (events.START, events.COMPACTION, events.HISTORY, events.SWEEP, events.DELETED)


def _concerns_memory(event: Event) -> bool:
    logged = (events.START, events.END, events.COMPACTION, events.PROMPT, events.AFTER_TOOL, events.TURN_END)
    return bool(event.session) and (event.kind in logged or event.restores_before_tools)


def _concerns_finder(event: Event) -> bool:
    if event.kind == events.AFTER_TOOL:
        from ctxsieve.finder import owed

        if owed.exists(event):
            return True
    if event.kind == events.AFTER_TOOL and event.call.command:
        from ctxsieve.shell.effects import edits_files

        return edits_files(event.call.posix_command)
    return event.kind != events.COMPACTION and _changes_window(event)


# In the order in which they run: a module with `handle(context, reply)`, the setting that switches it on,
# and a cheap test of the event.
_JOBS: tuple[tuple[str, str | None, Callable[[Event], bool]], ...] = (
    ("hooks.ctx_run_guard", None, _may_start_ctx_run),
    ("conversation.tracking", None, _changes_window),
    ("blueprint.hooks", "blueprint_hooks", lambda event: True),
    ("sieve.hooks.write_guard", None, _may_write),  # a file may have been folded before the sieve was switched off
    ("sieve.hooks.routing", "enforces_routing", lambda event: event.kind == events.BEFORE_TOOL),
    ("sieve.hooks.hints", "sieve_enabled", lambda event: event.kind == events.SUBAGENT),
    ("sieve.hooks.reads", "sieve_enabled", _is_read),
    ("sieve.hooks.output", "sieve_enabled", _is_output),
    ("history.hooks", None, _concerns_history),  # before memory, which restores nothing after a sweep
    ("memory.hooks", "memory_enabled", _concerns_memory),
    ("finder.hooks", "finder_enabled", _concerns_finder),
)


def handle(context: HookContext, reply: Reply) -> None:
    private_text.remove(context.event)
    for module, setting, concerns in _JOBS:
        if (setting is None or getattr(context.settings, setting)) and concerns(context.event):
            _run_isolated(module, context, reply)
        if reply.denial:
            return


def record_command(
    store: Store, session: str, agent: str, cwd: str, project: str, call: ToolCall, result: ToolResult
) -> None:
    """Let memory know of a command that ctx ran itself."""
    event = Event("", events.AFTER_TOOL, session, cwd, project)
    event.agent = agent
    event.call, event.result = call, result
    if store.settings.memory_enabled and session:
        _run_isolated("memory.hooks", HookContext(event, store), Reply())


def _run_isolated(module: str, context: HookContext, reply: Reply) -> None:
    """An error in one job must not cost the others their part of the reply."""
    try:
        __import__(f"ctxsieve.{module}")
        sys.modules[f"ctxsieve.{module}"].handle(context, reply)
    except Exception as error:
        context.store.log_error(module.partition(".")[0], error)
        if database.is_damage(error):
            context.store.set_aside_if_damaged()
        elif database.is_busy(error) or database.is_unwritable(error):
            context.store.note_gap()
