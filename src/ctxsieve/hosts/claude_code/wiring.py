"""What ctx puts into Claude Code's settings."""

from __future__ import annotations

import os
import shutil

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import deadline, launcher
from ctxsieve.hosts.claude_code import places, trap, work
from ctxsieve.hosts.claude_code.codec import NAME as NAME
from ctxsieve.hosts.installer import Wiring
from ctxsieve.hosts.json_edit import JsonText

# Each event, and the tools that it is wanted for.
_HOOKS = {
    "SessionStart": None,
    "SessionEnd": None,
    "PreCompact": None,
    "UserPromptSubmit": None,
    "PreToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit|WebFetch|mcp__.*__ctx_.*",
    "PostToolUse": "|".join(["Bash|Read|Grep|Glob|WebFetch|Edit|MultiEdit|Write|NotebookEdit|mcp__.*", *work.READERS]),
    "PostToolUseFailure": "Bash|mcp__.*",
}
# These only give back what the agent was already allowed to see.
_ALLOWED = [f"mcp__{places.SERVER_NAME}__{tool}" for tool in ("ctx_show", "ctx_search", "ctx_find", "ctx_stats")]
_SERVER = ["mcpServers", places.SERVER_NAME]


def is_present() -> bool:
    return bool(shutil.which("claude")) or os.path.isdir(places.config_folder())


def wirings(project: str | None) -> list[Wiring]:
    # The server comes first, so that an install cut short never gives digests with no way back.
    return [
        Wiring(places.servers_file(project), _add_server, _remove_server),
        Wiring(places.settings_file(project), _add_hooks, _remove_hooks),
    ]


def advice(project: str | None) -> list[str]:
    """What the user should know after an install."""
    if not settings.load(project).sieve_exit_trap:
        failing = "are left as they are (sieve.exit_trap is off)"
    elif trap.works():
        failing = "are digested too: the exit trap passed its self-test"
    else:
        failing = "are left as they are: the exit trap's self-test does not pass here"
    approve = [f'Approve the project\'s MCP server "{places.SERVER_NAME}" when Claude Code asks.'] * bool(project)
    return [f"Failing commands {failing}.", "Restart Claude Code to begin.", *approve]


def _add_hooks(document: JsonText) -> None:
    hook = {"type": "command", "command": launcher.shell_line("hook", NAME), "timeout": deadline.HOST_TIMEOUT}
    for event, matcher in _HOOKS.items():
        group = {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}
        groups = document.get(["hooks", event], list)
        if [groups[at] for at, _ in _ours(groups)] != [group]:
            _remove_event(document, event)
            document.append(["hooks", event], group)
    for rule in _ALLOWED:
        if rule not in document.get(["permissions", "allow"], list):
            document.append(["permissions", "allow"], rule)


def _remove_hooks(document: JsonText) -> None:
    before = document.text
    for event in document.get(["hooks"], dict):
        _remove_event(document, event)
    for rule in _ALLOWED if document.text != before else ():  # with no hook of ours, the rules are the user's
        while rule in (allowed := document.get(["permissions", "allow"], list)):
            document.remove(["permissions", "allow", allowed.index(rule)])


def _remove_event(document: JsonText, event: str) -> None:
    while found := _ours(groups := document.get(["hooks", event], list)):
        at, inner = found[0]
        alone = len(groups[at]["hooks"]) == 1
        document.remove(["hooks", event, at] if alone else ["hooks", event, at, "hooks", inner])


def _ours(groups: list[object]) -> list[tuple[int, int]]:
    return [
        (at, inner)
        for at, group in enumerate(groups)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for inner, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and launcher.is_ours(hook.get("command"), NAME)
    ]


def _add_server(document: JsonText) -> None:
    program, *arguments = launcher.argv("mcp")
    present = document.get(_SERVER, dict)
    if present and not _is_our_server(present):
        raise CtxError(f'another MCP server is already named "{places.SERVER_NAME}"; rename or remove it first')
    wanted = {**present, "command": program, "args": arguments, "alwaysLoad": True}
    if present != wanted:
        document.put(_SERVER, wanted)


def _remove_server(document: JsonText) -> None:
    if _is_our_server(document.get(_SERVER, dict)):
        document.remove(_SERVER)


def _is_our_server(server: dict[str, object]) -> bool:
    arguments = server.get("args")
    named = os.path.basename(str(server.get("command"))) in ("ctx", "ctx.exe")
    return isinstance(arguments, list) and (
        arguments[-2:] == [launcher.ENTRY, "mcp"] or (named and arguments == ["mcp"])
    )
