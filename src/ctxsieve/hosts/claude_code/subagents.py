"""Which of Claude Code's subagents have ctx's tools, going by their definitions."""

import json
import os
import re
from collections.abc import Iterator

from ctxsieve.hosts.claude_code.config import config_folder

# The built-in subagents that have the tools of every MCP server.
_WITH_ALL_SERVERS = ("general-purpose", "Explore", "Plan")
_OUR_TOOLS = r"mcp__(?:\*|(?:plugin_ctxsieve_)?ctx(?:__(?:\*|ctx_show))?)(?![\w-])"
_MAX_FRONT_MATTER = 20_000


def has_ctx_tools(agent_type: str, project: str) -> bool:
    """Can this kind of subagent call ctx_show? False wherever that is not certain."""
    plugin = agent_type.partition(":")[0] if ":" in agent_type else ""
    name = agent_type.rpartition(":")[2]
    for folder in _plugin_folders(plugin) if plugin else (os.path.join(project, ".claude"), config_folder()):
        if definitions := [text for its_name, text in _definitions(os.path.join(folder, "agents")) if its_name == name]:
            return all(map(_gives_our_tools, definitions))
    return agent_type in _WITH_ALL_SERVERS


def _plugin_folders(plugin: str) -> list[str]:
    try:
        with open(os.path.join(config_folder(), "plugins", "installed_plugins.json"), "rb") as file:
            installed = json.load(file)["plugins"]
        installs = [each for key, group in installed.items() if key.partition("@")[0] == plugin for each in group]
        return [str(install["installPath"]) for install in installs]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []


def _definitions(folder: str) -> Iterator[tuple[str, str]]:
    """The name and the front matter of each subagent. The host goes by the `name` field, in any subfolder."""
    for parent, _, names in os.walk(folder):
        for name in (name for name in names if name.endswith(".md")):
            try:
                with open(os.path.join(parent, name), encoding="utf-8-sig") as file:
                    front_matter = file.read(_MAX_FRONT_MATTER).partition("\n---")[0]
            except (OSError, ValueError):
                continue
            yield _field(front_matter, "name").strip("\"'") or name.removesuffix(".md"), front_matter


def _gives_our_tools(front_matter: str) -> bool:
    allowed, denied = (_field(front_matter, key) for key in ("tools", "disallowedTools"))
    return (not allowed or bool(re.search(_OUR_TOOLS, allowed))) and not re.search(_OUR_TOOLS, denied)


def _field(front_matter: str, key: str) -> str:
    found = re.search(rf"(?m)^{key}:(.*(?:\n[ \t-].*)*)", front_matter)
    return found[1].strip() if found else ""
