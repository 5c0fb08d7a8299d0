"""The settings of Claude Code that bear on the bill."""

import os

from ctxsieve.hosts.claude_code import config
from ctxsieve.installer import tunings
from ctxsieve.installer.tunings import Tuning

WINDOWS = (200_000, 300_000, 400_000)
SUMMARISES_BEFORE_END = 35_000  # tokens
# Built-in tools that are always sent in full, and what a user loses with each.
OPTIONAL_TOOLS = {
    "Workflow": "workflows",
    "ScheduleWakeup": "scheduled wake-ups",
    "ReportFindings": "the findings list of code reviews",
    "ListAgents": "the list of other agents",
}
_WINDOW, _LIFETIME = ["autoCompactWindow"], ["promptCacheTtl"]
_LIFETIMES = {300: "5m", 3600: "1h"}
_DENIED = ["permissions", "deny"]


def window(tokens: int) -> Tuning:
    return Tuning(config.settings_file(None), _WINDOW, tokens)


def current_window() -> int | None:
    value = tunings.current(config.settings_file(None), _WINDOW)
    return value if isinstance(value, int) else None


def cache_lifetime(seconds: int) -> Tuning:
    return Tuning(config.settings_file(None), _LIFETIME, _LIFETIMES[seconds])


def current_cache_lifetime() -> int | None:
    value = tunings.current(config.settings_file(None), _LIFETIME)
    return next((seconds for seconds, name in _LIFETIMES.items() if name == value), None)


def without_tools(names: list[str]) -> Tuning:
    """A deny rule with no pattern takes a tool, or all of `mcp__SERVER`, out of the requests."""
    return Tuning(config.settings_file(None), _DENIED, names)


def removed_tools() -> list[object]:
    rules = tunings.current(config.settings_file(None), _DENIED)
    return rules if isinstance(rules, list) else []


def server_of(tool: str) -> str:
    """`mcp__SERVER` for an MCP tool, and '' for any other."""
    return "__".join(tool.split("__")[:2]) if tool.startswith("mcp__") else ""


def instruction_files(project: str) -> list[str]:
    """Those that go with every request in a project."""
    names = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md")) if project else ()
    return [os.path.join(config.config_folder(), "CLAUDE.md"), *(os.path.join(project, name) for name in names)]
