"""A search as the tool and the command make it: over fresh files, in one project or several, in either order."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Sequence
from functools import partial

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.memory.search import SOURCE, find
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store import documents, entries
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import engine
from ctxsieve.store.search.engine import SearchResult
from ctxsieve.workbench.indexing import FileIndexer, is_fresh

GLOBAL = "global"
_WORTH_ADDING = 0.9  # an event that holds all the words, and is no routine one


def look_up(
    store: Store,
    root: str,
    rules: ReadRules,
    queries: Sequence[str],
    source: str,
    limit: int,
    kind: str | None,
    by_time: bool,
    everywhere: bool,
    session: str | None = None,
) -> list[SearchResult]:
    """`session` is the conversation that asks, or '' for a person. With None, history is left out."""
    if source.strip() == SOURCE:
        answers = [SearchResult(query, [], {}) for query in queries]
    elif source.startswith(entries.HANDLE_PREFIX) or not (store.exists or everywhere):
        answers = engine.search(store, rules, queries, source, limit, kind=kind)
    else:
        answers = _of_fresh_files(
            store, root, rules, partial(engine.search, store, rules, queries, source, limit, kind=kind)
        )
        for folder in paths.project_folders() if everywhere else ():
            if folder != store.layout.folder:
                with Store(folder, store.settings) as other:
                    # Another project's files are not read again from here, so those that have changed are left out.
                    theirs = engine.search(other, rules, queries, source, limit, kind=kind, keep=is_fresh)
                for answer, more in zip(answers, theirs, strict=True):
                    answer.hits = sorted(answer.hits + more.hits, key=lambda hit: -hit.score)[:limit]
                    answer.note = answer.note and more.note
    if session is not None and source.strip() in ("", SOURCE) and kind != "code":
        # Other conversations are searched only when history is what is asked for.
        is_wanted = bool(source) or by_time
        for answer in answers:
            count = limit if is_wanted or not answer.hits else 1
            found = find(store, answer.query, count, None if is_wanted or not session else session)
            answer.hits += [hit for hit in found if is_wanted or not answer.hits or hit.score >= _WORTH_ADDING]
    for answer in answers if by_time else ():
        answer.hits.sort(key=lambda hit: (hit.created, hit.lines[0][0]))
    return answers


def _of_fresh_files(
    store: Store, root: str, rules: ReadRules, ask: Callable[..., list[SearchResult]]
) -> list[SearchResult]:
    """Indexed files that have changed are read again; or, if the store cannot take them, left out."""
    if not store.rows("SELECT 1 FROM folders LIMIT 1"):
        return ask()
    try:
        with documents.lock(store):
            FileIndexer(store, root, rules).refresh()
            return ask()
    except (sqlite3.OperationalError, StoreError, OSError) as error:
        store.log_error("search", error)
        store.notices.append("The store cannot be written, so files that have changed are left out; see `ctx doctor`.")
        return ask(keep=is_fresh)


def project_folder(project: str) -> str:
    """The folder that a search's `project` argument names; '' for this project, or for all."""
    if project not in ("", GLOBAL) and not os.path.isdir(project):
        raise CtxError(f'project must be "{GLOBAL}" or a folder, not {project!r}')
    return "" if project == GLOBAL else project
