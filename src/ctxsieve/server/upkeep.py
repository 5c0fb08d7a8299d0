"""The tools that look after ctx itself."""

from ctxsieve.hosts import launcher
from ctxsieve.hosts.project import Project


def ctx_doctor() -> str:
    """Check ctx's installation, store and hooks; gives a fix for each problem."""
    from ctxsieve.upkeep.doctor import examine

    return "\n".join(map(str, examine(Project())))


def ctx_upgrade() -> str:
    """Gives the shell command that updates ctx. Only if the user asks."""
    return f"Run this in the shell, then tell the user to restart the agent:\n{launcher.shell_line('upgrade')}"
