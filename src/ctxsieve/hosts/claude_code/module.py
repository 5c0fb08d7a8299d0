"""The hooks module through which history is swept. Claude Code loads it from a plugin, or from a folder of skills."""

import json
import os

from ctxsieve.core import launcher
from ctxsieve.hosts.claude_code import config
from ctxsieve.hosts.js_plugins.shim import script
from ctxsieve.installer import edits

_NAME = "ctxsieve-history"
_DESCRIPTION = "Lets ctxsieve retire old tool results. `ctx uninstall` removes it."


def text(command: list[str], origin: str) -> str:
    """The module, which runs ctx by `command`. `origin` says where the file comes from."""
    head = f"// {origin}\nconst CTX = {json.dumps(command)};\n"
    return "\n".join([head, script("history/policy.js"), script("hosts/claude_code/module.js")])


def plugin_text() -> str:
    return text(["ctx", "hook", "plugin"], "Generated from the package's sources by `python3 scripts/dev.py plugin`.")


def files(project: str | None) -> list[edits.ConfigEdit]:
    """The manifest comes last, so that an install cut short leaves nothing for the host to load."""
    folder = os.path.join(os.path.dirname(config.settings_file(project)), "skills", _NAME)
    module = text(launcher.argv("hook", "claude-code"), "Written by `ctx install`, which overwrites any change.")
    hooks = {"description": _DESCRIPTION, "modules": ["./register.js"]}
    manifest = {"name": _NAME, "version": "1.0.0", "description": _DESCRIPTION}
    return [
        edits.whole_file(os.path.join(folder, "hooks", "register.js"), module),
        edits.whole_file(os.path.join(folder, "hooks", "hooks.json"), json.dumps(hooks) + "\n", "ctxsieve"),
        edits.whole_file(
            os.path.join(folder, ".claude-plugin", "plugin.json"), json.dumps(manifest) + "\n", "ctxsieve"
        ),
    ]
