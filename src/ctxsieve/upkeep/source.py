"""Where this installation came from, and the commands that update it from there."""

from __future__ import annotations

import json
import os
import sys
from importlib import metadata, util

NAME = "ctxsieve"


def update_commands() -> list[list[str]]:
    """None for an editable install, whose checkout is the user's to update."""
    origin = json.loads(metadata.distribution(NAME).read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        return []
    # A checkout or a repository changes without a new version number, so from those ctx is installed afresh.
    if os.path.isfile(os.path.join(sys.prefix, "pipx_metadata.json")):
        return [["pipx", "upgrade", NAME, *["--pip-args=--force-reinstall"] * bool(origin)]]
    if os.path.isfile(os.path.join(sys.prefix, "uv-receipt.toml")):
        return [["uv", "tool", "upgrade", NAME, *["--reinstall-package", NAME] * bool(origin)]]
    has_pip = util.find_spec("pip") is not None
    install = (
        [sys.executable, "-P", "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "-p", sys.executable]
    )
    if not origin:
        return [[*install, "--upgrade", NAME]]
    wanted = f"{NAME} @ {_address(origin)}"
    return [[*install, "--force-reinstall", "--no-deps", wanted], [*install, wanted]]


def _address(origin: dict[str, dict[str, str]]) -> str:
    address, vcs = str(origin["url"]), origin.get("vcs_info")
    if vcs:
        address = f"{vcs['vcs']}+{address}" + (f"@{vcs['requested_revision']}" if "requested_revision" in vcs else "")
    return address + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")
