"""Qwen Code."""

import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.qwen import config, protocol
from ctxsieve.installer import edits

_HOOKS = {
    **dict.fromkeys(protocol.EVENTS),
    "PreToolUse": spec.matcher("run_shell_command", "write_file", "edit", "web_fetch"),
    "PostToolUse": spec.matcher(*protocol.KINDS, "mcp__.*", "todo_write"),
    "PostToolUseFailure": spec.matcher("run_shell_command", "mcp__.*"),
}


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    file = config.settings_file(project)
    line = launcher.hook_line(HOST.name, on_windows=launcher.POWERSHELL)
    shell = {"shell": "powershell"} if os.name == "nt" else {}  # or it would use the terminal's
    groups = edits.hook_groups(line, _HOOKS, timeout=hook_deadline.HOST_TIMEOUT, **shell)
    return [
        spec.server(file, jsonc=True, alwaysLoadTools=True),
        edits.hooks(file, HOST.name, groups, jsonc=True),
        edits.in_rules(os.path.join(project or config.folder(), "QWEN.md")),
    ]


HOST = spec.Host(
    name="qwen-code",
    title="Qwen Code",
    tested_version="0.24.4",
    programs=("qwen",),
    folder=config.folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(capture="yes", restore="yes", pointers="yes"),
    steps=spec.steps("Restart Qwen Code.", in_project=f'Approve the MCP server "{spec.SERVER_NAME}" if it asks.'),
    hooks_off_when={"disableAllHooks": True, "hooksConfig.enabled": False},
)
