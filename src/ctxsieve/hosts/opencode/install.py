"""OpenCode, in both its lines, and its fork Kilo."""

from __future__ import annotations

import os
from functools import partial

from ctxsieve.core import launcher
from ctxsieve.hosts.js_plugins.shim import shim
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

# OpenCode 2 reads the first line's entry too, but with Code Mode on it would not declare the tools.
_EXTRA = {"opencode": {"codemode": False}}


def _folder(name: str) -> str:
    usual = os.path.join(in_home(".config", variable="XDG_CONFIG_HOME"), name)
    return os.environ.get(f"{name.upper()}_CONFIG_DIR") or usual


def _wirings(name: str, project: str | None) -> list[ConfigEdit]:
    folder = os.path.join(project, f".{name}") if project else _folder(name)
    files = [os.path.join(project or folder, f"{name}.{suffix}") for suffix in ("json", "jsonc")]
    entry = {"type": "local", "command": launcher.argv("mcp"), **_EXTRA.get(name, {})}
    return [
        edits.server(next(filter(os.path.exists, files), files[0]), ["mcp", SERVER_NAME], entry, jsonc=True),
        shim(os.path.join(folder, "plugins", "ctxsieve.js"), "opencode", name, project),
    ]


_CAN = Capabilities(sieve="yes", folding="yes", capture="yes", restore="yes", pointers="yes")
HOSTS = tuple(
    Host(name, title, version, (name,), partial(_folder, name), partial(_wirings, name), _CAN)
    for name, title, version in [("opencode", "OpenCode", "1.19.5 and 2.2.5"), ("kilo", "Kilo Code", "7.7.7")]
)
