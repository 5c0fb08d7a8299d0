"""Windsurf's agent, Cascade."""

from __future__ import annotations

import os

from ctxsieve.hosts import editor_files
from ctxsieve.hosts.codecs.windsurf import KINDS, PROMPT
from ctxsieve.hosts.host import Abilities, Host, in_home
from ctxsieve.hosts.install import wiring
from ctxsieve.hosts.install.wiring import Wiring

_NAME = "windsurf"


def _folder(*parts: str) -> str:
    return in_home(".codeium", _NAME, *parts)


def _wirings(project: str | None) -> list[Wiring]:
    hook = {**editor_files.hook_lines(_NAME), "show_output": False}
    file = os.path.join(project, ".windsurf", "hooks.json") if project else _folder("hooks.json")
    hooks = wiring.hooks(file, _NAME, dict.fromkeys([PROMPT, *KINDS], hook))
    if project:
        return [hooks]
    renamed = editor_files.in_config("devin")  # where it keeps its servers since it became Devin Desktop
    servers = [
        editor_files.server(folder, "mcp_config.json") for folder in [_folder(), *filter(os.path.isdir, [renamed])]
    ]
    return [*servers, hooks, wiring.in_rules(_folder("memories", "global_rules.md"))]


def _steps(project: str | None) -> list[str]:
    no_tools = "A project has no MCP settings, so it only gets capture. For the tools, run `ctx install windsurf`."
    return ["Restart Windsurf.", no_tools if project else editor_files.NO_PROJECT]


HOSTS = (Host(_NAME, "Windsurf", "", (_NAME,), _folder, _wirings, Abilities(capture="without exit status"), _steps),)
