"""Kiro: the IDE from 1.0 and the CLI from 3.0 share their hooks, and all versions their servers and steering."""

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.kiro.protocol import EVENTS
from ctxsieve.installer import edits


def _folder(project: str | None = None) -> str:
    return os.path.join(project, ".kiro") if project else spec.in_home(".kiro", variable="KIRO_HOME")


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    folder = _folder(project)
    server = spec.server(folder, "settings", "mcp.json")
    rules = spec.rules_file(folder, "steering", "ctx.md", front_matter="inclusion: always")
    if spec.on_windows():  # no hooks, since its shell there is unknown and a failing hook may stop a prompt
        return [server, rules]
    hook = {"action": {"type": "command", "command": launcher.hook_line("kiro")}, "timeout": hook_deadline.HOST_TIMEOUT}
    document = {"version": "v1", "hooks": [{"name": f"ctx-{event}", "trigger": event, **hook} for event in EVENTS]}
    hooks = edits.whole_file(os.path.join(folder, "hooks", "ctx.json"), json.dumps(document, indent=2) + "\n")
    return [server, hooks, rules]


HOST = spec.Host(
    name="kiro",
    title="Kiro",
    programs=("kiro", "kiro-cli"),
    folder=_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(capture="not on Windows", pointers="not on Windows"),
    steps=spec.steps("Restart Kiro. Its hooks need IDE 1.0 or CLI 3.0.", spec.NO_PROJECT),
)
