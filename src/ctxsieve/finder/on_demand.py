"""The search behind `ctx find` and `ctx_find`. Unlike the hook, it waits for the index to be up to date."""

import sqlite3
from contextlib import closing

from ctxsieve.core.errors import CtxError
from ctxsieve.finder import search
from ctxsieve.finder.index import build, file_roles
from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import directives
from ctxsieve.finder.query.prompt import MAX_CHARACTERS
from ctxsieve.finder.query.results import FindResult

MAX_LIMIT = 100


def find(
    location: IndexLocation, text: str, limit: int, changed_files: list[str], always: bool, progress: build.Progress
) -> FindResult:
    if not 0 < limit <= MAX_LIMIT:
        raise CtxError(f"the limit must be from 1 to {MAX_LIMIT}")
    if not text.strip():
        raise CtxError("say what to find")
    if file_roles.is_home_or_above(location.root):
        raise CtxError(f"{location.root} is not a project, so it is not indexed; run this in a project's folder")

    def attempt() -> FindResult:
        notes = build.refresh(location, progress)
        question = text if always else directives.without_directives(text)
        with closing(CodeIndex(location.folder, 60)) as index:
            result = search.find(location, index, question, limit, lambda: changed_files, always)
        if len(text) > MAX_CHARACTERS:
            notes.append(f"Only the first and the last {MAX_CHARACTERS // 2:,} characters of the prompt were read.")
        result.notes = notes
        return result

    try:
        return build.retry_if_damaged(location, attempt)
    except (sqlite3.Error, OSError) as error:
        raise CtxError(
            f"cannot update the code index in {location.folder}: {error}. Is the disk full, or the folder read-only? "
            "CTX_HOME moves it."
        ) from error


def render(result: FindResult) -> str:
    rows = [str(pointer) for pointer in result.pointers]
    if result.more:
        rows.append(f"[ctx] and {result.more} more; raise the limit to see them")
    rows = rows or ["[ctx] Nothing to point to."]
    return "\n".join(rows + [f"[ctx] {note}" for note in result.notes])
