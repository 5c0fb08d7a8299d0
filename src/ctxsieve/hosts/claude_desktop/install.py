"""Chat in the Claude desktop app."""

import glob
import os

from ctxsieve.hosts import spec
from ctxsieve.installer.edits import ConfigEdit


def _folders() -> list[str]:
    """The one in use comes first. Windows gives a packaged app its own copy of the roaming folder."""
    packages = glob.escape(spec.in_config("Packages", local=True))
    packaged = glob.glob(os.path.join(packages, "Claude_*", "LocalCache", "Roaming", "Claude"))
    return [*sorted(packaged), spec.in_app_data("Claude")]


def _edits(project: str | None) -> list[ConfigEdit]:
    servers = [spec.server(folder, "claude_desktop_config.json") for folder in _folders()]
    return [] if project else spec.one_of(servers[0], servers)


HOST = spec.Host(
    name="claude-desktop",
    title="Claude Desktop",
    folder=lambda: _folders()[0],
    edits_for=_edits,
    steps=spec.steps("Quit the app, not just its window, and open it again.", spec.NO_PROJECT),
)
