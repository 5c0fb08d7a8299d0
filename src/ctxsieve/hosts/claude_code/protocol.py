"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core import files
from ctxsieve.hosts import environment
from ctxsieve.hosts.claude_code import planning_tools, tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

NAME = "claude-code"
TRAP_EVENT = "ShellExit"  # ours, not the host's
_EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "SubagentStart": events.SUBAGENT,
    "PreCompact": events.COMPACTION,
    "UserPromptSubmit": events.PROMPT,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
    "PostToolUseFailure": events.AFTER_TOOL,
}


def decode(payload: Json) -> Event | None:
    """The event, or None if it is one that ctx does not act on."""
    kind = _EVENTS.get(payload.get("hook_event_name", ""))
    if kind is None or _is_another_hosts(payload):
        return None
    cwd = str(payload.get("cwd") or os.getcwd())
    project = environment.project_folder(cwd)
    event = Event(kind, str(payload.get("session_id") or ""), str(payload.get("agent_id") or ""), cwd, project)
    event.prompt, event.is_new = str(payload.get("prompt") or ""), payload.get("source") in ("startup", "clear", "fork")
    event.inherits = payload.get("source") in ("fork", "resume")
    event.host, event.restores = NAME, kind == events.START and payload.get("source") in ("compact", "resume")
    event.user_text = planning_tools.user_text(event.prompt)
    if kind in (events.COMPACTION, events.END) and files.size_of(transcript := str(payload.get("transcript_path"))):
        event.rejected = [(when, tools.decode(call)) for when, call in planning_tools.rejected_calls(transcript)]
    if "tool_name" in payload:
        event.tool = tools.decode(payload)
    if payload.get("agent_type") and (event.tool.kind != events.OTHER or kind == events.SUBAGENT):
        from ctxsieve.hosts.claude_code.config import has_ctx_tools

        event.has_ctx_tools = has_ctx_tools(str(payload["agent_type"]), project)
    return event


def _is_another_hosts(payload: Json) -> bool:
    """Copilot CLI, VS Code and Cursor run Claude Code's hooks too. They have their own, and read other replies."""
    # Claude Code could come to send a timestamp too, and that must not switch ctx off.
    is_copilot = "timestamp" in payload and ("COPILOT_CLI" in os.environ or "CLAUDE_CODE_ENTRYPOINT" not in os.environ)
    return is_copilot or not {"cursor_version", "hookEventName", "sessionId"}.isdisjoint(payload)


def encode(payload: Json, reply: Reply) -> Json:
    specific: Json = {}
    if reply.result is not None:
        specific["updatedToolOutput"] = tools.replacement(payload, reply.result)
    if reply.denial:
        specific |= {"permissionDecision": "ask" if reply.may_ask else "deny", "permissionDecisionReason": reply.denial}
    if reply.context:
        specific["additionalContext"] = reply.context
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if specific:
        document["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return document
