"""Antigravity: the IDE and desktop app, and the CLI. Since 2.0 they share their settings."""

import os

from ctxsieve.core import hook_deadline, launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.antigravity.protocol import KINDS
from ctxsieve.installer import edits

_SERVERS_FILE = "mcp_config.json"


def _folder(project: str | None) -> str:
    return os.path.join(project, ".agents") if project else spec.in_home(".gemini", "config")


def _own_folder() -> str:
    return spec.in_home(".gemini", "antigravity")


def _rules(project: str | None) -> edits.ConfigEdit:
    if project:
        return spec.rules_file(_folder(project), "rules", "ctx.md", front_matter="trigger: always_on")
    return edits.in_rules(spec.in_home(".gemini", "GEMINI.md"))


def _app_edits(project: str | None) -> list[edits.ConfigEdit]:
    shared = spec.server(_folder(project), _SERVERS_FILE)
    own = spec.server(_own_folder(), _SERVERS_FILE)
    is_old = os.path.isdir(_own_folder()) and not os.path.exists(os.path.join(_folder(None), ".migrated"))
    servers = [shared] if project else spec.one_of(own if is_old else shared, [own, shared])
    return [*servers, _rules(project)]


def _cli_edits(project: str | None) -> list[edits.ConfigEdit]:
    server = spec.server(_folder(project), _SERVERS_FILE)
    if spec.on_windows():  # no hooks, since it is not known whether a quoted path reaches cmd.exe intact
        return [server, _rules(project)]
    # No PreToolUse: its reply must hold a decision, and reports differ on whether silence denies the call.
    prompt, tool = (launcher.hook_line(CLI.name, event) for event in ("PreInvocation", "PostToolUse"))
    entries = {
        "PreInvocation": {"type": "command", "command": prompt, "timeout": hook_deadline.HOST_TIMEOUT},
        **edits.hook_groups(tool, {"PostToolUse": "|".join(KINDS)}, timeout=hook_deadline.HOST_TIMEOUT),
    }
    hooks = edits.hooks(os.path.join(_folder(project), "hooks.json"), CLI.name, entries, path=[spec.SERVER_NAME])
    return [server, hooks, _rules(project)]


APP = spec.Host(
    name="antigravity",
    title="Antigravity",
    programs=("antigravity",),
    folder=_own_folder,
    edits_for=_app_edits,
    steps=spec.steps("Restart Antigravity.", spec.NO_PROJECT),
)
CLI = spec.Host(
    name="antigravity-cli",
    title="Antigravity CLI",
    programs=("agy",),
    folder=lambda: spec.in_home(".gemini", "antigravity-cli"),
    edits_for=_cli_edits,
    capabilities=spec.Capabilities(
        capture="no status; not on Windows", restore="after /compact; unconfirmed", pointers="unconfirmed"
    ),
    steps=lambda project: ["Restart agy, and trust the workspace." if project else "Restart agy."],
)
