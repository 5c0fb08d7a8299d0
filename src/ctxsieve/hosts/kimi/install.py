"""Kimi Code."""

import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.kimi import protocol
from ctxsieve.installer import edits

_MATCHERS = {
    "PreToolUse": spec.matcher("Bash", "Write", "Edit", "FetchURL"),
    "PostToolUse": spec.matcher(*protocol.KINDS, "TodoList", "mcp__.*"),
    "PostToolUseFailure": spec.matcher("Bash", "mcp__.*"),
}


def _folder() -> str:
    return spec.in_home(".kimi-code", variable="KIMI_CODE_HOME")


def _hook_table(event: str) -> str:
    command = launcher.hook_line(HOST.name, on_windows=launcher.CMD)
    keys = {"event": event, "matcher": _MATCHERS.get(event), "command": command, "timeout": hook_deadline.HOST_TIMEOUT}
    return edits.toml_table("[[hooks]]", keys)


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    folder = os.path.join(project, ".kimi-code") if project else _folder()
    hooks = edits.in_toml(os.path.join(folder, "config.toml"), "\n".join(map(_hook_table, protocol.EVENTS)))
    tools = [spec.server(folder, "mcp.json"), edits.in_rules(os.path.join(folder, "AGENTS.md"))]
    return tools if project else [*tools, hooks]


HOST = spec.Host(
    name="kimi",
    title="Kimi Code",
    tested_version="2.1.0",
    programs=("kimi",),
    folder=_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(capture="yes", restore="at next prompt", pointers="yes"),
    steps=spec.steps(
        "Restart Kimi Code.",
        in_project="Trust the project. It gets only the tools: Kimi Code takes hooks from user scope alone.",
    ),
)
