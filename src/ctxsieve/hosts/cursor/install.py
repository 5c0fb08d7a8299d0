"""Cursor."""

import os
import shlex

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.cursor.protocol import EVENTS
from ctxsieve.installer import edits
from ctxsieve.installer.json_edit import JsonText


def _command() -> str:
    """Cursor attaches the payload to the line by a pipe or a here-document, so it must reach ctx from either end."""
    line = launcher.hook_line(HOST.name, on_windows=launcher.PIPED_POWERSHELL)
    return line if spec.on_windows() else f"/bin/sh -c {shlex.quote(line)}"


def _add_version(document: JsonText) -> None:
    if "version" not in document.get([], dict):
        document.put(["version"], 1)


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    folder = os.path.join(project or spec.in_home(), ".cursor")
    file = os.path.join(folder, "hooks.json")
    hook = {"command": _command(), "timeout": hook_deadline.HOST_TIMEOUT}
    settings = [
        spec.server(folder, "mcp.json", env=spec.WORKSPACE_ENV),
        edits.in_json(file, _add_version, lambda _: None),
        edits.hooks(file, HOST.name, dict.fromkeys(EVENTS, hook)),
    ]
    rules = spec.rules_file(folder, "rules", "ctx.mdc", front_matter="alwaysApply: true")
    return [*settings, rules] if project else settings


def _steps(project: str | None) -> list[str]:
    if project:
        return ['Restart Cursor, trust the workspace, and enable the MCP server "ctx".']
    return ["Restart Cursor.", "It has no rules file for a user: `--scope project` also adds ctx's instructions."]


HOST = spec.Host(
    name="cursor",
    title="Cursor",
    programs=("cursor", "cursor-agent"),
    folder=lambda: spec.in_home(".cursor"),
    edits_for=_edits,
    capabilities=spec.Capabilities(sieve="MCP results only", capture="yes", restore="at the next tool call"),
    steps=_steps,
)
