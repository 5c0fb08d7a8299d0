"""GitHub Copilot in VS Code and in JetBrains IDEs."""

from __future__ import annotations

import json
import os

from ctxsieve.hosts import deadline, editor_files
from ctxsieve.hosts.codecs.vscode import EVENTS
from ctxsieve.hosts.host import Abilities, Host, in_home
from ctxsieve.hosts.install import wiring
from ctxsieve.hosts.install.wiring import Wiring

_VSCODE = "vscode-copilot"


def _profile() -> str:
    return editor_files.in_app_data("Code", "User")


def _vscode(project: str | None) -> list[Wiring]:
    settings = os.path.join(project, ".vscode") if project else _profile()
    shared = os.path.join(project, ".github") if project else in_home(".copilot")  # with Copilot CLI
    rules = os.path.join(shared, "instructions") if project else os.path.join(settings, "prompts")
    lines = editor_files.hook_lines(_VSCODE)
    hook = {"type": "command", **lines, "windows": lines["powershell"], "timeout": deadline.HOST_TIMEOUT}
    text = json.dumps({"version": 1, "hooks": {event: [hook] for event in EVENTS}}, indent=2) + "\n"
    return [
        editor_files.server(settings, "mcp.json", key="servers", jsonc=True, type="stdio", env=editor_files.WORKSPACE),
        wiring.whole_file(os.path.join(shared, "hooks", "ctx-vscode.json"), text),
        editor_files.rule(rules, "ctx.instructions.md", always='applyTo: "**"'),
    ]


def _plugin_folder() -> str:
    return editor_files.in_config("github-copilot", "intellij", local=True)


def _jetbrains(project: str | None) -> list[Wiring]:
    server = editor_files.server(_plugin_folder(), "mcp.json", key="servers", jsonc=True, type="stdio")
    rules = wiring.in_rules(os.path.join(_plugin_folder(), "global-copilot-instructions.md"))
    return [] if project else [server, rules]


HOSTS = (
    Host(
        _VSCODE,
        "VS Code Copilot",
        "",
        ("code",),
        _profile,
        _vscode,
        Abilities(capture="without exit status", restore="at the next event", pointers="yes"),
        lambda _: ['Reload the window with a folder open, and trust the MCP server "ctx" when VS Code asks.'],
    ),
    Host(
        "jetbrains-copilot",
        "JetBrains Copilot",
        "",
        (),
        _plugin_folder,
        _jetbrains,
        Abilities(),
        lambda _: ["Restart the IDE, and use Copilot's agent mode.", editor_files.NO_PROJECT],
    ),
)
