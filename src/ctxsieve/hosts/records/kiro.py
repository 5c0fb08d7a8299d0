"""Kiro: the IDE from 1.0 and the CLI from 3.0 share their hooks, and all versions their servers and steering."""

from __future__ import annotations

import json
import os

from ctxsieve.hosts import deadline, editor_files, launcher
from ctxsieve.hosts.codecs.kiro import EVENTS
from ctxsieve.hosts.host import Abilities, Host, in_home
from ctxsieve.hosts.install import wiring
from ctxsieve.hosts.install.wiring import Wiring

_NAME = "kiro"


def _folder(project: str | None = None) -> str:
    return os.path.join(project, ".kiro") if project else in_home(".kiro", variable="KIRO_HOME")


def _wirings(project: str | None) -> list[Wiring]:
    folder = _folder(project)
    hook = {"action": {"type": "command", "command": launcher.hook_line(_NAME)}, "timeout": deadline.HOST_TIMEOUT}
    document = {"version": "v1", "hooks": [{"name": f"ctx-{event}", "trigger": event, **hook} for event in EVENTS]}
    hooks = wiring.whole_file(os.path.join(folder, "hooks", "ctx.json"), json.dumps(document, indent=2) + "\n")
    return [
        editor_files.server(folder, "settings", "mcp.json"),
        *[hooks] * (not editor_files.on_windows()),  # its shell there is unknown, and a failing hook may stop a prompt
        editor_files.rule(folder, "steering", "ctx.md", always="inclusion: always"),
    ]


_CAN = Abilities(capture="not on Windows", pointers="not on Windows")
_STEPS = ["Restart Kiro. Its hooks need IDE 1.0 or CLI 3.0.", editor_files.NO_PROJECT]
HOSTS = (Host(_NAME, "Kiro", "", ("kiro", "kiro-cli"), _folder, _wirings, _CAN, lambda _: _STEPS),)
