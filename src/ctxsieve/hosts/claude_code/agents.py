"""Which of Claude Code's subagents can call ctx's tools, and so can use a handle."""

from __future__ import annotations

import os
import re

from ctxsieve.hosts import claude_files

_WITH_ALL_SERVERS = ("general-purpose", "Explore", "Plan")


def has_ctx_tools(agent_type: str, project: str) -> bool:
    """False wherever it is not certain."""
    for folder in (os.path.join(project, ".claude"), claude_files.config_folder()):
        try:
            with open(os.path.join(folder, "agents", f"{agent_type}.md"), encoding="utf-8-sig") as file:
                front = file.read(20_000).partition("\n---")[0]
        except (OSError, ValueError):
            continue
        allowed, denied = (_field(front, key) for key in ("tools", "disallowedTools"))
        ours = r"mcp__(?:\*|(?:plugin_ctxsieve_)?ctx(?:__(?:\*|ctx_show))?)(?![\w-])"
        return (not allowed or bool(re.search(ours, allowed))) and not re.search(ours, denied)
    return agent_type in _WITH_ALL_SERVERS


def _field(front: str, key: str) -> str:
    found = re.search(rf"(?m)^{key}:(.*(?:\n[ \t-].*)*)", front)
    return found[1].strip() if found else ""
