"""A host as a record."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass

from ctxsieve.core import launcher
from ctxsieve.core.errors import CtxError
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

SERVER_NAME = "ctx"


@dataclass(frozen=True)
class Capabilities:
    """What ctx does in a host, each in a few words for the manual's table. Empty means that it cannot."""

    sieve: str = ""
    folding: str = ""
    capture: str = ""
    restore: str = ""
    pointers: str = ""


@dataclass(frozen=True)
class Host:
    """A callable that takes a folder takes the project's for project scope, and None for user scope."""

    name: str
    title: str
    tested_version: str  # the version that the tests drive; '' if all that is known is from docs
    programs: tuple[str, ...]
    folder: Callable[[], str]  # its own in the user's home, by which it is found
    edits_for: Callable[[str | None], list[ConfigEdit]]  # none, if it has no such scope
    can: Capabilities
    steps: Callable[[str | None], list[str]] = lambda _: []  # what the user must still do
    status_line_file: Callable[[str | None], str] | None = None

    def is_present(self) -> bool:
        return any(map(shutil.which, self.programs)) or os.path.isdir(self.folder())


def in_home(*parts: str, variable: str = "") -> str:
    """A folder in the user's home, unless the environment variable moves it."""
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *parts)


# For hosts that fill in this variable, and do not start a server in the project.
WORKSPACE = {"CONTEXT_MODE_PROJECT_DIR": "${workspaceFolder}"}
NO_PROJECT = (
    "It may start the server outside your project, and then ctx's tools see none of its files. "
    f'If so, set CONTEXT_MODE_PROJECT_DIR in the "env" of the server "{SERVER_NAME}".'
)
_MARK = "<!-- Written by `ctx install`, which overwrites this file. -->"


def on_windows() -> bool:
    return sys.platform == "win32"


def in_config(*parts: str, local: bool = False) -> str:
    """Where a tool that treats macOS as Unix keeps its settings."""
    if on_windows():
        leaf, variable = ("Local", "LOCALAPPDATA") if local else ("Roaming", "APPDATA")
        return os.path.join(in_home("AppData", leaf, variable=variable), *parts)
    return os.path.join(in_home(".config", variable="XDG_CONFIG_HOME" * (sys.platform != "darwin")), *parts)


def in_app_data(*parts: str) -> str:
    """Where an Electron app does."""
    return in_home("Library", "Application Support", *parts) if sys.platform == "darwin" else in_config(*parts)


def server(*file: str, key: str = "mcpServers", jsonc: bool = False, **extra: object) -> ConfigEdit:
    return edits.server(os.path.join(*file), [key, SERVER_NAME], edits.server_entry(**extra), jsonc)


def hook_lines(host: str) -> dict[str, str]:
    """One for each shell. In a shared project, a line for the wrong shell would fail with the status that blocks."""
    words = launcher.argv("hook", host)
    shells = {"command": launcher.POSIX, "powershell": launcher.POWERSHELL}
    return {key: launcher.line_for(shell, words) for key, shell in shells.items()}


def rule(*file: str, always: str) -> ConfigEdit:
    """A rules file of ctx's own. `always` is the front matter by which the host loads it in every conversation."""
    return edits.whole_file(os.path.join(*file), f"---\n{always}\n---\n{_MARK}\n{edits.ROUTING}\n", _MARK)


def one_of(chosen: ConfigEdit, candidates: list[ConfigEdit]) -> list[ConfigEdit]:
    """For a host whose choice of file can change after an install: ctx still comes out of the earlier choice."""
    former = [each for each in candidates if each.file != chosen.file and _holds_ctx(each)]
    return [chosen, *(ConfigEdit(each.file, lambda text: text, each.remove) for each in former)]


def _holds_ctx(place: ConfigEdit) -> bool:
    try:
        with open(place.file, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
        return place.remove(text) != text
    except (OSError, ValueError, CtxError):
        return False
