"""Windsurf's hooks, which can only watch. They run in the workspace's folder."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

PROMPT = "pre_user_prompt"
KINDS = {
    "post_run_command": events.SHELL,
    "post_read_code": events.READ,
    "post_write_code": events.EDIT,
    "post_mcp_tool_use": events.EXTERNAL,
}


shell_baseline = payloads.assumed_shell_baseline


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    action = payloads.first(payload, "agent_action_name")
    if action != PROMPT and action not in KINDS:
        return []
    info = payload.get("tool_info") or {}
    kind = events.PROMPT if action == PROMPT else events.AFTER_TOOL
    event = payloads.new_event(host, kind, payload.get("trajectory_id"), info.get("cwd"), os.getcwd())
    event.prompt = event.user_text = payloads.first(info, "user_prompt")
    if action in KINDS:
        tool_input = (info.get("mcp_tool_arguments") or {}) if "mcp_tool_name" in info else info
        payloads.set_call(event, payloads.first(info, "mcp_tool_name") or action, KINDS[action], tool_input)
        payloads.set_status(event)
    if timestamp := payloads.first(payload, "timestamp"):
        event.dedup_key = f"{timestamp} {event.call.label} {event.call.path}"
    return [event]


def encode(payload: Json, event: Event, reply: Reply) -> str:
    return ""
