"""Where Codex keeps its files, and what its transcript says of a call. The format is internal, so all is optional."""

from __future__ import annotations

import json
import os

from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json


def config_folder(project: str | None = None) -> str:
    if project:
        return os.path.join(project, ".codex")
    return os.environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")


def hooks_file(project: str | None) -> str:
    return os.path.join(config_folder(project), "hooks.json")


def recorded_call(transcript: str, call_id: str) -> tuple[bool, Json]:
    """Whether the model itself made the call, rather than a script; and the record of its end, or {}."""
    is_direct = False
    item = {}
    for line in payloads.last_lines_with(transcript, json.dumps(call_id).encode()):
        try:
            record = json.loads(line)["payload"]
            is_direct |= record["type"] == "function_call" and record["call_id"] == call_id
            if record["type"] == "item_completed" and record["item"]["id"] == call_id:
                item = record["item"]
        except (ValueError, KeyError, TypeError):
            continue  # cut by the start of the tail, or still being written
    return is_direct, item


def folder_of(item: Json) -> str:
    """Where a command ran, which the model may choose for each call; or ''."""
    if not (url := str(item.get("cwd"))).startswith("file:///"):
        return ""
    if "%" in url:
        from urllib.parse import unquote

        url = unquote(url)
    return os.path.normpath(url.removeprefix("file:///" if os.name == "nt" else "file://"))
