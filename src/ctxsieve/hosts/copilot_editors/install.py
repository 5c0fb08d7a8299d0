"""GitHub Copilot in VS Code and in JetBrains IDEs."""

from __future__ import annotations

import json
import os

from ctxsieve.core import hook_deadline
from ctxsieve.hosts import spec
from ctxsieve.hosts.copilot_editors.protocol import EVENTS
from ctxsieve.hosts.spec import Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

_VSCODE = "vscode-copilot"


def _profile() -> str:
    return spec.in_app_data("Code", "User")


def _vscode(project: str | None) -> list[ConfigEdit]:
    settings = os.path.join(project, ".vscode") if project else _profile()
    shared = os.path.join(project, ".github") if project else in_home(".copilot")  # with Copilot CLI
    rules = os.path.join(shared, "instructions") if project else os.path.join(settings, "prompts")
    lines = spec.hook_lines(_VSCODE)
    hook = {"type": "command", **lines, "windows": lines["powershell"], "timeout": hook_deadline.HOST_TIMEOUT}
    text = json.dumps({"version": 1, "hooks": {event: [hook] for event in EVENTS}}, indent=2) + "\n"
    return [
        spec.server(settings, "mcp.json", key="servers", jsonc=True, type="stdio", env=spec.WORKSPACE),
        edits.whole_file(os.path.join(shared, "hooks", "ctx-vscode.json"), text),
        spec.rule(rules, "ctx.instructions.md", always='applyTo: "**"'),
    ]


def _plugin_folder() -> str:
    return spec.in_config("github-copilot", "intellij", local=True)


def _jetbrains(project: str | None) -> list[ConfigEdit]:
    server = spec.server(_plugin_folder(), "mcp.json", key="servers", jsonc=True, type="stdio")
    rules = edits.in_rules(os.path.join(_plugin_folder(), "global-copilot-instructions.md"))
    return [] if project else [server, rules]


HOSTS = (
    Host(
        _VSCODE,
        "VS Code Copilot",
        "",
        ("code",),
        _profile,
        _vscode,
        Capabilities(capture="without exit status", restore="at the next event", pointers="yes"),
        lambda _: ['Reload the window with a folder open, and trust the MCP server "ctx" when VS Code asks.'],
    ),
    Host(
        "jetbrains-copilot",
        "JetBrains Copilot",
        "",
        (),
        _plugin_folder,
        _jetbrains,
        Capabilities(),
        lambda _: ["Restart the IDE, and use Copilot's agent mode.", spec.NO_PROJECT],
    ),
)
