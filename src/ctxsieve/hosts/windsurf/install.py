"""Windsurf's agent, Cascade."""

from __future__ import annotations

import os

from ctxsieve.hosts import spec
from ctxsieve.hosts.spec import Capabilities, Host, in_home
from ctxsieve.hosts.windsurf.protocol import KINDS, PROMPT
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

_NAME = "windsurf"


def _folder(*parts: str) -> str:
    return in_home(".codeium", _NAME, *parts)


def _wirings(project: str | None) -> list[ConfigEdit]:
    hook = {**spec.hook_lines(_NAME), "show_output": False}
    file = os.path.join(project, ".windsurf", "hooks.json") if project else _folder("hooks.json")
    hooks = edits.hooks(file, _NAME, dict.fromkeys([PROMPT, *KINDS], hook))
    if project:
        return [hooks]
    renamed = spec.in_config("devin")  # where it keeps its servers since it became Devin Desktop
    servers = [spec.server(folder, "mcp_config.json") for folder in [_folder(), *filter(os.path.isdir, [renamed])]]
    return [*servers, hooks, edits.in_rules(_folder("memories", "global_rules.md"))]


def _steps(project: str | None) -> list[str]:
    no_tools = "A project has no MCP settings, so it only gets capture. For the tools, run `ctx install windsurf`."
    return ["Restart Windsurf.", no_tools if project else spec.NO_PROJECT]


HOSTS = (Host(_NAME, "Windsurf", "", (_NAME,), _folder, _wirings, Capabilities(capture="without exit status"), _steps),)
