"""Whether the user's settings for Gemini CLI stand in the way of read_file."""

from __future__ import annotations

import os

from ctxsieve.core.patterns import lazy

_LISTS = lazy(r'"(core|exclude)"\s*:\s*\[([^\]]*)\]')
_READER = lazy(r"""["'](?:read_file|ReadFileTool|\*)["']""")
_NARROW_OR_ALLOWING = lazy(r"""(?m)^\s*(?:argsPattern|mcpName|decision\s*=\s*["']allow)""")


def user_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def may_bar_reading(cwd: str) -> bool:
    """By a glance at settings and policies, which errs towards yes."""
    for folder in (user_folder(), os.path.join(cwd, ".gemini")):
        for key, names in _LISTS.findall(_text(os.path.join(folder, "settings.json"))):
            if (key == "exclude") == bool(_READER.search(names)):
                return True
        policies = os.path.join(folder, "policies")
        for name in os.listdir(policies) if os.path.isdir(policies) else ():
            rules = _text(os.path.join(policies, name)).split("[[rule]]")[1:]
            if any(_READER.search(rule) and not _NARROW_OR_ALLOWING.search(rule) for rule in rules):
                return True
    return False


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
