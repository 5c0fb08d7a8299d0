"""Gemini CLI."""

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.gemini import result_files
from ctxsieve.hosts.gemini.tools import KINDS, SUBAGENT
from ctxsieve.installer import edits

_HOOKS = {
    **dict.fromkeys(["SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "PreCompress"]),
    "BeforeTool": spec.matcher("run_shell_command", "write_file", "replace", "web_fetch", SUBAGENT),
    "AfterTool": spec.matcher(*KINDS, "mcp_.*", "write_todos", "activate_skill", SUBAGENT),
}
# A headless run is offered only approved tools, and without ctx_show it could not get back what a digest leaves out.
_POLICY_MARK = "# Written by `ctx install`. These tools only read. A rule of higher priority in this folder wins."
_POLICY = f"""{_POLICY_MARK}
[[rule]]
mcpName = "{spec.SERVER_NAME}"
toolName = {json.dumps(spec.READ_ONLY_TOOLS)}
decision = "allow"
priority = 0
"""


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    folder = os.path.join(project, ".gemini") if project else result_files.user_folder()
    file = os.path.join(folder, "settings.json")
    line = launcher.hook_line(HOST.name, on_windows=launcher.POWERSHELL)
    groups = edits.hook_groups(line, _HOOKS, timeout=hook_deadline.HOST_TIMEOUT * 1000)
    settings = [spec.server(file, jsonc=True), edits.hooks(file, HOST.name, groups, jsonc=True)]
    policy = edits.whole_file(os.path.join(folder, "policies", "ctx.toml"), _POLICY, _POLICY_MARK)
    return settings if project else [policy, *settings]


HOST = spec.Host(
    name="gemini-cli",
    title="Gemini CLI",
    tested_version="0.72.0",
    programs=("gemini",),
    folder=result_files.user_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(
        sieve="except in subagents",
        folding="yes",
        capture="yes",
        restore="at next result or prompt",
        pointers="yes",
    ),
    steps=spec.steps(
        "Restart Gemini CLI, and trust the project's folder if it asks.",
        in_project="Allow ctx_show when asked. Headless runs cannot ask, so for those install at user scope.",
    ),
    hooks_off_when={"hooksConfig.enabled": False},
)
