"""Giving a prompt pointers to its code, and noticing when the code index has fallen behind."""

from __future__ import annotations

from ctxsieve.conversation import events, window
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ContextWindow, ShownResult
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
_POINTERS, _BY_WORDS = 5, 4
_MIN_FILES = 3
_HEADING = "[ctx] Likely code for this prompt:"
_WARNING = "It may be the faulty part, so do not imitate it."
_TRUSTED_SECONDS = 120


def after(view: ContextWindow, reply: Reply) -> None:
    event = view.event
    site = IndexLocation(worktree_of(event.cwd) or event.project, event.rule_files, view.store.settings)
    if not site.has_index:
        is_wanted = event.kind in (events.START, events.PROMPT) and file_roles.is_indexed_unasked(site.root)
    elif event.kind == events.PROMPT:
        is_wanted = (event.can_inject and _point(view, site, reply)) or state.is_due(site, _TRUSTED_SECONDS)
    else:
        is_wanted = True
    reply.to_index = site.root if is_wanted and state.ask(site) else ""


def _point(view: ContextWindow, site: IndexLocation, reply: Reply) -> bool:
    """Put pointers in `reply`, and return whether the index was found to be behind."""
    if directives.is_short(view.event.user_text) or not (question := directives.question(view.event.user_text)):
        return False
    import sqlite3

    from ctxsieve.finder import search
    from ctxsieve.finder.index.database import CodeIndex, may_be_damage
    from ctxsieve.memory.log import changed_files

    try:
        index = CodeIndex(site.folder, 0.05)
        try:
            if index.size < _MIN_FILES:
                return "rules" not in index.facts  # its first build is under way, or was cut short
            answer = search.find(
                site, index, question, _POINTERS, lambda: changed_files(view.store, view.event.session)
            )
        finally:
            index.close()
    except Exception as error:
        if may_be_damage(error):
            site.drop_index()
        if not isinstance(error, sqlite3.Error):
            from ctxsieve.core import error_log

            error_log.record("finder", error)
        return True
    reply.context = _inject(view, site, answer)
    return answer.is_stale


def _inject(view: ContextWindow, site: IndexLocation, answer: FindResult) -> str:
    from ctxsieve.finder.query.results import CONCEPT

    # An agent that is in the middle of its work knows better than a guess.
    if answer.is_guess and any(row["source"] in (savings.READS, window.EDIT) for row in view.rows):
        return ""
    closing = [_WARNING] * directives.is_fix(view.event.user_text)
    rows, record = [_HEADING], ShownResult(window.POINTERS)
    for place, pointer in enumerate(answer.pointers[: _BY_WORDS if answer.trigger == CONCEPT else None]):
        file = view.file_key(f"{site.root}/{pointer.file.path}")
        if _is_known(view, file, pointer.start):
            if answer.trigger == CONCEPT and not place:
                return ""  # the best is in view, and the rest are only runners-up
        elif byte_size("\n".join([*rows, str(pointer), *closing])) <= MAX_BYTES:
            rows.append(str(pointer))
            record.mark(window.POINTED, [pointer.start], file)
    if not record.marks:
        return ""
    if answer.more:
        closing += [f"ctx_find lists {answer.more} more."]
    text = "\n".join(rows + closing)
    text = text if byte_size(text) <= MAX_BYTES else text.rpartition("\n")[0]
    view.save(record)
    savings.record(view.store, view.event.session, savings.INJECTED, 0, byte_size(text), view.event.time)
    return text


def _is_known(view: ContextWindow, file: int, line: int) -> bool:
    pointed = [mark.numbers[0] for mark in view.in_view(window.POINTED, file)]
    return line in pointed or any(view.in_view(kind, file) for kind in (window.VERSION, window.SHOWN))
