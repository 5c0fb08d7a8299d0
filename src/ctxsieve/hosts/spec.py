"""The `Host` record, and the helpers that each host's `install.py` writes its record with."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ctxsieve.core import launcher
from ctxsieve.core.errors import CtxError
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

SERVER_NAME = "ctx"
# The tools that an install may pre-approve, since they only give back what the agent was already allowed to see.
READ_ONLY_TOOLS = ["ctx_show", "ctx_search", "ctx_find", "ctx_stats"]
# For hosts that fill in this variable, and do not start a server in the project.
WORKSPACE_ENV = {"CONTEXT_MODE_PROJECT_DIR": "${workspaceFolder}"}
NO_PROJECT = (
    "It may start the server outside your project, and then ctx's tools see none of its files. "
    f'If so, set CONTEXT_MODE_PROJECT_DIR in the "env" of the server "{SERVER_NAME}".'
)
ONLY_MCP = "MCP results only"
_RULES_MARK = "<!-- Written by `ctx install`, which overwrites this file. -->"


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """What ctx does in a host, each in a few words for the manual's table. Empty means that it cannot."""

    sieve: str = ""  # "yes", ONLY_MCP, or words that go on from "shortened"
    folding: str = ""
    capture: str = ""
    restore: str = ""
    pointers: str = ""
    history: str = ""


@dataclass(frozen=True)
class DirectTools:
    """For a host whose model calls its tools from scripts: what `ctx install --direct-tools` does."""

    edit: Callable[[str | None, bool], ConfigEdit]  # given the project, and whether the option was
    cost: str


@dataclass(frozen=True, kw_only=True)
class Host:
    """How ctx is installed in one agent. The functions take the project's folder, or None for user scope."""

    name: str
    title: str
    tested_version: str = ""  # empty if the host is known only from its docs
    programs: tuple[str, ...] = ()
    folder: Callable[[], str]  # its config folder in the user's home
    edits_for: Callable[[str | None], list[ConfigEdit]]  # empty if it has no such scope
    capabilities: Capabilities = Capabilities()
    steps: Callable[[str | None], list[str]] = lambda _: []  # what the user must do after an install
    status_line_file: Callable[[str | None], str] | None = None
    direct_tools: DirectTools | None = None
    # The rest is for `ctx doctor`. A setting is named by its dotted path.
    hooks_off_when: Mapping[str, bool] = field(default_factory=dict)
    sandbox_setting: str = ""
    sweeps_by_module: bool = False  # history has a module of its own, which the host may decline to load
    other_project_files: tuple[str, ...] = ()  # settings files that ctx does not edit
    history_pattern: str = ""  # matches the parts of its files that are not settings

    def is_present(self) -> bool:
        return any(map(shutil.which, self.programs)) or os.path.isdir(self.folder())

    def files(self, project: str) -> list[str]:
        """The files that ctx edits, in both scopes."""
        return [*dict.fromkeys(edit.file for scope in (None, project) for edit in self.edits_for(scope))]


def steps(*always: str, in_project: str = "") -> Callable[[str | None], list[str]]:
    """A record's steps, with one more for project scope."""
    return lambda project: [*always, in_project] if project and in_project else [*always]


def on_windows() -> bool:
    return sys.platform == "win32"


def in_home(*parts: str, variable: str = "") -> str:
    """A folder in the user's home, unless the environment variable moves it."""
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *parts)


def in_config(*parts: str, local: bool = False) -> str:
    """Where a tool that treats macOS as Unix keeps its settings."""
    if on_windows():
        leaf, variable = ("Local", "LOCALAPPDATA") if local else ("Roaming", "APPDATA")
        return os.path.join(in_home("AppData", leaf, variable=variable), *parts)
    return os.path.join(in_home(".config", variable="" if sys.platform == "darwin" else "XDG_CONFIG_HOME"), *parts)


def in_app_data(*parts: str) -> str:
    """Where an Electron app keeps its settings."""
    return in_home("Library", "Application Support", *parts) if sys.platform == "darwin" else in_config(*parts)


def server(*file: str, key: str = "mcpServers", jsonc: bool = False, **extra: object) -> ConfigEdit:
    """The usual MCP server entry, with any `extra` keys. `file` is the parts of a path."""
    return edits.server(os.path.join(*file), [key, SERVER_NAME], edits.server_entry(**extra), jsonc)


def matcher(*tools: str) -> str:
    """A regular expression for the whole name of any of these tools."""
    return f"^({'|'.join(tools)})$"


def hook_lines(host: str) -> dict[str, str]:
    """One for each shell. In a shared project, a line for the wrong shell would fail with the status that blocks."""
    words = launcher.argv("hook", host)
    shells = {"command": launcher.POSIX, "powershell": launcher.POWERSHELL}
    return {key: launcher.line_for(shell, words) for key, shell in shells.items()}


def rules_file(*file: str, front_matter: str) -> ConfigEdit:
    """A rules file of ctx's own. The front matter must make the host load it in every conversation."""
    text = f"---\n{front_matter}\n---\n{_RULES_MARK}\n{edits.ROUTING}\n"
    return edits.whole_file(os.path.join(*file), text, _RULES_MARK)


def one_of(current: ConfigEdit, candidates: list[ConfigEdit]) -> list[ConfigEdit]:
    """For a host that may switch to another file after an install. An uninstall still cleans the earlier file."""
    earlier = [edit for edit in candidates if edit.file != current.file and _is_applied(edit)]
    return [current, *(replace(edit, add=lambda text: text) for edit in earlier)]


def _is_applied(edit: ConfigEdit) -> bool:
    try:
        with open(edit.file, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
        return edit.remove(text) != text
    except (OSError, ValueError, CtxError):
        return False
