"""Giving a prompt pointers to its code, and refreshing the code index when it has fallen behind."""

import sqlite3
import time

from ctxsieve.conversation import events, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core import hook_deadline
from ctxsieve.core.git import worktree_of
from ctxsieve.finder import owed
from ctxsieve.finder.index import file_roles, state
from ctxsieve.finder.index.database import CodeIndex, is_damage
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import directives
from ctxsieve.store import savings

_MAX_POINTERS = 5
_MAX_FOR_A_REPORT = 2  # only the best is given, and the second shows how clear its lead is
_MIN_FILES = 3
_TRUSTED_SECONDS = 120
_FIRST_BUILD_SECONDS = 3.0  # a tool result waits for the first build until this long after the prompt


def handle(context: HookContext, reply: Reply) -> None:
    event = context.event
    location = _location(context, event)
    if event.kind == events.PROMPT:
        needs_refresh = _on_prompt(context, location, reply)
    elif event.kind == events.AFTER_TOOL:
        needs_refresh = _pay_what_is_owed(context, reply) or (location.has_index and _edits_files(event))
    else:
        needs_refresh = location.has_index or file_roles.looks_like_a_project(location.root)
    if needs_refresh and state.request_refresh(location):
        from ctxsieve.finder.index import background

        background.start(location.root)


def _location(context: HookContext, event: Event) -> IndexLocation:
    return IndexLocation(worktree_of(event.cwd) or event.project, event.rule_files, context.settings)


def _edits_files(event: Event) -> bool:
    if not event.call.command:
        return event.call.writes_file
    from ctxsieve.shell.effects import edits_files

    return edits_files(event.call.command)


def _on_prompt(context: HookContext, location: IndexLocation, reply: Reply) -> bool:
    """Returns whether the index needs a refresh."""
    event = context.event
    owed.forget(event)
    if not (location.has_index or file_roles.looks_like_a_project(location.root)):
        return False
    is_behind = not location.is_built
    if event.can_inject and directives.question_of(event.user_text):
        is_first = not any(
            row["source"] in (savings.READS, window.EDITED, window.POINTERS) for row in context.window.rows
        )
        if location.is_built:
            is_behind = _add_pointers(context, event, is_first, reply)
        elif is_first:
            owed.save(event)
    return is_behind or state.is_due(location, _TRUSTED_SECONDS)


def _pay_what_is_owed(context: HookContext, reply: Reply) -> bool:
    """Returns whether the index was found to be behind."""
    if not (prompt := owed.take(context.event)):
        return False
    location = _location(context, prompt)
    hook_deadline.extend(_FIRST_BUILD_SECONDS)
    while not location.is_built:
        if time.time() > prompt.time + _FIRST_BUILD_SECONDS:
            owed.save(prompt)
            return False
        time.sleep(0.1)
    return _add_pointers(context, prompt, True, reply)


def _add_pointers(context: HookContext, prompt: Event, is_first: bool, reply: Reply) -> bool:
    """Returns whether the index was found to be behind."""
    from ctxsieve.finder import injection, search
    from ctxsieve.finder.query import occasions
    from ctxsieve.finder.query.prompt import is_report
    from ctxsieve.memory.log import changed_files

    location = _location(context, prompt)
    question = directives.question_of(prompt.user_text)
    limit = _MAX_FOR_A_REPORT if is_report(question) else _MAX_POINTERS
    wants_search = is_first or occasions.asks_where(question) or occasions.brings_an_error(question)
    try:
        index = CodeIndex(location.folder, 0.05)
        try:
            if index.size < _MIN_FILES:
                return "rules" not in index.facts  # a build is under way, or was cut short
            find = search.find if wants_search else search.find_if_asked
            found = find(location, index, question, limit, lambda: changed_files(context.store, prompt.session))
        finally:
            index.close()
    except Exception as error:
        if is_damage(error):
            location.drop_index()
        if not isinstance(error, sqlite3.Error):
            context.store.log_error("finder", error)
        return True
    text = injection.text(context, location.root, found, directives.is_fix(prompt.user_text))
    reply.add_context(context.count_injected(text))
    return found.is_stale
