"""The tools that give stored text back."""

from ctxsieve.core.errors import CtxError
from ctxsieve.core.units import byte_size
from ctxsieve.hosts.project import Project
from ctxsieve.server.tools import Text, Texts
from ctxsieve.store import accounts, search, show

MAX_QUERIES = 20


def ctx_show(handle: Text, lines: Text = "", grep: Text = "") -> str:
    """Get the original text behind a ctx:… handle, numbered, a page at a time.
    lines: "120-180" or "5,40-60". grep: a regex; only matching lines come back."""
    project = Project()
    with project.store() as store:
        entry = show.readable(store, handle, project.read_rules())
        text = show.page(entry, lines, grep)
        accounts.book_fetch(store, [entry.handle], byte_size(text))
        return "\n".join([text, *store.notices])


def ctx_search(queries: Texts, source: Text = "", limit: int = search.DEFAULT_LIMIT) -> str:
    """Search stored output by words, identifiers or parts of them, in any language. Put all your
    queries in one call. source: a handle or part of a command. limit: passages per query."""
    if not 0 < len(queries) <= MAX_QUERIES:
        raise CtxError(f"give 1 to {MAX_QUERIES} queries")
    project = Project()
    with project.store() as store:
        answers = search.search(store, project.read_rules(), queries, source, limit)
        text = search.render(answers)
        accounts.book_fetch(store, search.handles(answers, source), byte_size(text))
        return "\n".join([text, *store.notices])
