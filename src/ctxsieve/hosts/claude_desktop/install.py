"""Chat in the Claude desktop app."""

from __future__ import annotations

import glob
import os

from ctxsieve.hosts import spec
from ctxsieve.hosts.spec import Capabilities, Host
from ctxsieve.installer.edits import ConfigEdit


def _folders() -> list[str]:
    """The one in use comes first. Windows gives a packaged app its own copy of the roaming folder."""
    packages = glob.escape(spec.in_config("Packages", local=True))
    packaged = glob.glob(os.path.join(packages, "Claude_*", "LocalCache", "Roaming", "Claude"))
    return [*sorted(packaged), spec.in_app_data("Claude")]


def _wirings(project: str | None) -> list[ConfigEdit]:
    servers = [spec.server(folder, "claude_desktop_config.json") for folder in _folders()]
    return [] if project else spec.one_of(servers[0], servers)


_STEPS = ["Quit the app, not just its window, and open it again.", spec.NO_PROJECT]
HOSTS = (
    Host("claude-desktop", "Claude Desktop", "", (), lambda: _folders()[0], _wirings, Capabilities(), lambda _: _STEPS),
)
