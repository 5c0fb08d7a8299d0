"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import json
import os

from ctxsieve.core.errors import CtxError
from ctxsieve.core.patterns import lazy
from ctxsieve.hooks import events
from ctxsieve.hooks.events import Event, Reply, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# What the host passes on uncut: a result, and the output of a command that failed.
ROOM, FAILURE_ROOM = 29_000, 9_800
_EVENTS = {
    "SessionStart": events.START,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
    "PostToolUseFailure": events.AFTER_TOOL,
}
_KINDS = {
    "Bash": events.SHELL,
    "WebFetch": events.FOREIGN,
    **dict.fromkeys(["Edit", "MultiEdit", "Write", "NotebookEdit"], events.EDIT),
}
_SPILL_NOTICE = lazy(r"Error: result \(.{0,80}\) exceeds maximum allowed tokens\. Output has been saved to (.+)\.\n")


def decode(payload: Json) -> Event | None:
    """The event, or None if it is one that ctx does not act on."""
    kind = _EVENTS.get(payload.get("hook_event_name", ""))
    if kind is None:
        return None
    cwd = str(payload.get("cwd") or os.getcwd())
    project = os.environ.get("CLAUDE_PROJECT_DIR") or cwd
    event = Event(kind, str(payload.get("session_id") or ""), str(payload.get("agent_id") or ""), cwd, project)
    if "tool_name" in payload:
        event.tool = _tool(payload)
    if payload.get("agent_type") and event.tool.kind != events.OTHER:
        from ctxsieve.hosts.claude_code.agents import has_ctx_tools

        event.can_fetch = has_ctx_tools(str(payload["agent_type"]), project)
    return event


def encode(payload: Json, reply: Reply) -> Json:
    specific: Json = {}
    if reply.result is not None:
        specific["updatedToolOutput"] = _replacement(payload["tool_name"], payload["tool_response"], reply.result)
    if reply.context:
        specific["additionalContext"] = reply.context
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if specific:
        document["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return document


def _tool(payload: Json) -> Tool:
    name, given = payload["tool_name"], payload.get("tool_input") or {}
    if not isinstance(name, str) or not isinstance(given, dict):
        raise CtxError("the payload's tool_name or tool_input is not what Claude Code sends")
    kind = _KINDS.get(name, events.OTHER)
    if name.startswith("mcp__") and not name.rpartition("__")[2].startswith("ctx_"):
        kind = events.FOREIGN
    if kind == events.SHELL:
        label = str(given.get("command", ""))
    else:
        label = f"{name} {json.dumps(given, ensure_ascii=False, sort_keys=True)}" if kind == events.FOREIGN else name
    tool = Tool(kind, str(payload.get("tool_use_id") or ""), label, label)
    tool.in_background = bool(given.get("run_in_background"))
    tool.room = ROOM
    response = payload.get("tool_response")
    if payload["hook_event_name"] == "PostToolUseFailure":
        tool.failed, tool.text = True, str(payload.get("error", ""))
    elif kind == events.SHELL and isinstance(response, dict):
        _read_shell(tool, response)
    elif name == "WebFetch" and isinstance(response, dict):
        tool.text = response.get("result") if isinstance(response.get("result"), str) else None
    elif kind == events.FOREIGN:
        _read_mcp(tool, response)
    return tool


def _read_shell(tool: Tool, response: Json) -> None:
    if response.get("isImage") or response.get("backgroundTaskId") or not isinstance(response.get("stdout"), str):
        return
    tool.text = response["stdout"]
    if spill := response.get("persistedOutputPath"):
        if os.path.isfile(spill) and os.path.getsize(spill) >= response.get("persistedOutputSize", 0):
            tool.spill = spill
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
    elif isinstance(response, str):
        tool.text = response
        if notice := _SPILL_NOTICE.match(response):
            # A server could forge the notice, so only a file in the host's own folder is believed.
            from ctxsieve.hosts.claude_code.places import is_spill_file

            tool.spill = notice[1] if is_spill_file(notice[1]) else None


def _is_text(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def _replacement(name: str, response: Any, text: str) -> object:
    """`text` in the tool's own shape. The host ignores any other, without a word."""
    if name == "Bash":
        rest = {key: value for key, value in response.items() if not key.startswith("persistedOutput")}
        stderr = response.get("stderr", "") if "persistedOutputPath" in response else ""
        return {"interrupted": False, **rest, "stdout": text, "stderr": stderr}
    if name == "WebFetch":
        return {**response, "result": text}
    others = [block for block in response if not _is_text(block)] if isinstance(response, list) else []
    return [{"type": "text", "text": text}, *others]
