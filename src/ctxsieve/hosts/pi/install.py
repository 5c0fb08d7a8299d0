"""Pi, and its fork OMP."""

from __future__ import annotations

import os

from ctxsieve.hosts.js_plugins.shim import shim
from ctxsieve.hosts.spec import SERVER_NAME, Capabilities, Host, in_home
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit

_MOVED = "PI_CODING_AGENT_DIR"  # both read it


def _pi_folder() -> str:
    return os.path.expanduser(in_home(".pi", "agent", variable=_MOVED))


def _omp_folder() -> str:
    return in_home(os.environ.get("PI_CONFIG_DIR") or ".omp", "agent", variable=_MOVED)


def _wirings(name: str, own_folder: str, project: str | None, **server: object) -> list[ConfigEdit]:
    folder = os.path.join(project, f".{name}") if project else own_folder
    return [
        edits.server(os.path.join(folder, "mcp.json"), ["mcpServers", SERVER_NAME], edits.server_entry(**server)),
        shim(os.path.join(folder, "extensions", f"ctxsieve-{name}.js"), "pi", name, project),
    ]


HOSTS = (
    Host(
        "pi",
        "Pi",
        "1.10.0",
        ("pi",),
        _pi_folder,
        lambda project: _wirings("pi", _pi_folder(), project, exposure="direct"),
        Capabilities(sieve="yes", folding="yes", capture="yes", restore="yes", pointers="yes"),
        lambda project: ["Restart Pi to begin.", *["Trust the project when Pi asks."] * bool(project)],
    ),
    Host(
        "omp",
        "OMP",
        "18.2.3",
        ("omp",),
        _omp_folder,
        lambda project: _wirings("omp", _omp_folder(), project),
        Capabilities(sieve="yes", capture="yes", restore="at next result or prompt", pointers="yes"),
        lambda _: ["Restart OMP to begin."],
    ),
)
