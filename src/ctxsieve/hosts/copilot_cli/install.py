"""GitHub Copilot CLI."""

from __future__ import annotations

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts.copilot_cli import config
from ctxsieve.hosts.copilot_cli.protocol import EVENTS, NAME
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

SERVER_KEYS = {"deferTools": "never"}


def _hook(event: str) -> edits.Json:
    line = launcher.hook_line(NAME, event, on_windows=launcher.POWERSHELL)
    return {
        "type": "command",
        "powershell" if os.name == "nt" else "bash": line,
        "timeoutSec": hook_deadline.HOST_TIMEOUT,
    }


def _wirings(project: str | None) -> list[ConfigEdit]:
    # Not a project's .mcp.json, where removing the server would take it from Claude Code too.
    servers = (project, ".github", "mcp.json") if project else (config.config_folder(), "mcp-config.json")
    entry = edits.server_entry(tools=["*"], **SERVER_KEYS)
    hooks = {"version": 1, "hooks": {event: [_hook(event)] for event in EVENTS}}
    return [
        edits.server(os.path.join(*servers), ["mcpServers", SERVER_NAME], entry),
        edits.whole_file(config.hooks_file(project), json.dumps(hooks, indent=2, ensure_ascii=False) + "\n"),
    ]


def _steps(project: str | None) -> list[str]:
    trust = "Trust this folder when Copilot CLI asks; with -p, pass --trust-folder."
    return ["Restart Copilot CLI to begin.", *[trust] * bool(project)]


_CAN = Capabilities(sieve="yes", capture="yes", restore="at the next event", pointers="yes")
HOSTS = (Host(NAME, "Copilot CLI", "1.0.102", ("copilot",), config.config_folder, _wirings, _CAN, _steps),)
