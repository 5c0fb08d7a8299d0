"""Which folder a host means as the project."""

from __future__ import annotations

import os

from ctxsieve.hosts.copilot_cli import config

_NAMED = (
    "CONTEXT_MODE_PROJECT_DIR",
    "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "OPENCODE_PROJECT_DIR",
    "PI_PROJECT_DIR",
)
# Editors also leave these in their terminals, where they are stale.
_HINTED = ("VSCODE_CWD", "CURSOR_CWD", "IDEA_INITIAL_DIRECTORY")


def project_folder(cwd: str) -> str:
    if os.path.isdir(os.path.join(cwd, ".claude-plugin")):  # where Copilot CLI starts a plugin's server
        cwd = config.session_folder() or cwd
    nowhere = cwd in (os.path.expanduser("~"), os.path.dirname(cwd))
    named = filter(None, map(os.environ.get, _NAMED + _HINTED * nowhere))
    return next((folder for folder in named if not folder.startswith("${")), cwd)  # a host's variable, not filled in
