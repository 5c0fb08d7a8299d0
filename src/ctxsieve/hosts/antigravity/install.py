"""Antigravity: the IDE and desktop app, and the CLI. Since 2.0 they share their settings."""

from __future__ import annotations

import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.antigravity.protocol import KINDS
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

_CLI, _SERVERS = "antigravity-cli", "mcp_config.json"


def _folder(project: str | None) -> str:
    return os.path.join(project, ".agents") if project else in_home(".gemini", "config")


def _own_folder() -> str:
    return in_home(".gemini", "antigravity")


def _rules(project: str | None) -> ConfigEdit:
    if project:
        return spec.rule(_folder(project), "rules", "ctx.md", always="trigger: always_on")
    return edits.in_rules(in_home(".gemini", "GEMINI.md"))


def _app(project: str | None) -> list[ConfigEdit]:
    shared, own = (spec.server(folder, _SERVERS) for folder in (_folder(project), _own_folder()))
    is_old = os.path.isdir(_own_folder()) and not os.path.exists(os.path.join(_folder(None), ".migrated"))
    return [*([shared] if project else spec.one_of(own if is_old else shared, [own, shared])), _rules(project)]


def _cli(project: str | None) -> list[ConfigEdit]:
    # No PreToolUse: its reply must hold a decision, and reports differ on whether silence denies the call.
    prompt, tool = (launcher.hook_line(_CLI, event) for event in ("PreInvocation", "PostToolUse"))
    entries = {
        "PreInvocation": {"type": "command", "command": prompt, "timeout": hook_deadline.HOST_TIMEOUT},
        **edits.hook_groups(tool, {"PostToolUse": "|".join(KINDS)}, timeout=hook_deadline.HOST_TIMEOUT),
    }
    hooks = edits.hooks(os.path.join(_folder(project), "hooks.json"), _CLI, entries, at=[SERVER_NAME])
    # Whether a quoted path survives its way to cmd.exe is not known.
    return [
        spec.server(_folder(project), _SERVERS),
        *[hooks] * (not spec.on_windows()),
        _rules(project),
    ]


HOSTS = (
    Host(
        "antigravity",
        "Antigravity",
        "",
        ("antigravity",),
        _own_folder,
        _app,
        Capabilities(),
        lambda _: ["Restart Antigravity.", spec.NO_PROJECT],
    ),
    Host(
        _CLI,
        "Antigravity CLI",
        "",
        ("agy",),
        lambda: in_home(".gemini", _CLI),
        _cli,
        Capabilities(
            capture="no status; not on Windows", restore="after /compact; unconfirmed", pointers="unconfirmed"
        ),
        lambda project: ["Restart agy" + ", and trust the workspace" * bool(project) + "."],
    ),
)
