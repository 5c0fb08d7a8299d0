"""Windsurf's hooks, which can only watch. They run in the workspace's folder."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

PROMPT = "pre_user_prompt"
KINDS = {
    "post_run_command": events.SHELL,
    "post_read_code": events.READ,
    "post_write_code": events.EDIT,
    "post_mcp_tool_use": events.EXTERNAL,
}


def decode(host: str, _: str, payload: Json) -> Event | None:
    action, told = payloads.first(payload, "agent_action_name"), payload.get("tool_info") or {}
    if action != PROMPT and action not in KINDS:
        return None
    kind = events.PROMPT if action == PROMPT else events.AFTER_TOOL
    event = payloads.new_event(host, kind, payload.get("trajectory_id"), told.get("cwd"), os.getcwd())
    event.prompt = event.user_text = payloads.first(told, "user_prompt")
    if action in KINDS:
        given = (told.get("mcp_tool_arguments") or {}) if "mcp_tool_name" in told else told
        event.tool = payloads.new_tool(payloads.first(told, "mcp_tool_name") or action, KINDS[action], given)
        payloads.set_status(event.tool)
    if when := payloads.first(payload, "timestamp"):
        event.dedup_key = f"{when} {event.tool.label} {event.tool.path}"
    return event


def encode(payload: Json, event: Event, reply: Reply) -> str:
    return ""
