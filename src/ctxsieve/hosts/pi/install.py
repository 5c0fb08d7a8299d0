"""Pi, and its fork OMP."""

import os
from typing import Any

from ctxsieve.hosts import spec
from ctxsieve.hosts.js_plugins.shim import shim
from ctxsieve.installer.edits import ConfigEdit

_FOLDER_VARIABLE = "PI_CODING_AGENT_DIR"  # both read it
# Only ctx_show goes with every request. The model loads the other tools with Pi's tool_search.
_PI_SERVER_KEYS = {"exposure": "deferred", "toolExposure": {"ctx_show": "direct"}}


def _pi_folder() -> str:
    return os.path.expanduser(spec.in_home(".pi", "agent", variable=_FOLDER_VARIABLE))


def _omp_folder() -> str:
    return spec.in_home(os.environ.get("PI_CONFIG_DIR") or ".omp", "agent", variable=_FOLDER_VARIABLE)


def _edits(name: str, user_folder: str, project: str | None, **server_keys: Any) -> list[ConfigEdit]:
    folder = os.path.join(project, f".{name}") if project else user_folder
    return [
        spec.server(folder, "mcp.json", **server_keys),
        shim(os.path.join(folder, "extensions", f"ctxsieve-{name}.js"), "pi", name, project),
    ]


PI = spec.Host(
    name="pi",
    title="Pi",
    tested_version="1.10.0",
    programs=("pi",),
    folder=_pi_folder,
    edits_for=lambda project: _edits("pi", _pi_folder(), project, **_PI_SERVER_KEYS),
    capabilities=spec.Capabilities(
        sieve="yes", folding="yes", capture="yes", restore="yes", pointers="yes", history="yes"
    ),
    steps=spec.steps("Restart Pi to begin.", in_project="Trust the project when Pi asks."),
)
OMP = spec.Host(
    name="omp",
    title="OMP",
    tested_version="18.2.3",
    programs=("omp",),
    folder=_omp_folder,
    edits_for=lambda project: _edits("omp", _omp_folder(), project),
    capabilities=spec.Capabilities(sieve="yes", capture="yes", restore="at next result or prompt", pointers="yes"),
    steps=spec.steps("Restart OMP to begin."),
)
