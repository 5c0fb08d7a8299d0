"""The tools that show, search, add to and empty the store."""

import os
import threading
import time
from typing import Annotated, Literal

import anyio
from mcp.server.mcpserver import Context
from pydantic import BaseModel, BeforeValidator, Field

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.hashing import fingerprint
from ctxsieve.project import Project
from ctxsieve.server.caller import Caller
from ctxsieve.server.sdk import Concurrency, Text, Texts, as_objects, meta_of

MAX_QUERIES = 20


class Page(BaseModel):
    url: Text
    source: Text = ""


class Throttle:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: list[float] = []

    def admit(self, limit: int, enforce: bool) -> tuple[int, str]:
        """The limit to use for a search that is made now, and a hint for its reply."""
        window = _env_int("CONTEXT_MODE_SEARCH_WINDOW_MS", 60_000) / 1000
        with self._lock:
            now = time.monotonic()
            self._calls = [called for called in self._calls if now - called < window]
            count = len(self._calls) + 1
            if enforce and count > _env_int("CONTEXT_MODE_SEARCH_BLOCK_AFTER", 8):
                wait = window - (now - self._calls[0])
                raise CtxError(
                    f"too many searches (search.throttle is on); in {wait:.0f} s, send all queries in one call"
                )
            self._calls.append(now)
        if count <= _env_int("CONTEXT_MODE_SEARCH_MAX_RESULTS_AFTER", 3):
            return limit, ""
        hint = "[ctx] One call can take several queries, which saves turns."
        return (1, f"{hint} Results are cut to one for now.") if enforce else (limit, hint)


def _env_int(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip()
    return int(value) if value.isdecimal() and int(value) > 0 else default


_throttle = Throttle()


def ctx_show(handle: Text, lines: Text = "", grep: Text = "") -> str:
    """Get the original text behind a ctx:… handle, numbered, a page at a time.
    lines: "120-180" or "5,40-60". grep: a regex; only matching lines come back."""
    from ctxsieve.memory import log
    from ctxsieve.memory.search import whole
    from ctxsieve.store import savings, show

    project = Project()
    with project.store_despite_settings() as store:
        if handle.startswith(log.PREFIX):
            return whole(store, handle)
        entry = show.readable(store, handle, project.read_rules())
        text = show.page(entry, lines, grep)
        savings.record_follow_up(store, [entry.handle], byte_size(text))
        return "\n".join([text, *store.notices])


def ctx_search(
    context: Context,
    queries: Texts,
    source: Text = "",
    limit: int = 3,
    contentType: Literal["code", "prose"] | None = None,
    sort: Literal["relevance", "timeline"] = "relevance",
    project: Text = "",
    since: Text = "",
) -> str:
    """Search stored output, indexed text and past decisions by words, in any language. Put all queries
    in one call. source: a handle, part of a label, or "session-events".
    limit: hits per query. project: "global" or a path. since: a date, or 7d."""
    from ctxsieve.core.times import time_of
    from ctxsieve.store import savings
    from ctxsieve.store.search import engine
    from ctxsieve.workbench.search import GLOBAL, look_up, project_folder

    if not 0 < len(queries) <= MAX_QUERIES:
        raise CtxError(f"give 1 to {MAX_QUERIES} queries")
    searched = Project(project_folder(project))
    with searched.store() as store:
        limit, hint = _throttle.admit(limit, store.settings.search_throttle)
        session = searched.session_of_call(store, meta_of(context))
        options = (contentType, sort == "timeline", project == GLOBAL, session, time_of(since))
        answers = look_up(store, searched.root, Project().read_rules(searched), queries, source, limit, *options)
        text = engine.render(answers)
        savings.record_follow_up(store, engine.handles(answers, source), byte_size(text))
        return "\n".join(filter(None, [text, hint, *store.notices]))


def ctx_index(
    context: Context,
    content: Text = "",
    path: Text = "",
    source: Text = "",
    include: Texts = [],  # noqa: B006
    exclude: Texts = [],  # noqa: B006
    maxDepth: Annotated[int, Field(ge=0)] = 5,
    maxFiles: Annotated[int, Field(ge=1)] = 200,
    extensions: Texts = [],  # noqa: B006
    respectGitignore: bool = True,
    followSymlinks: bool = False,
) -> str:
    """Make content, or a file or folder at path, searchable without reading it into context. Files are kept
    fresh. source: a label; using it again replaces its text. include, exclude: globs."""
    from ctxsieve.core.walk import Selection
    from ctxsieve.workbench.indexing import FileIndexer

    if bool(content) == bool(path):
        raise CtxError("give either content or path")
    project = Project()
    with project.store() as store:
        place = Caller(context, project, store).project
        indexer = FileIndexer(store, place.root, project.read_rules(place))
        if content:
            return indexer.add_text(content, source or f"untitled {fingerprint(content):x}").summary()
        wanted = Selection(include, exclude, extensions, maxDepth, maxFiles, respectGitignore, followSymlinks)

        def progress(done: int, total: int) -> None:
            anyio.from_thread.run(context.report_progress, done, total)

        real = place.readable_path(path)
        return indexer.add_path(real, source or place.name_of(real), wanted, progress).summary()


def ctx_fetch_and_index(
    context: Context,
    url: Text = "",
    source: Text = "",
    requests: Annotated[list[Page], BeforeValidator(as_objects("url"))] = [],  # noqa: B006
    concurrency: Concurrency = 4,
    force: bool = False,
    ttl: Annotated[int, Field(ge=0)] = 86_400_000,
) -> str:
    """Fetch a url, or several requests, as markdown and make them searchable; only an outline comes back.
    Pages are cached for ttl ms, unless force."""
    from ctxsieve.workbench.fetching import Request, fetch_all

    wanted = [Request(url, source)] if url else []
    wanted += [Request(page.url, page.source or source) for page in requests]
    if not wanted:
        raise CtxError("give url or requests")
    project = Project()
    with project.store() as store:
        session = project.session_of_call(store, meta_of(context))
        text, failed = fetch_all(store, wanted, 0 if force else ttl, concurrency, session)
    if failed:
        raise CtxError(text)
    return text


def ctx_purge(confirm: bool, sessionId: Text = "", scope: Literal["session", "project"] | None = None) -> str:
    """Delete for good all that ctx has stored for this project, or for one conversation. Only if the user asks."""
    if not confirm:
        return "Nothing was deleted."
    if scope == ("project" if sessionId else "session"):
        raise CtxError('sessionId goes with scope "session", and only with it')
    return Project().purge(sessionId or None)
