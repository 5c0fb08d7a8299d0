"""GitHub Copilot CLI."""

from __future__ import annotations

import json
import os

from ctxsieve.hosts import copilot_files, deadline, launcher
from ctxsieve.hosts.codecs.copilot import EVENTS, NAME
from ctxsieve.hosts.host import SERVER_NAME, Abilities, Host
from ctxsieve.hosts.install import wiring
from ctxsieve.hosts.install.wiring import Wiring

SERVER_KEYS = {"deferTools": "never"}


def _hook(event: str) -> wiring.Json:
    line = launcher.hook_line(NAME, event, on_windows=launcher.POWERSHELL)
    return {"type": "command", "powershell" if os.name == "nt" else "bash": line, "timeoutSec": deadline.HOST_TIMEOUT}


def _wirings(project: str | None) -> list[Wiring]:
    # Not a project's .mcp.json, where removing the server would take it from Claude Code too.
    servers = (project, ".github", "mcp.json") if project else (copilot_files.config_folder(), "mcp-config.json")
    entry = wiring.server_entry(tools=["*"], **SERVER_KEYS)
    hooks = {"version": 1, "hooks": {event: [_hook(event)] for event in EVENTS}}
    return [
        wiring.server(os.path.join(*servers), ["mcpServers", SERVER_NAME], entry),
        wiring.whole_file(copilot_files.hooks_file(project), json.dumps(hooks, indent=2, ensure_ascii=False) + "\n"),
    ]


def _steps(project: str | None) -> list[str]:
    trust = "Trust this folder when Copilot CLI asks; with -p, pass --trust-folder."
    return ["Restart Copilot CLI to begin.", *[trust] * bool(project)]


_CAN = Abilities(sieve="yes", capture="yes", restore="at the next event", pointers="yes")
HOSTS = (Host(NAME, "Copilot CLI", "1.0.102", ("copilot",), copilot_files.config_folder, _wirings, _CAN, _steps),)
