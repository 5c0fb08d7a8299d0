"""Which folder a host means as the project."""

import os

_PROJECT_VARIABLES = (
    "CONTEXT_MODE_PROJECT_DIR",
    "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "OPENCODE_PROJECT_DIR",
    "PI_PROJECT_DIR",
)
# Editors also leave these in their terminals, where they are stale. They count only in the home or root folder.
_EDITOR_VARIABLES = ("VSCODE_CWD", "CURSOR_CWD", "IDEA_INITIAL_DIRECTORY")


def project_folder(cwd: str) -> str:
    if os.path.isdir(os.path.join(cwd, ".claude-plugin")):  # where Copilot CLI starts a plugin's server
        from ctxsieve.hosts.copilot_cli.config import session_folder

        cwd = session_folder() or cwd
    is_home_or_root = cwd in (os.path.expanduser("~"), os.path.dirname(cwd))
    variables = _PROJECT_VARIABLES + _EDITOR_VARIABLES if is_home_or_root else _PROJECT_VARIABLES
    named = filter(None, map(os.environ.get, variables))
    return next((folder for folder in named if not folder.startswith("${")), cwd)  # a host's variable, not filled in
