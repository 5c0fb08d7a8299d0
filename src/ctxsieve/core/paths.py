"""Where ctx keeps its data, and which project a folder belongs to."""

import os
import sys
import zlib

PROJECT_MARKS = (".git", ".context")


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def data_home() -> str:
    """The folder that holds everything ctx writes."""
    if override := os.environ.get("CTX_HOME", "").strip():
        return os.path.abspath(os.path.expanduser(override))
    for variable in ("CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR"):
        if shared := os.environ.get(variable, "").strip():
            return os.path.join(os.path.abspath(os.path.expanduser(shared)), "ctxsieve")
    return _user_folder("LOCALAPPDATA", "XDG_DATA_HOME", "~/.local/share")


def user_config_file() -> str:
    """The settings file that applies to all of the user's projects."""
    override = os.environ.get("CTX_HOME", "").strip()
    folder = data_home() if override else _user_folder("APPDATA", "XDG_CONFIG_HOME", "~/.config")
    return os.path.join(folder, "config.toml")


def _user_folder(windows_variable: str, xdg_variable: str, default: str) -> str:
    platform: str = sys.platform
    if platform == "win32":
        base = os.environ.get(windows_variable) or "~/AppData/Local"
    elif platform == "darwin":
        base = "~/Library/Application Support"
    else:
        base = os.environ.get(xdg_variable) or default
    return os.path.normpath(os.path.join(os.path.expanduser(base), "ctxsieve"))


def ancestors(folder: str) -> list[str]:
    """`folder` and each folder above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def project_root(start: str) -> str:
    """The nearest folder at or above `start` that is a git checkout or has ctx settings; else `start`.

    A home folder kept in git does not swallow the projects below it.
    """
    start = os.path.realpath(start)
    user_home = home()
    for folder in ancestors(start):
        if folder == user_home:
            break
        if any(os.path.exists(os.path.join(folder, mark)) for mark in PROJECT_MARKS):
            return folder
    return start


def project_folder(root: str) -> str:
    """The data folder of the project at `root`. The whole path decides it, not just the last name."""
    path = os.fsencode(os.path.normcase(root))
    name = "".join(c if c.isalnum() else "-" for c in os.path.basename(root))[:32]
    return os.path.join(data_home(), "projects", f"{name}-{zlib.crc32(path):08x}{zlib.adler32(path):08x}")


def project_folders() -> list[str]:
    """The data folders of all projects."""
    parent = os.path.join(data_home(), "projects")
    try:
        return [entry.path for entry in os.scandir(parent) if entry.is_dir()]
    except OSError:
        return []
