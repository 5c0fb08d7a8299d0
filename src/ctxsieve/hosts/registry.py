"""The hosts that ctx can be installed into: every `Host` that an `install.py` in a sub-package defines."""

import os
from importlib import import_module
from pathlib import Path

from ctxsieve.core import paths
from ctxsieve.hosts.spec import Host
from ctxsieve.installer import plan

_PACKAGES = [file.parent.name for file in Path(__file__).parent.glob("*/install.py")]
_MODULES = [import_module(f"ctxsieve.hosts.{package}.install") for package in _PACKAGES]
_RECORDS = [value for module in _MODULES for value in vars(module).values() if isinstance(value, Host)]
HOSTS = {host.name: host for host in sorted(_RECORDS, key=lambda host: host.name)}


def installed(project: str | None) -> list[str]:
    """The hosts that have ctx in this project's files, or with None in the user's."""
    if project == paths.home():
        return []
    return [name for name, host in HOSTS.items() if plan.is_installed(name, host.edits_for(project))]


def warning_for_new_file(file: str) -> str:
    """What the user should know before ctx creates this file, or ''."""
    folder, name = os.path.split(file)
    if name == "AGENTS.md" and os.path.isfile(os.path.join(folder, "CLAUDE.md")):
        return "Zed, OpenCode and Pi read a new AGENTS.md in place of your CLAUDE.md; refer to that in it"
    return ""
