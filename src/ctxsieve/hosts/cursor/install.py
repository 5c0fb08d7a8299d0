"""Cursor."""

from __future__ import annotations

import os
import shlex

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.cursor.protocol import EVENTS
from ctxsieve.hosts.spec import Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit
from ctxsieve.installer.json_edit import JsonText

_NAME = "cursor"


def _command() -> str:
    """Cursor attaches the payload to the line by a pipe or a here-document, so it must reach ctx from either end."""
    line = launcher.hook_line(_NAME, on_windows=launcher.POWERSHELL)
    if spec.on_windows():  # nothing can be piped into `try`
        return line.removeprefix("try { ").replace("} catch {}", "")
    return f"/bin/sh -c {shlex.quote(line)}"


def _add_version(document: JsonText) -> None:
    if "version" not in document.get([], dict):
        document.put(["version"], 1)


def _wirings(project: str | None) -> list[ConfigEdit]:
    folder = os.path.join(project or in_home(), ".cursor")
    file, hook = os.path.join(folder, "hooks.json"), {"command": _command(), "timeout": hook_deadline.HOST_TIMEOUT}
    return [
        spec.server(folder, "mcp.json", env=spec.WORKSPACE),
        edits.in_json(file, _add_version, lambda _: None),
        edits.hooks(file, _NAME, dict.fromkeys(EVENTS, hook)),
        *[spec.rule(folder, "rules", "ctx.mdc", always="alwaysApply: true")] * bool(project),
    ]


def _steps(project: str | None) -> list[str]:
    if project:
        return ['Restart Cursor, trust the workspace, and enable the MCP server "ctx".']
    return ["Restart Cursor.", "It has no rules file for a user: `--scope project` also adds ctx's instructions."]


_CAN = Capabilities(sieve="MCP results only", capture="yes", restore="at the next tool call")
HOSTS = (Host(_NAME, "Cursor", "", ("cursor", "cursor-agent"), lambda: in_home(".cursor"), _wirings, _CAN, _steps),)
