"""Zed's own agent."""

import os

from ctxsieve.hosts import spec
from ctxsieve.installer import edits

# Zed reads only the first that exists, so a new file could hide the user's rules.
_RULES = (
    *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", os.path.join(".github", "copilot-instructions.md")),
    *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)


def _folder() -> str:
    return spec.in_config("Zed" if spec.on_windows() else "zed")


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    folder = os.path.join(project, ".zed") if project else _folder()
    candidates = [os.path.join(project, name) for name in _RULES] if project else []
    files = [file for file in candidates if os.path.isfile(file)] or [os.path.join(project or folder, "AGENTS.md")]
    rules = [edits.in_rules(file) for file in files]
    server = spec.server(folder, "settings.json", key="context_servers", jsonc=True)
    return [server, *spec.one_of(rules[0], rules)]


HOST = spec.Host(
    name="zed",
    title="Zed",
    programs=("zed", "zeditor"),
    folder=_folder,
    edits_for=_edits,
    steps=spec.steps("Restart Zed, and use an agent profile that has MCP tools enabled.", spec.NO_PROJECT),
)
