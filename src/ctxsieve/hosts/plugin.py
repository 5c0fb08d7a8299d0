"""The plugin's hooks are one file for three hosts: which of them is calling, and is ctx already wired into it?"""

from __future__ import annotations

import json
import os

from ctxsieve.core import launcher
from ctxsieve.core.paths import project_root
from ctxsieve.hooks import runner
from ctxsieve.hosts import environment
from ctxsieve.hosts.claude_code import config as claude_config
from ctxsieve.hosts.codex import config as codex_config
from ctxsieve.hosts.copilot_cli import config as copilot_config


def host_to_serve(given: bytes) -> str:
    """The caller, or '' where `ctx install` has given it hooks of its own. Each codec turns away other hosts."""
    payload = runner.payload_of(given)
    cwd = str(payload.get("cwd") or os.getcwd())
    # The variables are those that a host sets for hooks alone, so one host that runs inside another is told apart.
    if "timestamp" in payload or "sessionId" in payload:
        host, file_of, project = "copilot-cli", copilot_config.hooks_file, os.environ.get("COPILOT_PROJECT_DIR", cwd)
    elif os.environ.get("PLUGIN_ROOT") and os.environ["PLUGIN_ROOT"] == os.environ.get("CLAUDE_PLUGIN_ROOT"):
        host, file_of, project = "codex", codex_config.hooks_file, cwd
    else:
        host, file_of, project = "claude-code", claude_config.settings_file, environment.project_folder(cwd)
    # Claude Code reads the settings of the folder that it starts in, and the others those of the checkout too.
    scopes = {None, project, project if host == "claude-code" else project_root(project)}
    return "" if any(_has_hook(file_of(scope), host) for scope in scopes) else host


def _has_hook(path: str, host: str) -> bool:
    values: list[object] = []
    try:
        with open(path, "rb") as file:
            json.load(file, object_hook=lambda each: values.extend(each.values()))
    except (OSError, ValueError):
        return False  # the host cannot read it either
    return any(launcher.is_ours(value, host) for value in values)
