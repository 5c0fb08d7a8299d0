"""The JavaScript that plugin hosts load. An installed file is the command, the shared scripts and the host's own."""

import json
import re
from importlib import resources

from ctxsieve.core import launcher
from ctxsieve.installer import edits

_SHARED_SCRIPTS = ("hosts/js_plugins/forward.js", "history/policy.js", "hosts/js_plugins/sweeper.js")


def shim(file: str, part: str, host: str, project: str | None, env: dict[str, str] | None = None) -> edits.ConfigEdit:
    """`part` names the folder in `hosts/` that has the host's scripts. A fork uses its original's."""
    head = [
        "// Written by `ctx install`, which overwrites any change. `ctx uninstall` removes it.",
        f"const CTX = {json.dumps(launcher.argv('hook', host))};",
        f"const ENV = {json.dumps(env or {})};",
        f'const COPY = "{host}, {"project" if project else "user"} scope";',
    ]
    parts = map(script, [*_SHARED_SCRIPTS, *_scripts_of(part)])
    return edits.whole_file(file, "\n".join([*head, "", *parts]))


def _scripts_of(part: str) -> list[str]:
    """Every script in `hosts/PART/`. `PART.js` comes last, since it may use the others as it loads."""
    main = f"{part}.js"
    names = [file.name for file in resources.files("ctxsieve").joinpath(f"hosts/{part}").iterdir()]
    others = sorted(name for name in names if name.endswith(".js") and name != main)
    return [f"hosts/{part}/{name}" for name in [*others, main]]


def script(path: str) -> str:
    """The text of one of the package's JavaScript files."""
    return resources.files("ctxsieve").joinpath(path).read_text(encoding="utf-8")


def command_in(text: str) -> tuple[str, ...]:
    """The command that an installed shim runs. It is empty for any other text."""
    found = re.search(r"(?m)^const CTX = (\[.*\]);", text)
    return tuple(json.loads(found[1])) if found else ()
