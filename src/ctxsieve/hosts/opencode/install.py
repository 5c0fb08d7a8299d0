"""OpenCode 1 and 2, and its fork Kilo."""

import os
from functools import partial

from ctxsieve.core import launcher
from ctxsieve.hosts import spec
from ctxsieve.hosts.js_plugins.shim import shim
from ctxsieve.installer import edits


def _folder(name: str) -> str:
    usual = os.path.join(spec.in_home(".config", variable="XDG_CONFIG_HOME"), name)
    return os.environ.get(f"{name.upper()}_CONFIG_DIR") or usual


def _edits(name: str, project: str | None, **server_keys: object) -> list[edits.ConfigEdit]:
    folder = os.path.join(project, f".{name}") if project else _folder(name)
    files = [os.path.join(project or folder, f"{name}.{suffix}") for suffix in ("json", "jsonc")]
    entry = {"type": "local", "command": launcher.argv("mcp"), **server_keys}
    return [
        edits.server(next(filter(os.path.exists, files), files[0]), ["mcp", spec.SERVER_NAME], entry, jsonc=True),
        shim(os.path.join(folder, "plugins", "ctxsieve.js"), "opencode", name, project),
    ]


OPENCODE = spec.Host(
    name="opencode",
    title="OpenCode",
    tested_version="1.19.5 and 2.2.5",
    programs=("opencode",),
    folder=partial(_folder, "opencode"),
    # OpenCode 2 reads version 1's entry too, but with Code Mode on it would not declare the tools.
    edits_for=partial(_edits, "opencode", codemode=False),
    capabilities=spec.Capabilities(
        sieve="yes", folding="yes", capture="yes", restore="yes", pointers="yes", history="yes"
    ),
)
KILO = spec.Host(
    name="kilo",
    title="Kilo Code",
    tested_version="7.7.7",
    programs=("kilo",),
    folder=partial(_folder, "kilo"),
    edits_for=partial(_edits, "kilo"),
    capabilities=OPENCODE.capabilities,
)
