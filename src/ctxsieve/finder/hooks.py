"""Giving a prompt pointers to its code, and refreshing the code index when it has fallen behind."""

from __future__ import annotations

import sqlite3

from ctxsieve.conversation import events, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.git import worktree_of
from ctxsieve.finder.index import file_roles, state
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import directives
from ctxsieve.store import savings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.finder.query.results import FindResult

MAX_BYTES = 600
_MAX_POINTERS = 5
_MAX_POINTERS_BY_WORDS = 4  # when the prompt names no file or symbol
_MIN_FILES = 3
_HEADING = "[ctx] Likely code for this prompt:"
_WARNING = "It may be the faulty part, so do not imitate it."
_TRUSTED_SECONDS = 120


def handle(context: HookContext, reply: Reply) -> None:
    event = context.event
    location = IndexLocation(worktree_of(event.cwd) or event.project, event.rule_files, context.settings)
    if not location.has_index:
        needs_refresh = event.kind in (events.START, events.PROMPT) and file_roles.looks_like_a_project(location.root)
    elif event.kind == events.PROMPT:
        is_behind = event.can_inject and _add_pointers(context, location, reply)
        needs_refresh = is_behind or state.is_due(location, _TRUSTED_SECONDS)
    else:
        needs_refresh = True
    if needs_refresh and state.request_refresh(location):
        from ctxsieve.finder.index import background

        background.start(location.root)


def _add_pointers(context: HookContext, location: IndexLocation, reply: Reply) -> bool:
    """Returns whether the index was found to be behind."""
    event = context.event
    if directives.is_short(event.user_text) or not (question := directives.without_directives(event.user_text)):
        return False
    from ctxsieve.finder import search
    from ctxsieve.finder.index.database import CodeIndex, may_be_damage
    from ctxsieve.memory.log import changed_files

    try:
        index = CodeIndex(location.folder, 0.05)
        try:
            if index.size < _MIN_FILES:
                return "rules" not in index.facts  # its first build is under way, or was cut short
            found = search.find(
                location, index, question, _MAX_POINTERS, lambda: changed_files(context.store, event.session)
            )
        finally:
            index.close()
    except Exception as error:
        if may_be_damage(error):
            location.drop_index()
        if not isinstance(error, sqlite3.Error):
            context.store.log_error("finder", error)
        return True
    reply.add_context(context.count_injected(_pointer_text(context, location, found)))
    return found.is_stale


def _pointer_text(context: HookContext, location: IndexLocation, found: FindResult) -> str:
    from ctxsieve.finder.query.results import CONCEPT

    # An agent that is in the middle of its work knows better than a guess.
    if found.is_guess and any(row["source"] in (savings.READS, window.EDITED) for row in context.window.rows):
        return ""
    is_by_words = found.trigger == CONCEPT
    rows = [_HEADING]
    closing = [_WARNING] if directives.is_fix(context.event.user_text) else []
    shown = ShownResult(window.POINTERS)
    for rank, pointer in enumerate(found.pointers[:_MAX_POINTERS_BY_WORDS] if is_by_words else found.pointers):
        file = context.window.file_key(f"{location.root}/{pointer.file.path}")
        if _is_known(context, file, pointer.start):
            if is_by_words and rank == 0:
                return ""  # the model has the best file, and the rest are only runners-up
        elif byte_size("\n".join([*rows, str(pointer), *closing])) <= MAX_BYTES:
            rows.append(str(pointer))
            shown.mark(window.POINTED, [pointer.start], file)
    if not shown.marks:
        return ""
    context.window.save(shown)
    text = "\n".join(rows + closing)
    with_more = f"{text}\nctx_find lists {found.more} more."
    return with_more if found.more and byte_size(with_more) <= MAX_BYTES else text


def _is_known(context: HookContext, file: int, line: int) -> bool:
    pointed = [mark.numbers[0] for mark in context.window.visible(window.POINTED, file)]
    return line in pointed or any(context.window.visible(kind, file) for kind in (window.VERSION, window.SHOWN))
