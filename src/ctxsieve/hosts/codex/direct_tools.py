"""The setting that takes shell and MCP calls out of Codex's scripts, so that a hook can replace their results."""

import json
import os
import re
import tomllib
from typing import Any

from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import decode
from ctxsieve.hosts import spec
from ctxsieve.hosts.codex import config
from ctxsieve.installer import plan
from ctxsieve.installer.edits import ConfigEdit
from ctxsieve.installer.json_edit import newline_of

COST = (
    "Its scripts can then no longer call the shell, apply_patch or your MCP servers, so each such call takes a request "
    "of its own. How a real model takes that has not been measured."
)
_TABLE, _KEY = "[features.code_mode]", "direct_only_tool_namespaces"
_MARK = "  # ctx install --direct-tools"
_HEADER = re.compile(r"(?m)^[ \t]*\[ *features *\. *code_mode *\].*\n")
_OUR_SETTING = re.compile(rf"(?m)^{_KEY} = \[[^\]]*\]{_MARK}\r?(?:\n|\Z)")
_OUR_EMPTY_TABLE = re.compile(rf"(?m)^{re.escape(_TABLE)}{_MARK}\r?\n(?=(?:\s|#.*\n)*(?:\[|\Z))")


def edit(project: str | None, is_wanted: bool) -> ConfigEdit:
    """Written only on request, and never in place of the user's own."""
    file = _file(project)

    def add(text: str) -> str:
        if not is_wanted:
            return text
        newline = newline_of(text)
        line = f"{_KEY} = {json.dumps(_namespaces(text, project))}{_MARK}{newline}"
        if ours := _OUR_SETTING.search(text):
            return text[: ours.start()] + line + text[ours.end() :]
        text += newline if text and not text.endswith("\n") else ""
        if header := _HEADER.search(text):
            edited = text[: header.end()] + line + text[header.end() :]
        else:
            edited = f"{text}{_TABLE}{_MARK}{newline}{line}"
        try:
            tomllib.loads(edited)
        except ValueError:
            raise CtxError(
                f"{file} has a setting of your own in the way. Put this under {_TABLE} yourself, and spell "
                f"`code_mode = true` there as `enabled = true`: {line.partition(_MARK)[0]}"
            ) from None
        return edited

    return ConfigEdit(file, add, lambda text: _OUR_EMPTY_TABLE.sub("", _OUR_SETTING.sub("", text)))


def _file(project: str | None) -> str:
    return os.path.join(config.config_folder(project), "config.toml")


def _namespaces(text: str, project: str | None) -> list[str]:
    """Codex's own tools, and each server's but ctx's, which its instructions tell the model to call from scripts.

    A project's list replaces the user's, so it names the user's servers too.
    """
    texts = [decode(plan.content_of(_file(None)) or b""), text] if project else [text]
    names = [name for each in texts for name in _servers(tomllib.loads(each)) if name != spec.SERVER_NAME]
    return ["functions", *dict.fromkeys("mcp__" + re.sub(r"[^A-Za-z0-9_]", "_", name) for name in names)]


def _servers(settings: dict[str, Any]) -> list[str]:
    return [*servers] if isinstance(servers := settings.get("mcp_servers"), dict) else []
