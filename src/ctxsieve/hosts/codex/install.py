"""Codex CLI."""

import os

from ctxsieve.core import launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.codex import config, direct_tools
from ctxsieve.hosts.codex.protocol import EVENTS, NAME
from ctxsieve.installer import edits

# Codex gives a server next to no environment, and ctx's must find the same store and settings as the hooks.
_ENV_VARS = [
    *("CTX_HOME", "CTX_OFF", "CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR"),
    *("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"),
]
SERVER_KEYS = {
    "env_vars": _ENV_VARS,
    "omit_tools_from": ["deferred"],  # or the model would have to search for them
    "startup_timeout_sec": 30,
    "tool_timeout_sec": 600,
}
_IN_SCRIPTS = " In an `exec` script, call `tools.mcp__ctx__ctx_execute` rather than print a long `exec_command` output."


def _hooks() -> dict[str, edits.Json]:
    """Any change to an entry revokes the user's trust in it, and the hook then silently stops. So the entries
    have no matchers, and share no constant with other hosts."""
    line = launcher.hook_line(NAME, on_windows=launcher.POWERSHELL)
    entries = edits.hook_groups(line, dict.fromkeys(EVENTS), timeout=30)
    return entries | edits.hook_groups(line, {"SessionEnd": None}, timeout=3)  # the most that Codex allows


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    folder = config.config_folder(project)
    server = edits.toml_table(f"[mcp_servers.{spec.SERVER_NAME}]", edits.server_entry(**SERVER_KEYS))
    # A project's AGENTS.md is other hosts' too, so it gets the block that they all share.
    rules = edits.ROUTING if project else edits.ROUTING + _IN_SCRIPTS
    return [
        edits.in_toml(os.path.join(folder, "config.toml"), server),
        edits.hooks(config.hooks_file(project), NAME, _hooks()),
        edits.in_rules(os.path.join(project or folder, "AGENTS.md"), rules),
    ]


def _steps(project: str | None) -> list[str]:
    trust = "Trust this project in Codex, which ignores its .codex folder until then."
    hooks = (
        'Start `codex` and trust ctx\'s hooks at "Hooks need review". `codex exec` skips them in silence until then.'
    )
    return [trust, hooks] if project else [hooks]


HOST = spec.Host(
    name=NAME,
    title="Codex CLI",
    tested_version="0.177.3",
    programs=("codex",),
    folder=config.config_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(sieve="with `--direct-tools`", capture="yes", restore="yes", pointers="yes"),
    direct_tools=spec.DirectTools(direct_tools.edit, direct_tools.COST),
    steps=_steps,
)
