"""Claude Code's tools: reading their calls and results, and giving a result back in its own shape."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Tool
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts.claude_code import planning_tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# What the host passes on uncut: a result, and the output of a command that failed.
MAX_BYTES, MAX_FAILURE_BYTES = 29_000, 9_800
# Past these sizes the model gets a preview and a path, or for a failure both ends.
_SHELL_CAP, _SEARCH_CAP, _MCP_CAP, _FAILURE_CAP, _PREVIEW = 30_000, 20_000, 50_000, 10_040, 2_300
_MAX_READ_BYTES = 256_000
_KINDS = {
    "Bash": events.SHELL,
    "WebFetch": events.EXTERNAL,
    "Read": events.READ,
    "Write": events.WRITE,
    **dict.fromkeys(["Grep", "Glob"], events.SEARCH),
    **dict.fromkeys(["Edit", "MultiEdit", "NotebookEdit"], events.EDIT),
}
_OWN_TOOLS = ("ctx_", "query_slice", "append_ledger_entry", "get_current_phase")
_SPILL_NOTICE = lazy(r"Error: result \(.{0,80}\) exceeds maximum allowed tokens\. Output has been saved to (.+)\.\n")


def shell_baseline(size: int, failed: bool) -> int:
    """What the model gets, without ctx, of `size` bytes of a command's output."""
    return min(size, _FAILURE_CAP) if failed else size if size <= _SHELL_CAP else _PREVIEW


def decode(payload: Json) -> Tool:
    name, given = payload["tool_name"], payload.get("tool_input") or {}
    if not isinstance(name, str) or not isinstance(given, dict):
        raise CtxError("the payload's tool_name or tool_input is not what Claude Code sends")
    kind = _KINDS.get(name, events.OTHER)
    if name.startswith("mcp__") and not name.rpartition("__")[2].startswith(_OWN_TOOLS):
        kind = events.EXTERNAL
    label = str(given.get("command", ""))
    if kind != events.SHELL:
        asked = {} if kind in (events.WRITE, events.EDIT) else given
        label = f"{name} {json.dumps(asked, ensure_ascii=False, sort_keys=True)}"
    tool = Tool(kind, str(payload.get("tool_use_id") or ""), label)
    tool.name, tool.is_foreign, tool.is_web_fetch = name, kind == events.EXTERNAL, name == "WebFetch"
    tool.url = str(given.get("url", "")) * tool.is_web_fetch
    _read_input(tool, given)
    response = payload.get("tool_response")
    if payload["hook_event_name"] == "PostToolUseFailure":
        tool.failed, tool.text = True, str(payload.get("error", "")) if kind == events.SHELL else None
        tool.kind, tool.is_replaceable = kind if kind == events.SHELL else events.OTHER, False
        tool.is_interrupted = bool(payload.get("is_interrupt"))
        planning_tools.read_failure(tool, str(payload.get("error", "")))
    elif name in planning_tools.READERS and payload["hook_event_name"] == "PostToolUse":
        planning_tools.READERS[name](tool, given, response if isinstance(response, dict) else {})
    elif kind == events.EXTERNAL and name != "WebFetch":
        _read_mcp(tool, response)
    elif isinstance(response, dict) and name in _READERS:
        _READERS[name](tool, response)
        if tool.is_withheld and tool.text is not None:
            tool.first_line = _offset(given)
            tool.text = "\n".join(tool.text.split("\n")[tool.first_line - 1 :][: int(given.get("limit") or 2000)])
    tool.baseline = tool.baseline or byte_size(tool.text or "")
    return tool


def _read_input(tool: Tool, given: Json) -> None:
    tool.max_bytes, tool.in_background = MAX_BYTES, bool(given.get("run_in_background"))
    tool.path = str(given.get("file_path") or given.get("notebook_path") or given.get("path") or "")
    tool.is_ranged = any(given.get(key) is not None for key in ("offset", "limit"))
    if tool.kind == events.SEARCH:
        tool.pattern = str(given.get("pattern", ""))
    elif tool.kind in (events.WRITE, events.EDIT):
        edits = given.get("edits") or [given]
        tool.old_text = "\n".join(edit.get("old_string") or "" for edit in edits)
        tool.new_text = "\n".join(e.get("new_string") or e.get("content") or e.get("new_source") or "" for e in edits)


def _offset(given: Json) -> int:
    return max(1, int(given.get("offset") or 1))


def _read_file(tool: Tool, response: Json) -> None:
    if response.get("type") == "text":
        tool.text, tool.first_line = response["file"]["content"], response["file"].get("startLine") or 1
    elif response.get("type") == "file_unchanged" and os.path.isfile(tool.path):
        # The host believes that the model has the file, and does not know what ctx left out of it.
        from ctxsieve.core.text import decode as decode_file

        with open(tool.path, "rb") as file:
            tool.text = decode_file(file.read(_MAX_READ_BYTES)).replace("\r\n", "\n")
        tool.is_withheld = True


def _read_search(tool: Tool, response: Json) -> None:
    tool.text = response.get("content") or "\n".join(response.get("filenames", ()))
    tool.max_bytes, tool.baseline = _SEARCH_CAP - 1000, _PREVIEW * (len(tool.text) > _SEARCH_CAP)


def _read_edit(tool: Tool, response: Json) -> None:
    for hunk in response.get("structuredPatch") or ():
        before, after = ([line[1:] for line in hunk["lines"] if line[:1] in marks] for marks in (" -", " +"))
        tool.hunks.append((before, after))


def _read_page(tool: Tool, response: Json) -> None:
    tool.text = response.get("result") if isinstance(response.get("result"), str) else None


def _read_shell(tool: Tool, response: Json) -> None:
    tool.is_interrupted = bool(response.get("interrupted") or response.get("backgroundTaskId"))
    if response.get("isImage") or response.get("backgroundTaskId") or not isinstance(response.get("stdout"), str):
        return
    tool.text = response["stdout"]
    if spill := response.get("persistedOutputPath"):
        if os.path.isfile(spill) and os.path.getsize(spill) >= response.get("persistedOutputSize", 0):
            tool.spill, tool.baseline = spill, _PREVIEW
        else:
            tool.text = None  # only the start is at hand
    # A status such as grep's 1 also counts as success, and then the number is not given.
    if not any(response.get(key) for key in ("interrupted", "returnCodeInterpretation", "exitMeaning")):
        tool.exit_code = 0
    if response.get("stderr") and tool.text is not None and not tool.spill:
        tool.text += "\n" * (not tool.text.endswith("\n")) + str(response["stderr"])


def _read_mcp(tool: Tool, response: object) -> None:
    if isinstance(response, list):
        tool.text = "\n".join(block["text"] for block in response if _is_text(block))
        tool.baseline = _PREVIEW * (len(tool.text) > _MCP_CAP)
    elif isinstance(response, str):
        tool.text, tool.baseline = response, _PREVIEW * (len(response) > _MCP_CAP)
        if notice := _SPILL_NOTICE.match(response):
            # A server could forge the notice, so only a file in the host's own folder is believed.
            from ctxsieve.hosts.claude_code.config import is_spill_file

            tool.spill = notice[1] if is_spill_file(notice[1]) else None


_READERS = {
    "Bash": _read_shell,
    "Read": _read_file,
    "Edit": _read_edit,
    "MultiEdit": _read_edit,
    "Grep": _read_search,
    "Glob": _read_search,
    "WebFetch": _read_page,
}


def _is_text(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def replacement(payload: Json, text: str) -> object:
    """`text` in the tool's own shape. The host ignores any other, without a word."""
    name, response = payload["tool_name"], payload["tool_response"]
    if name == "Read":
        count = text.count("\n") + 1
        first = {"filePath": payload["tool_input"]["file_path"], "startLine": _offset(payload["tool_input"])}
        return {
            "type": "text",
            "file": {**first, "totalLines": count, **response["file"], "content": text, "numLines": count},
        }
    if name in ("Grep", "Glob"):
        if response.get("content"):
            return {**response, "content": text, "numLines": text.count("\n") + 1}
        return {**response, "filenames": text.split("\n")}
    if name == "Bash":
        rest = {key: value for key, value in response.items() if not key.startswith("persistedOutput")}
        stderr = response.get("stderr", "") if "persistedOutputPath" in response else ""
        return {"interrupted": False, **rest, "stdout": text, "stderr": stderr}
    if name == "WebFetch":
        return {**response, "result": text}
    others = [block for block in response if not _is_text(block)] if isinstance(response, list) else []
    return [{"type": "text", "text": text}, *others]
