"""Where Claude Code keeps its settings and agent definitions. Its permission rules bind ctx in every host."""

import os
import re

from ctxsieve.core.paths import project_root

# The built-in subagents that have the tools of every MCP server.
_WITH_ALL_SERVERS = ("general-purpose", "Explore", "Plan")


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")


def settings_file(project: str | None) -> str:
    """The file for hooks and permissions: the project's, or with None the user's."""
    return os.path.join(os.path.join(project, ".claude") if project else config_folder(), "settings.json")


def servers_file(project: str | None) -> str:
    if project:
        return os.path.join(project, ".mcp.json")
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def permission_files(project: str) -> list[tuple[str, str]]:
    """Each file that may hold permission rules, with the folder that its `/path` patterns start from."""
    managed = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode")
    folders = dict.fromkeys([project_root(project), project])
    return [
        (settings_file(None), config_folder()),
        *((file, folder) for folder in folders for file in (settings_file(None), *_project_files(folder))),
        *((os.path.join(folder, "managed-settings.json"), project) for folder in managed if os.path.isabs(folder)),
    ]


def _project_files(folder: str) -> tuple[str, str]:
    return settings_file(folder), os.path.join(folder, ".claude", "settings.local.json")


def is_overflow_file(path: str) -> bool:
    """Is `path` a file in which the host saved a result that was too big to pass on?"""
    real = os.path.realpath(path)
    projects = os.path.join(os.path.realpath(os.path.join(config_folder(), "projects")), "")
    in_folder = os.path.basename(os.path.dirname(real)) == "tool-results"
    return in_folder and real.startswith(projects) and os.path.isfile(real)


def has_ctx_tools(agent_type: str, project: str) -> bool:
    """Can this kind of subagent call ctx_show? False wherever that is not certain."""
    for folder in (os.path.join(project, ".claude"), config_folder()):
        try:
            with open(os.path.join(folder, "agents", f"{agent_type}.md"), encoding="utf-8-sig") as file:
                front_matter = file.read(20_000).partition("\n---")[0]
        except (OSError, ValueError):
            continue
        allowed, denied = (_field(front_matter, key) for key in ("tools", "disallowedTools"))
        ours = r"mcp__(?:\*|(?:plugin_ctxsieve_)?ctx(?:__(?:\*|ctx_show))?)(?![\w-])"
        return (not allowed or bool(re.search(ours, allowed))) and not re.search(ours, denied)
    return agent_type in _WITH_ALL_SERVERS


def _field(front_matter: str, key: str) -> str:
    found = re.search(rf"(?m)^{key}:(.*(?:\n[ \t-].*)*)", front_matter)
    return found[1].strip() if found else ""
