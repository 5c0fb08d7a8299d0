"""The tools that report what ctx saved."""

from mcp.server.mcpserver import Context

from ctxsieve.hosts.project import Project
from ctxsieve.report import page, text, totals


def ctx_stats(context: Context) -> str:
    """Net bytes and tokens that ctx saved or lost: this conversation, this project, all time."""
    project = Project()
    with project.store() as store:
        session = project.session_of_call(store, dict(context.request_context.meta or {}))
        return "\n".join([text.stats(totals.scopes(store, session)), *store.notices])


def ctx_insight() -> str:
    """Write ctx's savings as a local HTML page with charts, and give its path for the user to open."""
    project = Project()
    with project.store() as store:
        return "\n".join([page.write(store, totals.scopes(store, ""), project.root), *store.notices])
