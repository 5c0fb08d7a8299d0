"""Kimi Code."""

from __future__ import annotations

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts.kimi import protocol
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit, in_toml

_NAME = "kimi"
_MATCHERS = {
    "PreToolUse": "^(Bash|Write|Edit|FetchURL)$",
    "PostToolUse": f"^({'|'.join(protocol.KINDS)}|TodoList|mcp__.*)$",
    "PostToolUseFailure": "^(Bash|mcp__.*)$",
}


def _folder() -> str:
    return in_home(".kimi-code", variable="KIMI_CODE_HOME")


def _hook_table(event: str) -> str:
    command = launcher.hook_line(_NAME, on_windows=launcher.CMD)
    keys = {"event": event, "matcher": _MATCHERS.get(event), "command": command, "timeout": hook_deadline.HOST_TIMEOUT}
    rows = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items() if value)
    return "\n".join(["[[hooks]]", *rows])


def _wirings(project: str | None) -> list[ConfigEdit]:
    folder = os.path.join(project, ".kimi-code") if project else _folder()
    hooks = in_toml(os.path.join(folder, "config.toml"), "\n".join(map(_hook_table, protocol.EVENTS)))
    return [
        edits.server(os.path.join(folder, "mcp.json"), ["mcpServers", SERVER_NAME], edits.server_entry()),
        edits.in_rules(os.path.join(folder, "AGENTS.md")),
        *[hooks] * (not project),
    ]


def _steps(project: str | None) -> list[str]:
    hooks = "Trust the project. It gets only the tools: Kimi Code takes hooks from user scope alone."
    return ["Restart Kimi Code.", *[hooks] * bool(project)]


_CAN = Capabilities(sieve="instructions only", capture="yes", restore="at next prompt", pointers="yes")
HOSTS = (Host(_NAME, "Kimi Code", "2.1.0", ("kimi",), _folder, _wirings, _CAN, _steps),)
