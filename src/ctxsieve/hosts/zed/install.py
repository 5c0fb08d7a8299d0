"""Zed's own agent."""

from __future__ import annotations

import os

from ctxsieve.hosts import spec
from ctxsieve.hosts.spec import Capabilities, Host
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

# Zed reads only the first that exists, so a new file could hide the user's rules.
_RULES = (
    *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", os.path.join(".github", "copilot-instructions.md")),
    *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)


def _folder() -> str:
    return spec.in_config("Zed" if spec.on_windows() else "zed")


def _wirings(project: str | None) -> list[ConfigEdit]:
    folder = os.path.join(project, ".zed") if project else _folder()
    files = filter(os.path.isfile, (os.path.join(project, name) for name in _RULES)) if project else ()
    rules = [edits.in_rules(file) for file in [*files] or [os.path.join(project or folder, "AGENTS.md")]]
    server = spec.server(folder, "settings.json", key="context_servers", jsonc=True)
    return [server, *spec.one_of(rules[0], rules)]


_STEPS = ["Restart Zed, and use an agent profile that has MCP tools enabled.", spec.NO_PROJECT]
HOSTS = (Host("zed", "Zed", "", ("zed", "zeditor"), _folder, _wirings, Capabilities(), lambda _: _STEPS),)
