"""Where this installation came from, the commands that update it from there, and where its plugin is."""

import json
import os
import sys
from importlib import metadata, util
from pathlib import Path
from typing import Any

from ctxsieve.core.errors import CtxError

NAME = "ctxsieve"


def _origin() -> dict[str, Any]:
    """Where pip or uv says that the package came from. It is empty for a package index."""
    return dict(json.loads(metadata.distribution(NAME).read_text("direct_url.json") or "{}"))


def _is_checkout() -> bool:
    return bool(_origin().get("dir_info", {}).get("editable"))


def why_not_updatable() -> str:
    """Why the source cannot give a newer ctx, or ''."""
    if _is_checkout():
        return "ctx runs from a checkout, which is yours to update"
    if _origin().get("url", "").endswith((".whl", f"/{NAME}-{metadata.version(NAME)}.tar.gz")):
        return "ctx came from the file of one release, so install a newer file in the same way"
    return ""


def update_commands() -> list[list[str]]:
    if why_not_updatable():
        return []
    origin = _origin()
    # A folder or a repository changes without a new version number, so from those ctx is installed afresh.
    if os.path.isfile(os.path.join(sys.prefix, "pipx_metadata.json")):
        return [["pipx", "upgrade", NAME, *(["--pip-args=--force-reinstall"] if origin else [])]]
    if os.path.isfile(os.path.join(sys.prefix, "uv-receipt.toml")):
        return [["uv", "tool", "upgrade", NAME, *(["--reinstall-package", NAME] if origin else [])]]
    pip = [sys.executable, "-P", "-m", "pip", "install"]
    install = pip if util.find_spec("pip") else ["uv", "pip", "install", "-p", sys.executable]
    if not origin:
        return [[*install, "--upgrade", NAME]]
    url = _url(origin)  # bare, since an older pip rejects `NAME @ git+file://…`
    return [[*install, "--force-reinstall", "--no-deps", url], [*install, url]]


def _url(origin: dict[str, Any]) -> str:
    url = str(origin["url"])
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}" + (f"@{vcs['requested_revision']}" if "requested_revision" in vcs else "")
    return url + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def marketplace() -> Path:
    """The folder that lists the plugin. A wheel puts it in share/, whose path outlasts a change of Python."""
    if _is_checkout():
        return Path(__file__).resolve().parents[3]
    for file in metadata.files(NAME) or ():
        if file.name == "marketplace.json":
            return Path(str(file.locate())).resolve().parents[1]
    raise CtxError("this installation lacks the plugin's files; install ctx again")
