"""The JavaScript that plugin hosts load. An installed file is the command, then `forward.js`, then the host's part."""

from __future__ import annotations

import json
from importlib import resources

from ctxsieve.hosts import launcher
from ctxsieve.hosts.install import wiring
from ctxsieve.hosts.install.wiring import Wiring


def shim(file: str, part: str, host: str, project: str | None, env: dict[str, str] | None = None) -> Wiring:
    head = [
        "// Written by `ctx install`, which overwrites any change. `ctx uninstall` removes it.",
        f"const CTX = {json.dumps(launcher.argv('hook', host))};",
        f"const ENV = {json.dumps(env or {})};",
        f'const COPY = "{host}, {"project" if project else "user"} scope";',
    ]
    parts = (resources.files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8") for name in ("forward", part))
    return wiring.whole_file(file, "\n".join([*head, "", *parts]))
