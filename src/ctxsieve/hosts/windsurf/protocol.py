"""Windsurf's hooks, which can only watch. They run in the workspace's folder."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

KINDS = {
    "post_run_command": events.SHELL,
    "post_read_code": events.READ,
    "post_write_code": events.EDIT,
    "post_mcp_tool_use": events.EXTERNAL,
}
EVENTS = {
    "pre_user_prompt": events.PROMPT,
    **dict.fromkeys(KINDS, events.AFTER_TOOL),
    "post_cascade_response": events.TURN_END,
}
# A response is all of a turn, its tool calls included. Each thing that the agent says comes under this heading.
_SPEECH_HEADING = "### Planner Response"


shell_baseline = payloads.assumed_shell_baseline


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    action = payloads.first(payload, "agent_action_name")
    if action not in EVENTS:
        return []
    info = payload.get("tool_info") or {}
    event = payloads.new_event(host, EVENTS[action], payload.get("trajectory_id"), info.get("cwd"), os.getcwd())
    event.prompt = event.user_text = payloads.first(info, "user_prompt")
    event.answer = payloads.first(info, "response").rpartition(_SPEECH_HEADING)[2]
    if action in KINDS:
        tool_input = (info.get("mcp_tool_arguments") or {}) if "mcp_tool_name" in info else info
        payloads.set_call(event, payloads.first(info, "mcp_tool_name") or action, KINDS[action], tool_input)
        payloads.set_status(event)
    if timestamp := payloads.first(payload, "timestamp"):
        event.dedup_key = f"{timestamp} {event.call.label} {event.call.path}"
    return [event]


def encode(payload: Json, event: Event, reply: Reply) -> str:
    return ""
