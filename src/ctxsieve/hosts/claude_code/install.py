"""Claude Code."""

from __future__ import annotations

from ctxsieve.core import hook_deadline, launcher, settings
from ctxsieve.hosts.claude_code import config, exit_trap, planning_tools
from ctxsieve.hosts.claude_code.protocol import NAME
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit
from ctxsieve.installer.json_edit import JsonText

# Each event, and the tools that it is wanted for.
HOOKS = {
    **dict.fromkeys(["SessionStart", "SessionEnd", "PreCompact", "UserPromptSubmit", "SubagentStart"]),
    "PreToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit|WebFetch|mcp__.*__ctx_.*",
    "PostToolUse": "|".join(
        ["Bash|Read|Grep|Glob|WebFetch|Edit|MultiEdit|Write|NotebookEdit|mcp__.*", *planning_tools.READERS]
    ),
    "PostToolUseFailure": "Bash|mcp__.*",
}
# These only give back what the agent was already allowed to see.
_ALLOWED = [f"mcp__{SERVER_NAME}__{tool}" for tool in ("ctx_show", "ctx_search", "ctx_find", "ctx_stats")]
_ALLOW = ["permissions", "allow"]


def _wirings(project: str | None) -> list[ConfigEdit]:
    file = config.settings_file(project)
    hooks = edits.hooks(
        file, NAME, edits.hook_groups(launcher.hook_line(NAME), HOOKS, timeout=hook_deadline.HOST_TIMEOUT)
    )
    rules = edits.in_json(file, _allow, _disallow)

    def remove(text: str) -> str:
        return text if (rest := hooks.remove(text)) == text else rules.remove(rest)  # else the rules are the user's

    # The server comes first, so that an install cut short never gives digests with no way back.
    return [
        edits.server(config.servers_file(project), ["mcpServers", SERVER_NAME], edits.server_entry(alwaysLoad=True)),
        ConfigEdit(file, lambda text: rules.add(hooks.add(text)), remove),
    ]


def _allow(document: JsonText) -> None:
    for rule in _ALLOWED:
        if rule not in document.get(_ALLOW, list):
            document.append(_ALLOW, rule)


def _disallow(document: JsonText) -> None:
    for rule in _ALLOWED:
        while rule in (allowed := document.get(_ALLOW, list)):
            document.remove([*_ALLOW, allowed.index(rule)])


def _steps(project: str | None) -> list[str]:
    if not settings.load(project).sieve_exit_trap:
        failing = "are left as they are (sieve.exit_trap is off)"
    elif exit_trap.works():
        failing = "are digested too: the exit trap passed its self-test"
    else:
        failing = "are left as they are: the exit trap's self-test does not pass here"
    approve = [f'Approve the project\'s MCP server "{SERVER_NAME}" when Claude Code asks.'] * bool(project)
    return ["Restart Claude Code to begin.", *approve, f"Failing commands {failing}."]


_CAN = Capabilities(sieve="yes", folding="yes", capture="yes", restore="yes", pointers="yes")
HOSTS = (
    Host(
        NAME,
        "Claude Code",
        "2.1.358",
        ("claude",),
        config.config_folder,
        _wirings,
        _CAN,
        _steps,
        config.settings_file,
    ),
)
