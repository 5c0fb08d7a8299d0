"""Codex CLI."""

from __future__ import annotations

import json
import os

from ctxsieve.core import launcher
from ctxsieve.hosts.codex import config
from ctxsieve.hosts.codex.protocol import EVENTS, NAME
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit, in_toml

# Codex gives a server next to no environment, and ctx's must find the same store and settings as the hooks.
_PASSED_ON = [
    *("CTX_HOME", "CTX_OFF", "CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR"),
    *("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"),
]
SERVER_KEYS = {
    "env_vars": _PASSED_ON,
    "omit_tools_from": ["deferred"],  # or the model would have to search for them
    "startup_timeout_sec": 30,
    "tool_timeout_sec": 600,
}
_IN_SCRIPTS = " In an `exec` script, call `tools.mcp__ctx__ctx_execute` rather than print a long `exec_command` output."


def _hooks() -> dict[str, edits.Json]:
    """Any change to an entry revokes the user's trust in it, and the hook then stops without a word. So the entries
    have no matchers, and share no constant with other hosts."""
    line = launcher.hook_line(NAME, on_windows=launcher.POWERSHELL)
    entries = edits.hook_groups(line, dict.fromkeys(EVENTS), timeout=30)
    return entries | edits.hook_groups(line, {"SessionEnd": None}, timeout=3)  # the most that Codex allows


def _wirings(project: str | None) -> list[ConfigEdit]:
    folder = config.config_folder(project)
    entry = edits.server_entry(**SERVER_KEYS)
    keys = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())
    return [
        in_toml(os.path.join(folder, "config.toml"), "\n".join([f"[mcp_servers.{SERVER_NAME}]", *keys])),
        edits.hooks(config.hooks_file(project), NAME, _hooks()),
        # A project's AGENTS.md is other hosts' too, so it gets the block that they all share.
        edits.in_rules(os.path.join(project or folder, "AGENTS.md"), edits.ROUTING + _IN_SCRIPTS * (not project)),
    ]


def _steps(project: str | None) -> list[str]:
    return [
        *["Trust this project in Codex, which ignores its .codex folder until then."] * bool(project),
        'Start `codex` and trust ctx\'s hooks at "Hooks need review". `codex exec` skips them in silence until then.',
    ]


_CAN = Capabilities(sieve="direct mode; else a hint", capture="yes", restore="yes", pointers="yes")
HOSTS = (Host(NAME, "Codex CLI", "0.177.3", ("codex",), config.config_folder, _wirings, _CAN, _steps),)
