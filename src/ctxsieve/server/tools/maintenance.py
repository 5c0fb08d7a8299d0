"""The tools that report on ctx itself: its savings, its health and how to upgrade it."""

from mcp.server.mcpserver import Context

from ctxsieve.core import launcher
from ctxsieve.project import Project
from ctxsieve.server.sdk import meta_of

_MAX_NOTICES = 5


def ctx_stats(context: Context) -> str:
    """Net bytes and tokens that ctx saved or lost: this conversation, this project, all time."""
    from ctxsieve.stats import totals

    project = Project()
    with project.store() as store:
        session = project.session_of_call(store, meta_of(context))
        return "\n".join([totals.stats(totals.scopes(store, session)), *store.notices])


def ctx_insight() -> str:
    """Write a local HTML page of this project's costs and savings; gives its path for the user."""
    from ctxsieve.core import settings
    from ctxsieve.stats import audit, insight
    from ctxsieve.stats.prices import Prices

    project = Project()
    selection = audit.Selection(project=project.root)
    with project.store() as store:
        warn = store.notices.append
        found = audit.Audit(audit.transcripts([], warn), Prices(settings.load(None).audit_prices), selection, warn)
        return "\n".join([insight.write(store, found, selection), *store.notices[:_MAX_NOTICES]])


def ctx_doctor() -> str:
    """Check ctx's installation, store and hooks; gives a fix for each problem."""
    from ctxsieve.doctor.run import examine

    return "\n".join(map(str, examine(Project())))


def ctx_upgrade() -> str:
    """Gives the shell command that updates ctx. Only if the user asks."""
    return f"Run this in the shell, then tell the user to restart the agent:\n{launcher.shell_line('upgrade')}"
