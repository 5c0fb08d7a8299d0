"""GitHub Copilot CLI."""

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.copilot_cli import config
from ctxsieve.hosts.copilot_cli.protocol import EVENTS, NAME
from ctxsieve.installer import edits

SERVER_KEYS: edits.Json = {"deferTools": "never"}


def _hook(event: str) -> edits.Json:
    line = launcher.hook_line(NAME, event, on_windows=launcher.POWERSHELL)
    shell = "powershell" if os.name == "nt" else "bash"
    return {"type": "command", shell: line, "timeoutSec": hook_deadline.HOST_TIMEOUT}


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    # Not a project's .mcp.json, where removing the server would take it from Claude Code too.
    servers = (project, ".github", "mcp.json") if project else (config.config_folder(), "mcp-config.json")
    hooks = {"version": 1, "hooks": {event: [_hook(event)] for event in EVENTS}}
    return [
        spec.server(*servers, tools=["*"], **SERVER_KEYS),
        edits.whole_file(config.hooks_file(project), json.dumps(hooks, indent=2, ensure_ascii=False) + "\n"),
    ]


HOST = spec.Host(
    name=NAME,
    title="Copilot CLI",
    tested_version="1.0.102",
    programs=("copilot",),
    folder=config.config_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(sieve="yes", capture="yes", restore="at the next event", pointers="yes"),
    steps=spec.steps(
        "Restart Copilot CLI to begin.",
        in_project="Trust this folder when Copilot CLI asks; with -p, pass --trust-folder.",
    ),
    hooks_off_when={"disableAllHooks": True},
)
