"""The plugin's hooks are one file for three hosts: which of them is calling, and is ctx already wired into it?"""

from __future__ import annotations

import json
import os

from ctxsieve.core.paths import project_root
from ctxsieve.hosts import claude_files, codex_files, copilot_files, folders, launcher, runner


def host_to_serve(given: bytes) -> str:
    """The caller, or '' where `ctx install` has given it hooks of its own. Each codec turns away other hosts."""
    payload = runner.payload_of(given)
    cwd = str(payload.get("cwd") or os.getcwd())
    # The variables are those that a host sets for hooks alone, so one host that runs inside another is told apart.
    if "timestamp" in payload or "sessionId" in payload:
        host, file_of, project = "copilot-cli", copilot_files.hooks_file, os.environ.get("COPILOT_PROJECT_DIR", cwd)
    elif os.environ.get("PLUGIN_ROOT") and os.environ["PLUGIN_ROOT"] == os.environ.get("CLAUDE_PLUGIN_ROOT"):
        host, file_of, project = "codex", codex_files.hooks_file, cwd
    else:
        host, file_of, project = "claude-code", claude_files.settings_file, folders.project_folder(cwd)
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
