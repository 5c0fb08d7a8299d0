"""Windsurf's agent, Cascade."""

import os

from ctxsieve.hosts import spec
from ctxsieve.hosts.windsurf.protocol import EVENTS
from ctxsieve.installer import edits


def _folder(*parts: str) -> str:
    return spec.in_home(".codeium", "windsurf", *parts)


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    hook = {**spec.hook_lines(HOST.name), "show_output": False}
    file = os.path.join(project, ".windsurf", "hooks.json") if project else _folder("hooks.json")
    hooks = edits.hooks(file, HOST.name, dict.fromkeys(EVENTS, hook))
    if project:
        return [hooks]
    renamed = spec.in_config("devin")  # where it keeps its servers since it became Devin Desktop
    servers = [spec.server(folder, "mcp_config.json") for folder in [_folder(), *filter(os.path.isdir, [renamed])]]
    return [*servers, hooks, edits.in_rules(_folder("memories", "global_rules.md"))]


def _steps(project: str | None) -> list[str]:
    no_tools = "A project has no MCP settings, so it only gets capture. For the tools, run `ctx install windsurf`."
    return ["Restart Windsurf.", no_tools if project else spec.NO_PROJECT]


HOST = spec.Host(
    name="windsurf",
    title="Windsurf",
    programs=("windsurf",),
    folder=_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(capture="without exit status"),
    steps=_steps,
)
