"""The tools that report on ctx itself: its savings, its health and how to upgrade it."""

from mcp.server.mcpserver import Context

from ctxsieve.core import launcher
from ctxsieve.project import Project
from ctxsieve.server.sdk import meta_of


def ctx_stats(context: Context) -> str:
    """Net bytes and tokens that ctx saved or lost: this conversation, this project, all time."""
    from ctxsieve.stats import totals

    project = Project()
    with project.store() as store:
        session = project.session_of_call(store, meta_of(context))
        return "\n".join([totals.stats(totals.scopes(store, session)), *store.notices])


def ctx_insight() -> str:
    """Write ctx's savings as a local HTML page with charts, and give its path for the user to open."""
    from ctxsieve.stats import html, totals

    project = Project()
    with project.store() as store:
        return "\n".join([html.write(store, totals.scopes(store, ""), project.root), *store.notices])


def ctx_doctor() -> str:
    """Check ctx's installation, store and hooks; gives a fix for each problem."""
    from ctxsieve.doctor.run import examine

    return "\n".join(map(str, examine(Project())))


def ctx_upgrade() -> str:
    """Gives the shell command that updates ctx. Only if the user asks."""
    return f"Run this in the shell, then tell the user to restart the agent:\n{launcher.shell_line('upgrade')}"
