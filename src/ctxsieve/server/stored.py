"""The tools that give stored text back."""

from typing import Literal

from mcp.server.mcpserver import Context

from ctxsieve.core.errors import CtxError
from ctxsieve.core.units import byte_size
from ctxsieve.hosts.project import Project
from ctxsieve.server.throttle import Throttle
from ctxsieve.server.tools import Text, Texts, meta_of

MAX_QUERIES = 20
_throttle = Throttle()


def ctx_show(handle: Text, lines: Text = "", grep: Text = "") -> str:
    """Get the original text behind a ctx:… handle, numbered, a page at a time.
    lines: "120-180" or "5,40-60". grep: a regex; only matching lines come back."""
    from ctxsieve.memory import history, log
    from ctxsieve.store import accounts, show

    project = Project()
    with project.store() as store:
        if handle.startswith(log.PREFIX):
            return history.whole(store, handle)
        entry = show.readable(store, handle, project.read_rules())
        text = show.page(entry, lines, grep)
        accounts.book_fetch(store, [entry.handle], byte_size(text))
        return "\n".join([text, *store.notices])


def ctx_search(
    context: Context,
    queries: Texts,
    source: Text = "",
    limit: int = 3,
    contentType: Literal["code", "prose"] | None = None,
    sort: Literal["relevance", "timeline"] = "relevance",
    project: Text = "",
) -> str:
    """Search stored output and indexed text by words, identifiers or parts of them, in any language. Put all
    queries in one call. source: a handle, part of a label, or "session-events".
    limit: passages per query. project: "global" or a path."""
    from ctxsieve.store import accounts, search
    from ctxsieve.workbench import lookup

    if not 0 < len(queries) <= MAX_QUERIES:
        raise CtxError(f"give 1 to {MAX_QUERIES} queries")
    here, there = Project(), Project(lookup.project_folder(project))
    with there.store() as store:
        limit, hint = _throttle.admit(limit, store.settings.search_throttle)
        options = (
            contentType,
            sort == "timeline",
            project == lookup.GLOBAL,
            there.session_of_call(store, meta_of(context)),
        )
        answers = lookup.look_up(store, there.root, here.read_rules(there), queries, source, limit, *options)
        text = search.render(answers)
        accounts.book_fetch(store, search.handles(answers, source), byte_size(text))
        return "\n".join(filter(None, [text, hint, *store.notices]))
