"""The search that the tool and the command share: over stored text and history, in one project or in all."""

import os
import sqlite3
from collections.abc import Callable, Sequence

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.memory.question import Question
from ctxsieve.memory.search import SOURCE, History, Scope
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store import documents
from ctxsieve.store.entries import HANDLE_PREFIX, StoredText
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import engine
from ctxsieve.store.search.engine import SearchResult
from ctxsieve.workbench.indexing import FileIndexer, is_fresh
from ctxsieve.workbench.ledger_hits import LedgerHits

GLOBAL = "global"
# How much of a query a hit from the history must hold: when history is asked for, and beside stored text.
_MIN_COVERAGE = 0.1
_MIN_COVERAGE_UNASKED = 0.6
_Search = Callable[[Store, Callable[[StoredText], bool]], list[SearchResult]]  # a store, and which entries to keep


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
    since: float = 0.0,
) -> list[SearchResult]:
    """`session` is the conversation that asks, or '' for a person. With None, history is left out."""

    def search(target: Store, keep: Callable[[StoredText], bool]) -> list[SearchResult]:
        return engine.search(
            target, rules, queries, source, limit, kind=kind, keep=lambda e: e.created >= since and keep(e)
        )

    if limit < 1:
        raise CtxError("the limit must be at least 1")
    limit = min(limit, engine.MAX_LIMIT)
    if source.strip() == SOURCE:
        results = [SearchResult(query, [], {}) for query in queries]
    elif source.startswith(HANDLE_PREFIX):
        results = search(store, bool)
    else:
        results = _search_fresh_files(store, root, rules, search)
        if everywhere:
            _add_other_projects(results, store, limit, search)
    if session is not None and source.strip() in ("", SOURCE) and kind != "code":
        is_requested = bool(source.strip()) or by_time
        ledger = LedgerHits(store, root, rules)
        history = History(store, Scope(session, since=since, others_deeds=is_requested or not session), ledger.hits)
        for result in results:
            _add_history(result, history, limit, is_requested)
            ledger.add_authors(result.hits)
    if by_time:
        for result in results:
            result.hits.sort(key=lambda hit: (hit.created, hit.lines[0][0]))
    return results


def recall(store: Store, root: str, rules: ReadRules, query: str, limit: int, scope: Scope) -> SearchResult:
    """Search the conversations and, unless `scope` is one of them, the ledger."""
    question = Question(query)
    if scope.session:
        return History(store, scope).find(question, limit, _MIN_COVERAGE)
    ledger = LedgerHits(store, root, rules)
    result = History(store, scope, ledger.hits).find(question, limit, _MIN_COVERAGE)
    ledger.add_authors(result.hits)
    return result


def _add_other_projects(results: list[SearchResult], store: Store, limit: int, search: _Search) -> None:
    for folder in paths.project_folders():
        if folder != store.layout.folder:
            with Store(folder, store.settings) as other:
                # Another project's files are not read again from here, so those that have changed are left out.
                theirs = search(other, is_fresh)
            for result, more in zip(results, theirs, strict=True):
                result.hits = sorted(result.hits + more.hits, key=lambda hit: -hit.score)[:limit]
                result.note = result.note and more.note


def _add_history(result: SearchResult, history: History, limit: int, is_requested: bool) -> None:
    """History has places of its own, so it never pushes stored text out."""
    question = Question(result.query)
    if is_requested or question.is_about_the_past:
        found = history.find(question, limit, _MIN_COVERAGE)
        result.hits = found.hits + result.hits
    else:
        found = history.find(question, 1 if result.hits else limit, _MIN_COVERAGE_UNASKED)
        result.hits += found.hits
    result.note = " ".join(filter(None, [result.note, found.note]))


def _search_fresh_files(store: Store, root: str, rules: ReadRules, search: _Search) -> list[SearchResult]:
    """Indexed files that have changed are read again; or, if the store cannot take them, left out."""
    if not documents.has_folders(store):
        return search(store, bool)
    try:
        with documents.lock(store):
            FileIndexer(store, root, rules).refresh()
            return search(store, bool)
    except (sqlite3.OperationalError, StoreError, OSError) as error:
        store.log_error("search", error)
        store.notices.append("The store cannot be written, so files that have changed are left out; see `ctx doctor`.")
        return search(store, is_fresh)


def project_folder(project: str) -> str:
    """The folder that a search's `project` argument names; '' for this project, or for all."""
    if project not in ("", GLOBAL) and not os.path.isdir(project):
        raise CtxError(f'project must be "{GLOBAL}" or a folder, not {project!r}')
    return "" if project == GLOBAL else project
