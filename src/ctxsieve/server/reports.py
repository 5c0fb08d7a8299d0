"""The tools that report what ctx saved."""

from mcp.server.mcpserver import Context

from ctxsieve.hosts.project import Project
from ctxsieve.server.tools import meta_of


def ctx_stats(context: Context) -> str:
    """Net bytes and tokens that ctx saved or lost: this conversation, this project, all time."""
    from ctxsieve.report import text, totals

    project = Project()
    with project.store() as store:
        session = project.session_of_call(store, meta_of(context))
        return "\n".join([text.stats(totals.scopes(store, session)), *store.notices])


def ctx_insight() -> str:
    """Write ctx's savings as a local HTML page with charts, and give its path for the user to open."""
    from ctxsieve.report import page, totals

    project = Project()
    with project.store() as store:
        return "\n".join([page.write(store, totals.scopes(store, ""), project.root), *store.notices])
