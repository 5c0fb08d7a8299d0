"""The JavaScript that plugin hosts load. An installed file is the command, then `forward.js`, then the host's part."""

from __future__ import annotations

import json
from importlib import resources

from ctxsieve.core import launcher
from ctxsieve.installer import edits
from ctxsieve.installer.edits import ConfigEdit


def shim(file: str, part: str, host: str, project: str | None, env: dict[str, str] | None = None) -> ConfigEdit:
    head = [
        "// Written by `ctx install`, which overwrites any change. `ctx uninstall` removes it.",
        f"const CTX = {json.dumps(launcher.argv('hook', host))};",
        f"const ENV = {json.dumps(env or {})};",
        f'const COPY = "{host}, {"project" if project else "user"} scope";',
    ]
    hosts = resources.files("ctxsieve.hosts")
    scripts = (hosts / "js_plugins" / "forward.js", hosts / part / f"{part}.js")
    parts = [script.read_text(encoding="utf-8") for script in scripts]
    return edits.whole_file(file, "\n".join([*head, "", *parts]))
