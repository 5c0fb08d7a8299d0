"""Gemini CLI, and Qwen Code, which has its layout of settings."""

from __future__ import annotations

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts.gemini import result_files
from ctxsieve.hosts.gemini.tools import KINDS, SUBAGENT
from ctxsieve.hosts.qwen import protocol
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

_GEMINI, _QWEN = "gemini-cli", "qwen-code"
_SERVER = ["mcpServers", SERVER_NAME]


def _any_of(*tools: str) -> str:
    return f"^({'|'.join(tools)})$"


_GEMINI_HOOKS = {
    **dict.fromkeys(["SessionStart", "SessionEnd", "BeforeAgent", "PreCompress"]),
    "BeforeTool": _any_of("run_shell_command", "write_file", "replace", "web_fetch", SUBAGENT),
    "AfterTool": _any_of(*KINDS, "mcp_.*", "write_todos", "activate_skill", SUBAGENT),
}
_QWEN_HOOKS = {
    **dict.fromkeys(protocol.EVENTS),
    "PreToolUse": _any_of("run_shell_command", "write_file", "edit", "web_fetch"),
    "PostToolUse": _any_of(*protocol.KINDS, "mcp__.*", "todo_write"),
    "PostToolUseFailure": _any_of("run_shell_command", "mcp__.*"),
}
# Without approval a headless run is not offered a tool, and a digest would have no way back.
_POLICY_MARK = "# Written by `ctx install`. These tools only read. A rule of higher priority in this folder wins."
_POLICY = f"""{_POLICY_MARK}
[[rule]]
mcpName = "{SERVER_NAME}"
toolName = {json.dumps(["ctx_show", "ctx_search", "ctx_find", "ctx_stats"])}
decision = "allow"
priority = 0
"""


def _settings(file: str, host: str, events: dict[str, str | None], timeout: int, **server: object) -> list[ConfigEdit]:
    line = launcher.hook_line(host, on_windows=launcher.POWERSHELL)
    # Gemini CLI always uses PowerShell on Windows. Qwen Code goes by the terminal unless it is told.
    shell = {"shell": "powershell"} if os.name == "nt" and host == _QWEN else {}
    return [
        edits.server(file, _SERVER, edits.server_entry(**server), jsonc=True),
        edits.hooks(file, host, edits.hook_groups(line, events, timeout=timeout, **shell), jsonc=True),
    ]


def _gemini_wirings(project: str | None) -> list[ConfigEdit]:
    folder = os.path.join(project, ".gemini") if project else result_files.user_folder()
    policy = edits.whole_file(os.path.join(folder, "policies", "ctx.toml"), _POLICY, _POLICY_MARK)
    file = os.path.join(folder, "settings.json")
    return [policy] * (not project) + _settings(file, _GEMINI, _GEMINI_HOOKS, hook_deadline.HOST_TIMEOUT * 1000)


def _gemini_steps(project: str | None) -> list[str]:
    approve = "Allow ctx_show when asked. Headless runs cannot ask, so for those install at user scope."
    return ["Restart Gemini CLI, and trust the project's folder if it asks.", *[approve] * bool(project)]


def _qwen_folder() -> str:
    return in_home(".qwen", variable="QWEN_HOME")


def _qwen_wirings(project: str | None) -> list[ConfigEdit]:
    file = os.path.join(os.path.join(project, ".qwen") if project else _qwen_folder(), "settings.json")
    rules = edits.in_rules(os.path.join(project or _qwen_folder(), "QWEN.md"))
    return [*_settings(file, _QWEN, _QWEN_HOOKS, hook_deadline.HOST_TIMEOUT, alwaysLoadTools=True), rules]


def _qwen_steps(project: str | None) -> list[str]:
    return ["Restart Qwen Code.", *[f'Approve the MCP server "{SERVER_NAME}" if it asks.'] * bool(project)]


_GEMINI_CAN = Capabilities("yes, except in subagents", "yes", "yes", "at next result or prompt", "yes")
_QWEN_CAN = Capabilities(capture="yes", restore="yes", pointers="yes")
HOSTS = (
    Host(
        _GEMINI,
        "Gemini CLI",
        "0.72.0",
        ("gemini",),
        result_files.user_folder,
        _gemini_wirings,
        _GEMINI_CAN,
        _gemini_steps,
    ),
    Host(_QWEN, "Qwen Code", "0.24.4", ("qwen",), _qwen_folder, _qwen_wirings, _QWEN_CAN, _qwen_steps),
)
