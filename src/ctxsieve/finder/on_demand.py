"""A search that was asked for outright. Unlike a hook, it waits for the index to be up to date."""

from __future__ import annotations

import sqlite3
from contextlib import closing

from ctxsieve.core.errors import CtxError
from ctxsieve.finder import search
from ctxsieve.finder.index import build, file_roles
from ctxsieve.finder.index.database import CodeIndex, may_be_damage
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import directives
from ctxsieve.finder.query.prompt import MAX_CHARACTERS
from ctxsieve.finder.query.results import FindResult

MAX_LIMIT = 100


def find(
    site: IndexLocation, text: str, limit: int, own_files: list[str], always: bool, progress: build.Progress
) -> FindResult:
    if not 0 < limit <= MAX_LIMIT:
        raise CtxError(f"the limit must be from 1 to {MAX_LIMIT}")
    if not text.strip():
        raise CtxError("say what to find")
    if file_roles.is_too_wide(site.root):
        raise CtxError(f"{site.root} is not a project, so it is not indexed; run this in a project's folder")

    def attempt() -> FindResult:
        notes = build.refresh(site, progress)
        with closing(CodeIndex(site.folder, 60)) as index:
            answer = search.find(
                site, index, text if always else directives.question(text), limit, lambda: own_files, always
            )
        cut = f"Only the first and the last {MAX_CHARACTERS // 2:,} characters of the prompt were read."
        answer.notes = notes + [cut] * (len(text) > MAX_CHARACTERS)
        return answer

    try:
        try:
            return attempt()
        except Exception as error:
            if not may_be_damage(error):
                raise
        site.drop_index()
        return attempt()
    except (sqlite3.Error, OSError) as error:
        raise CtxError(
            f"cannot update the code index in {site.folder}: {error}. Is the disk full, or the folder read-only? "
            "CTX_HOME moves it."
        ) from error


def render(answer: FindResult) -> str:
    more = [f"[ctx] and {answer.more} more; raise the limit to see them"] * bool(answer.more)
    rows = [*map(str, answer.pointers), *more] or ["[ctx] Nothing to point to."]
    return "\n".join(rows + [f"[ctx] {note}" for note in answer.notes])
