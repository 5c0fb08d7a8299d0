"""A search as the tool and the command make it: over fresh files, in one project or several, in either order."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError
from ctxsieve.policy.read_rules import ReadRules
from ctxsieve.store import entries, search
from ctxsieve.store.project import Store
from ctxsieve.store.search import Answer

GLOBAL = "global"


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
) -> list[Answer]:
    if store.exists and not source.startswith(entries.HANDLE_PREFIX) and _has_files(store):
        from ctxsieve.workbench.library import Library

        Library(store, root, rules).refresh()
    if everywhere and not source.startswith(entries.HANDLE_PREFIX):
        answers = [Answer(query, [], {}) for query in queries]
        for folder in paths.project_folders():
            with Store(folder, store.settings) as other:
                if any(source.lower() in entry.label.lower() for entry in entries.live(other)):
                    for into, found in zip(
                        answers, search.search(other, rules, queries, source, limit, kind=kind), strict=True
                    ):
                        into.hits = sorted(into.hits + found.hits, key=lambda hit: -hit.score)[:limit]
    else:
        answers = search.search(store, rules, queries, source, limit, kind=kind)
    for answer in answers if by_time else ():
        answer.hits.sort(key=lambda hit: (hit.created, hit.lines[0][0]))
    return answers


def project_folder(project: str) -> str:
    """The folder that a search's `project` argument names; '' for this project, or for all."""
    if project not in ("", GLOBAL) and not os.path.isdir(project):
        raise CtxError(f'project must be "{GLOBAL}" or a folder, not {project!r}')
    return "" if project == GLOBAL else project


def _has_files(store: Store) -> bool:
    query = "SELECT 1 FROM folders UNION ALL SELECT 1 FROM entries WHERE stamp IS NOT NULL AND NOT expired"
    return bool(store.db.execute(query).fetchone())
