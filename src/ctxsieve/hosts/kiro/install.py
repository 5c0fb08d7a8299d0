"""Kiro: the IDE from 1.0 and the CLI from 3.0 share their hooks, and all versions their servers and steering."""

from __future__ import annotations

import json
import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.kiro.protocol import EVENTS
from ctxsieve.hosts.spec import Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

_NAME = "kiro"


def _folder(project: str | None = None) -> str:
    return os.path.join(project, ".kiro") if project else in_home(".kiro", variable="KIRO_HOME")


def _wirings(project: str | None) -> list[ConfigEdit]:
    folder = _folder(project)
    hook = {"action": {"type": "command", "command": launcher.hook_line(_NAME)}, "timeout": hook_deadline.HOST_TIMEOUT}
    document = {"version": "v1", "hooks": [{"name": f"ctx-{event}", "trigger": event, **hook} for event in EVENTS]}
    hooks = edits.whole_file(os.path.join(folder, "hooks", "ctx.json"), json.dumps(document, indent=2) + "\n")
    return [
        spec.server(folder, "settings", "mcp.json"),
        *[hooks] * (not spec.on_windows()),  # its shell there is unknown, and a failing hook may stop a prompt
        spec.rule(folder, "steering", "ctx.md", always="inclusion: always"),
    ]


_CAN = Capabilities(capture="not on Windows", pointers="not on Windows")
_STEPS = ["Restart Kiro. Its hooks need IDE 1.0 or CLI 3.0.", spec.NO_PROJECT]
HOSTS = (Host(_NAME, "Kiro", "", ("kiro", "kiro-cli"), _folder, _wirings, _CAN, lambda _: _STEPS),)
