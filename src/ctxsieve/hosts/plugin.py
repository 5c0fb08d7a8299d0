"""The plugin's hooks are one file for three hosts: which of them is calling, and is ctx already installed in it?"""

import json
import os

from ctxsieve.core import launcher
from ctxsieve.core.paths import project_root
from ctxsieve.hosts import environment, payloads
from ctxsieve.hosts.claude_code import config as claude_config
from ctxsieve.hosts.codex import config as codex_config
from ctxsieve.hosts.copilot_cli import config as copilot_config

_HOOK_FILES = {
    "claude-code": claude_config.settings_file,
    "codex": codex_config.hooks_file,
    "copilot-cli": copilot_config.hooks_file,
}


def host_to_serve(data: bytes) -> str:
    """The caller, or '' where `ctx install` has given it hooks of its own. Each protocol turns away other hosts."""
    payload = payloads.payload_of(data)
    cwd = str(payload.get("cwd") or os.getcwd())
    # The variables are those that a host sets for hooks alone, so one host that runs inside another is told apart.
    if "timestamp" in payload or "sessionId" in payload:
        host = "copilot-cli"
        project = os.environ.get("COPILOT_PROJECT_DIR", cwd)
    elif os.environ.get("PLUGIN_ROOT") and os.environ["PLUGIN_ROOT"] == os.environ.get("CLAUDE_PLUGIN_ROOT"):
        host = "codex"
        project = cwd
    else:
        host = "claude-code"
        project = environment.project_folder(cwd)
    # Claude Code reads the settings of the folder that it starts in, and the others those of the checkout too.
    scopes = {None, project, project if host == "claude-code" else project_root(project)}
    return "" if any(_has_hook(_HOOK_FILES[host](scope), host) for scope in scopes) else host


def _has_hook(path: str, host: str) -> bool:
    values: list[object] = []
    try:
        with open(path, "rb") as file:
            json.load(file, object_hook=lambda fields: values.extend(fields.values()))
    except (OSError, ValueError):
        return False  # the host cannot read it either
    return any(launcher.is_ours(value, host) for value in values)
