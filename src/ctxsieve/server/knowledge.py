"""The tools that add text to the store, and the one that empties it."""

from typing import Annotated, Literal

import anyio
from mcp.server.mcpserver import Context
from pydantic import BaseModel, BeforeValidator, Field

from ctxsieve.core.errors import CtxError
from ctxsieve.core.hashing import fingerprint
from ctxsieve.hosts.project import Project
from ctxsieve.server.caller import Caller
from ctxsieve.server.tools import Concurrency, Text, Texts, as_objects, meta_of


class Page(BaseModel):
    url: Text
    source: Text = ""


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
    from ctxsieve.workbench.library import Library
    from ctxsieve.workbench.walk import Selection

    if bool(content) == bool(path):
        raise CtxError("give either content or path")
    project = Project()
    with project.store() as store:
        place = Caller(context, project, store).place
        library = Library(store, place.root, project.read_rules(place))
        if content:
            return library.add_text(content, source or f"untitled {fingerprint(content):x}").summary()
        wanted = Selection(include, exclude, extensions, maxDepth, maxFiles, respectGitignore, followSymlinks)

        def progress(done: int, total: int) -> None:
            anyio.from_thread.run(context.report_progress, done, total)

        real = place.readable_path(path)
        return library.add_path(real, source or place.name_of(real), wanted, progress).summary()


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
    from ctxsieve.workbench.web import Request, fetch_all

    wanted = [Request(url, source)] * bool(url) + [Request(page.url, page.source or source) for page in requests]
    if not wanted:
        raise CtxError("give url or requests")
    project = Project()
    with project.store() as store:
        session = project.session_of_call(store, meta_of(context))
        fetched = fetch_all(store, wanted, 0 if force else ttl, concurrency, session)
    if fetched.failures:
        raise CtxError(fetched.text)
    return fetched.text


def ctx_purge(confirm: bool, sessionId: Text = "", scope: Literal["session", "project"] | None = None) -> str:
    """Delete for good all that ctx has stored for this project, or for one conversation. Only if the user asks."""
    if not confirm:
        return "Nothing was deleted."
    if scope == ("project" if sessionId else "session"):
        raise CtxError('sessionId goes with scope "session", and only with it')
    return Project().purge(sessionId or None)
