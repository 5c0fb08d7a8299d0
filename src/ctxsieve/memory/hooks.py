"""Recording each event in the conversation's log, and restoring the working state."""

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, PlanningInfo, Reply
from ctxsieve.core import filetypes
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.paths import project_root
from ctxsieve.core.redaction import redact_speech, redact_text
from ctxsieve.memory import log
from ctxsieve.memory.log import LogEntry
from ctxsieve.store.project_store import Store

_COMMITTED = lazy(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,12})\] ")
_MAX_STORED_CHARACTERS = 5_000_000


def handle(context: HookContext, reply: Reply) -> None:
    try:
        _append(context, _entries_of(context.event, context.store))
    finally:  # a store that cannot be written to can still give the state
        reply.add_context(_state_if_due(context), first=True)
    if context.event.can_steer:
        from ctxsieve.memory import steering

        reply.steering = context.count_injected(
            steering.text(context.store, context.event.session, context.event.agent)
        )


def _append(context: HookContext, entries: list[LogEntry]) -> None:
    event = context.event
    if entries:
        log.append(context.store, event.host, event.session, event.agent, event.time, entries)


def _state_if_due(context: HookContext) -> str:
    """The working state, if the conversation has been compacted or resumed."""
    event, store = context.event, context.store
    if event.is_new and not context.settings.memory_keep_days:
        log.forget_ended(store)
    if not event.can_inject:
        return ""
    if not event.restores and (event.restores_at_start or not log.is_snapshot_due(store, event.session, event.agent)):
        return ""
    from ctxsieve.core.git import worktree_of
    from ctxsieve.memory import recall

    root = worktree_of(event.cwd) or project_root(event.project)
    has_summary = log.is_summary_steered(store, event.session, event.agent)
    text, handle = recall.restore(store, root, event.session, event.agent, has_summary)
    if text or not event.restores_at_start:
        _append(context, [LogEntry(log.SNAPSHOT, handle=handle)])
    return context.count_injected(text)


def _entries_of(event: Event, store: Store) -> list[LogEntry]:
    if event.kind == events.BEFORE_TOOL:
        return []
    if event.kind == events.AFTER_TOOL:
        return _of_tool(event, store)
    if event.kind == events.PROMPT:
        said = redact_speech(event.user_text)
        handle = _store_text(store, said, "prompt") if len(said) > log.MAX_TEXT else ""
        return [LogEntry(log.PROMPT, text=said, handle=handle)] if said else []
    if event.kind == events.TURN_END:
        answer = redact_speech(event.answer).strip()
        return [LogEntry(log.REPLY, text=answer)] if answer else []
    if event.kind == events.START:
        names = os.listdir(event.project) if event.is_new and os.path.isdir(event.project) else []
        entries = [LogEntry(log.RULES, name) for name in sorted(names) if filetypes.is_instructions(name)]
        if event.restores and not event.can_inject:
            entries.append(LogEntry(log.COMPACTION))  # so that the next event that can will give the state
        return entries
    last = LogEntry(
        log.END if event.kind == events.END else log.COMPACTION, status=log.STEERED if event.can_steer else ""
    )
    return [*_new_rejections(event, store), last]


def _new_rejections(event: Event, store: Store) -> list[LogEntry]:
    if not event.rejected:
        return []
    known = {entry.place for entry in log.select(store, "session = ? AND kind = ?", event.session, log.REJECTION)}
    entries = []
    for rejected in event.rejected:
        if rejected.call.id not in known:
            entries.append(_of_rejection(rejected))
            entries[-1].created = rejected.time
    return entries


def _of_rejection(event: Event) -> LogEntry:
    call = event.call
    path = _project_path(event, call.path) if call.path else ""
    subject = call.command or f"{call.name} {path}"
    entry = LogEntry(log.REJECTION, subject.strip(), redact_speech(event.result.rejection or ""))
    entry.place = call.id
    return entry


def _of_tool(event: Event, store: Store) -> list[LogEntry]:
    call, result = event.call, event.result
    if result.rejection is not None:
        return [_of_rejection(event)]
    if call.kind == events.SHELL:
        return [] if _is_skipped(call.label, store) else _of_command(event, store)
    if store.settings.skips(call.label, f"{call.name} {call.path}"):
        return []
    if call.is_external:
        if call.url:
            return [] if result.failed else [LogEntry(log.REFERENCE, call.url, handle=result.handle)]
        return [
            LogEntry(log.MCP, call.name, _opening(call.arguments), "failed" if result.failed else "", result.handle)
        ]
    if result.failed:
        return []
    if call.writes_file and call.path:
        return [LogEntry(log.CHANGED, _project_path(event, call.path))]
    if call.kind == events.READ and call.path:
        kind = log.RULES if filetypes.is_instructions(call.path) else log.READ
        return [LogEntry(kind, _project_path(event, call.path))]
    if call.kind == events.SEARCH:
        return [LogEntry(log.SEARCH, call.pattern)]
    return _of_planning(event.planning, store)


def _of_planning(planning: PlanningInfo, store: Store) -> list[LogEntry]:
    entries = [LogEntry(log.TASK_LIST)] if planning.is_whole_list else []
    entries += [LogEntry(log.TASK, *task) for task in planning.tasks]
    entries += [LogEntry(log.ANSWER, question, redact_speech(answer)) for question, answer in planning.answers]
    if planning.skill:
        entries.append(LogEntry(log.SKILL, planning.skill))
    if plan := planning.plan:
        entries.append(LogEntry(log.PLAN, "", _opening(plan), "approved", _store_text(store, plan, "plan")))
    if report := planning.subagent_report:
        handle = _store_text(store, report, f"subagent: {planning.subagent_task}")
        entries.append(LogEntry(log.SUBAGENT, planning.subagent_task, _opening(report), handle=handle))
    return entries


def _of_command(event: Event, store: Store) -> list[LogEntry]:
    from ctxsieve.memory import checks

    command, result = event.call.label, event.result
    text = result.text or ""
    folder = os.path.normpath(event.cwd)
    status = _status(event)
    has_failed = status not in ("", log.RESULT_UNKNOWN)
    if has_failed and not result.is_interrupted and checks.checks_in(command, folder):
        from ctxsieve.memory.failures import most_informative_line

        handle = result.handle or _store_text(store, text or status, command)
        entries = [LogEntry(log.ERROR, command, most_informative_line(text), status, handle)]
    elif has_failed or result.is_interrupted or event.call.in_background:
        return [LogEntry(log.ATTEMPT, command, status=status)]
    else:
        effects = checks.log_entries(event.call.posix_command or command, folder)
        entries = [LogEntry(log.COMMAND, command, "", status, result.handle), *effects]
    for entry in entries:
        is_in_project = not os.path.isabs(_project_path(event, entry.place or folder))
        entry.place = folder
        if entry.kind in (log.CHANGED, log.DELETED, log.REVERTED):
            entry.subject = _project_path(event, entry.subject)
        elif entry.status == "commit" and is_in_project and (committed := _COMMITTED.search(text)):
            entry.text = committed[1]
    return entries


def _status(event: Event) -> str:
    """How a command failed, or '' if it passed."""
    if event.result.exit_code:
        return f"exit {event.result.exit_code}"
    if event.result.failed:
        return "failed"
    if not any(separator in event.call.command for separator in "|;\n"):
        return ""
    from ctxsieve.memory.failures import hidden_status

    return hidden_status(event.call.command, event.result.text or "")


def _is_skipped(command: str, store: Store) -> bool:
    if not (store.settings.sieve_skip or "CTX_OFF" in command):
        return False  # known without parsing the command line
    from ctxsieve.sieve.command_kind import CommandKind

    return CommandKind(command).is_switched_off(store.settings)


def _project_path(event: Event, path: str) -> str:
    """One spelling for a path: from the project's root if it is inside."""
    path = os.path.normpath(os.path.join(event.cwd, path))
    root = project_root(event.project)
    for spelling in (path, os.path.realpath(path)):
        if spelling == root or spelling.startswith(os.path.join(root, "")):
            return (spelling[len(root) + 1 :] or ".").replace(os.sep, "/")
    return path.replace(os.sep, "/")


def _opening(text: str) -> str:
    """The start of a text. It is masked before it is cut, since half a secret is not recognised."""
    return redact_text(text[: log.MAX_TEXT])[:600]


def _store_text(store: Store, text: str, label: str) -> str:
    from ctxsieve.store import entries

    return entries.try_put(store, text[:_MAX_STORED_CHARACTERS], label)
