"""GitHub Copilot in VS Code and in JetBrains IDEs."""

import json
import os

from ctxsieve.core import hook_deadline
from ctxsieve.hosts import spec
from ctxsieve.hosts.copilot_editors.protocol import EVENTS
from ctxsieve.installer import edits


def _profile() -> str:
    return spec.in_app_data("Code", "User")


def _vscode_edits(project: str | None) -> list[edits.ConfigEdit]:
    settings = os.path.join(project, ".vscode") if project else _profile()
    shared = os.path.join(project, ".github") if project else spec.in_home(".copilot")  # with Copilot CLI
    rules = os.path.join(shared, "instructions") if project else os.path.join(settings, "prompts")
    lines = spec.hook_lines(VSCODE.name)
    hook = {"type": "command", **lines, "windows": lines["powershell"], "timeout": hook_deadline.HOST_TIMEOUT}
    text = json.dumps({"version": 1, "hooks": {event: [hook] for event in EVENTS}}, indent=2) + "\n"
    return [
        spec.server(settings, "mcp.json", key="servers", jsonc=True, type="stdio", env=spec.WORKSPACE_ENV),
        edits.whole_file(os.path.join(shared, "hooks", "ctx-vscode.json"), text),
        spec.rules_file(rules, "ctx.instructions.md", front_matter='applyTo: "**"'),
    ]


def _plugin_folder() -> str:
    return spec.in_config("github-copilot", "intellij", local=True)


def _jetbrains_edits(project: str | None) -> list[edits.ConfigEdit]:
    server = spec.server(_plugin_folder(), "mcp.json", key="servers", jsonc=True, type="stdio")
    rules = edits.in_rules(os.path.join(_plugin_folder(), "global-copilot-instructions.md"))
    return [] if project else [server, rules]


VSCODE = spec.Host(
    name="vscode-copilot",
    title="VS Code Copilot",
    programs=("code",),
    folder=_profile,
    edits_for=_vscode_edits,
    capabilities=spec.Capabilities(capture="without exit status", restore="at the next event", pointers="yes"),
    steps=spec.steps('Reload the window with a folder open, and trust the MCP server "ctx" when VS Code asks.'),
)
JETBRAINS = spec.Host(
    name="jetbrains-copilot",
    title="JetBrains Copilot",
    folder=_plugin_folder,
    edits_for=_jetbrains_edits,
    steps=spec.steps("Restart the IDE, and use Copilot's agent mode.", spec.NO_PROJECT),
)
