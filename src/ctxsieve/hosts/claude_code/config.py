"""Where Claude Code keeps its settings. Its permission rules bind ctx in every host."""

import os
import sys

from ctxsieve.core.paths import project_root

_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
MANAGED_FOLDER = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
_PROFILES = "/Library/Managed Preferences"
_PROFILE = "com.anthropic.claudecode.plist"
_POLICY_KEYS = (r"HKEY_LOCAL_MACHINE\SOFTWARE\Policies\ClaudeCode", r"HKEY_CURRENT_USER\SOFTWARE\Policies\ClaudeCode")
UNREADABLE_RULES = "the flags --disallowedTools and --settings, the Agent SDK's options, and other hosts' own rules"


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")


def settings_file(project: str | None) -> str:
    """The file for hooks and permissions: the project's, or with None the user's."""
    return os.path.join(os.path.join(project, ".claude") if project else config_folder(), "settings.json")


def servers_file(project: str | None) -> str:
    if project:
        return os.path.join(project, ".mcp.json")
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def permission_files(project: str) -> list[tuple[str, str]]:
    """Each source that may hold permission rules, with the folder that its `/path` patterns start from."""
    folders = dict.fromkeys([project_root(project), project])
    return [
        (settings_file(None), config_folder()),
        *((file, folder) for folder in folders for file in (settings_file(None), *_project_files(folder))),
        *((source, project) for source in _managed_sources()),
    ]


def _managed_sources() -> list[str]:
    """Where an administrator may put rules. Claude Code may use only one of them, and ctx obeys them all."""
    drop_ins = os.path.join(MANAGED_FOLDER, "managed-settings.d")
    try:
        names = sorted(name for name in os.listdir(drop_ins) if name.endswith(".json") and not name.startswith("."))
    except OSError:
        names = []
    sources = [os.path.join(MANAGED_FOLDER, "managed-settings.json"), *(os.path.join(drop_ins, name) for name in names)]
    sources.append(os.path.join(config_folder(), "remote-settings.json"))
    if sys.platform == "darwin":
        user = os.path.basename(os.path.expanduser("~"))
        sources += [os.path.join(_PROFILES, _PROFILE), os.path.join(_PROFILES, user, _PROFILE)]
    elif sys.platform == "win32":
        sources += _POLICY_KEYS
    return sources


def _project_files(folder: str) -> tuple[str, str]:
    return settings_file(folder), os.path.join(folder, ".claude", "settings.local.json")


def is_overflow_file(path: str) -> bool:
    """Is `path` a file in which the host saved a result that was too big to pass on?"""
    real = os.path.realpath(path)
    projects = os.path.join(os.path.realpath(os.path.join(config_folder(), "projects")), "")
    in_folder = os.path.basename(os.path.dirname(real)) == "tool-results"
    return in_folder and real.startswith(projects) and os.path.isfile(real)
