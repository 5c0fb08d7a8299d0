"""Where Qwen Code keeps its settings, and what they say."""

import os

from ctxsieve.core import jsonc
from ctxsieve.core.text import decode


def folder() -> str:
    return os.environ.get("QWEN_HOME") or os.path.join(os.path.expanduser("~"), ".qwen")


def settings_file(project: str | None) -> str:
    return os.path.join(os.path.join(project, ".qwen") if project else folder(), "settings.json")


def is_in_code_mode(project: str | None) -> bool:
    """Does the model call its tools from scripts? The project's settings outrank the user's."""
    for scope in (project, None):
        try:
            with open(settings_file(scope), "rb") as file:
                return bool(jsonc.loads(decode(file.read()))["tools"]["codeModeOnly"])
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return False
