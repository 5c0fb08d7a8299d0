"""Recording each event in the conversation's log, and restoring the working state."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Tool
from ctxsieve.core import filetypes
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.redaction import redact_speech, redact_text
from ctxsieve.memory import log
from ctxsieve.memory.log import LogEntry
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_COMMITTED = lazy(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,12})\] ")
_MAX_KEPT_CHARACTERS = 5_000_000


def record(event: Event, store: Store) -> None:
    if event.kind == events.PROMPT:
        said = redact_speech(event.user_text)
        notes = [LogEntry(log.PROMPT, text=said)] * bool(said)
        if len(said) > log.MAX_TEXT:
            notes[0].handle = _keep(store, said, "prompt")
    elif event.kind == events.AFTER_TOOL:
        notes = _of_tool(event, store)
    elif event.kind == events.START:
        names = os.listdir(event.project) if event.is_new and os.path.isdir(event.project) else []
        notes = [LogEntry(log.RULES, name) for name in sorted(names) if filetypes.is_instructions(name)]
        notes += [LogEntry(log.COMPACTION)] * (event.restores and not event.can_inject)  # so that the state is owed
    else:
        notes = [*_rejections(event, store), LogEntry(log.END if event.kind == events.END else log.COMPACTION)]
    if notes:
        log.append(store, event.host, event.session, event.agent, event.time, notes)


def state_if_due(event: Event, store: Store) -> str:
    """The working state, if the conversation has one to go on from."""
    if event.is_new and not store.settings.memory_keep_days:
        from ctxsieve.memory.recall import forget_ended

        forget_ended(store)
    if not (event.can_inject and (event.restores or (not event.restores_at_start and _is_owed(event, store)))):
        return ""
    from ctxsieve.core.git import worktree_of
    from ctxsieve.core.paths import project_root
    from ctxsieve.memory import recall

    root = worktree_of(event.cwd) or project_root(event.project)
    text, handle = recall.restore(store, root, event.session, event.agent)
    if text or not event.restores_at_start:
        log.append(store, event.host, event.session, event.agent, event.time, [LogEntry(log.SNAPSHOT, handle=handle)])
    if text:
        savings.record(store, event.session, savings.INJECTED, 0, byte_size(text), event.time)
    return text


def _is_owed(event: Event, store: Store) -> bool:
    """Has there been a compaction or a resume since the last snapshot?"""
    query = "SELECT kind FROM events WHERE session = ? AND agent = ? AND kind IN (?, ?) ORDER BY id DESC LIMIT 1"
    last = store.db.execute(query, (event.session, event.agent, log.COMPACTION, log.SNAPSHOT)).fetchone()
    return bool(last) and last[0] == log.COMPACTION


def _rejections(event: Event, store: Store) -> list[LogEntry]:
    known = log.select(store, "session = ? AND kind = ?", event.session, log.REJECTION) if event.rejected else []
    notes = []
    for when, tool in event.rejected:
        if not any(note.place == tool.call_id for note in known):
            notes += _of_rejection(event, tool)
            notes[-1].created = when
    return notes


def _of_rejection(event: Event, tool: Tool) -> list[LogEntry]:
    call = tool.label if tool.kind == events.SHELL else f"{tool.name} {tool.path and _name(event, tool.path)}"
    note = LogEntry(log.REJECTION, call.strip(), redact_speech(tool.rejection or ""))
    note.place = tool.call_id
    return [note]


def _of_tool(event: Event, store: Store) -> list[LogEntry]:
    tool = event.tool
    if tool.rejection is not None:
        return _of_rejection(event, tool)
    if tool.kind == events.SHELL:
        return _of_command(event, store)
    if store.settings.skips(tool.label, f"{tool.name} {tool.path}"):
        return []
    if tool.kind == events.EXTERNAL or tool.is_foreign:
        if tool.url:
            return [LogEntry(log.REFERENCE, tool.url, handle=tool.handle)]
        return [
            LogEntry(log.MCP, tool.name, _opening(tool.label.partition(" ")[2]), "failed" * tool.failed, tool.handle)
        ]
    if tool.failed:
        return []
    if tool.kind in (events.READ, events.WRITE, events.EDIT) and tool.path:
        kind = log.CHANGED if tool.kind != events.READ else log.READ
        is_rules = kind == log.READ and filetypes.is_instructions(tool.path)
        return [LogEntry(log.RULES if is_rules else kind, _name(event, tool.path))]
    if tool.kind == events.SEARCH:
        return [LogEntry(log.SEARCH, tool.pattern)]
    notes = [LogEntry(log.TASK_LIST)] * tool.is_whole_list + [LogEntry(log.TASK, *task) for task in tool.tasks]
    notes += [LogEntry(log.ANSWER, question, redact_speech(answer)) for question, answer in tool.answers]
    notes += [LogEntry(log.SKILL, tool.skill)] * bool(tool.skill)
    if tool.plan:
        notes.append(LogEntry(log.PLAN, "", _opening(tool.plan), "approved", _keep(store, tool.plan, "plan")))
    if tool.report:
        handle = _keep(store, tool.report, f"subagent: {tool.errand}")
        notes.append(LogEntry(log.SUBAGENT, tool.errand, _opening(tool.report), handle=handle))
    return notes


def _of_command(event: Event, store: Store) -> list[LogEntry]:
    from ctxsieve.memory import checks

    tool, text = event.tool, event.tool.text or ""
    if (store.settings.sieve_skip or "CTX_OFF" in tool.label) and _is_skipped(tool, store):
        return []
    folder = os.path.normpath(event.cwd)
    status = f"exit {tool.exit_code}" if tool.exit_code else "failed" if tool.failed else ""
    if not status and any(mark in tool.label for mark in "|;\n"):
        from ctxsieve.memory.open_errors import hidden_status

        status = hidden_status(tool.label, text)
    if status not in ("", log.UNSEEN) and not tool.is_interrupted and checks.checks_in(tool.label, folder):
        from ctxsieve.memory.open_errors import telling_line

        handle = tool.handle or _keep(store, text or status, tool.label)
        notes = [LogEntry(log.ERROR, tool.label, telling_line(text), status, handle)]
    elif status not in ("", log.UNSEEN) or tool.is_interrupted or tool.in_background:
        return [LogEntry(log.ATTEMPT, tool.label, status=status)]
    else:
        notes = [LogEntry(log.COMMAND, tool.label, "", status, tool.handle), *checks.effects(tool.label, folder)]
    for note in notes:
        note.place = folder
        if note.kind in (log.CHANGED, log.DELETED, log.REVERTED):
            note.subject = _name(event, note.subject)
        elif note.status == "commit" and (committed := _COMMITTED.search(text)):
            note.text = committed[1]
    return notes


def _is_skipped(tool: Tool, store: Store) -> bool:
    from ctxsieve.sieve.command_kind import CommandKind

    return CommandKind(tool.label).is_switched_off(store.settings)


def _name(event: Event, path: str) -> str:
    """One spelling for a path: from the project's folder if it is inside."""
    path = os.path.normpath(os.path.join(event.cwd, path))
    for project in (os.path.normpath(event.project), os.path.realpath(event.project)):
        if path == project or path.startswith(os.path.join(project, "")):
            return (path[len(project) + 1 :] or ".").replace(os.sep, "/")
    return path.replace(os.sep, "/")


def _opening(text: str) -> str:
    """Masked before it is cut, since half a secret is not recognised."""
    return redact_text(text[: log.MAX_TEXT])[:600]


def _keep(store: Store, text: str, label: str) -> str:
    from ctxsieve.store import entries

    return entries.try_put(store, text[:_MAX_KEPT_CHARACTERS], label)
