"""Cursor."""

from __future__ import annotations

import os
import shlex

from ctxsieve.hosts import deadline, editor_files, launcher
from ctxsieve.hosts.codecs.cursor import EVENTS
from ctxsieve.hosts.host import Abilities, Host, in_home
from ctxsieve.hosts.install import wiring
from ctxsieve.hosts.install.json_edit import JsonText
from ctxsieve.hosts.install.wiring import Wiring

_NAME = "cursor"


def _command() -> str:
    """Cursor attaches the payload to the line by a pipe or a here-document, so it must reach ctx from either end."""
    line = launcher.hook_line(_NAME, on_windows=launcher.POWERSHELL)
    if editor_files.on_windows():  # nothing can be piped into `try`
        return line.removeprefix("try { ").replace("} catch {}", "")
    return f"/bin/sh -c {shlex.quote(line)}"


def _add_version(document: JsonText) -> None:
    if "version" not in document.get([], dict):
        document.put(["version"], 1)


def _wirings(project: str | None) -> list[Wiring]:
    folder = os.path.join(project or in_home(), ".cursor")
    file, hook = os.path.join(folder, "hooks.json"), {"command": _command(), "timeout": deadline.HOST_TIMEOUT}
    return [
        editor_files.server(folder, "mcp.json", env=editor_files.WORKSPACE),
        wiring.in_json(file, _add_version, lambda _: None),
        wiring.hooks(file, _NAME, dict.fromkeys(EVENTS, hook)),
        *[editor_files.rule(folder, "rules", "ctx.mdc", always="alwaysApply: true")] * bool(project),
    ]


def _steps(project: str | None) -> list[str]:
    if project:
        return ['Restart Cursor, trust the workspace, and enable the MCP server "ctx".']
    return ["Restart Cursor.", "It has no rules file for a user: `--scope project` also adds ctx's instructions."]


_CAN = Abilities(sieve="MCP results only", capture="yes", restore="at the next tool call")
HOSTS = (Host(_NAME, "Cursor", "", ("cursor", "cursor-agent"), lambda: in_home(".cursor"), _wirings, _CAN, _steps),)
