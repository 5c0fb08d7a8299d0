"""Kiro's hooks. What a start or prompt hook prints goes to the model as it is."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

EVENTS = {"SessionStart": events.START, "UserPromptSubmit": events.PROMPT, "PostToolUse": events.AFTER_TOOL}
_KINDS = {
    **dict.fromkeys(["execute_bash", "shell"], events.SHELL),
    **dict.fromkeys(["read_file", "fs_read", "read"], events.READ),
    **dict.fromkeys(["grep_search", "file_search"], events.SEARCH),
    **dict.fromkeys(["fs_write", "fs_append", "str_replace", "write"], events.EDIT),
}
_STATUS = lazy(r"\nExit Code: (-?\d{1,10})\s*\Z")
# A payload has neither an id nor a time, so equal ones within such a span count as one.
_SAME_SECONDS = 10


shell_baseline = payloads.assumed_shell_baseline


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    kind = EVENTS.get(payloads.first(payload, "hook_event_name"))
    session = payloads.first(payload, "session_id")
    if kind is None or not session.startswith("sess_"):
        return []
    event = payloads.new_event(host, kind, session, payload.get("cwd"))
    event.is_new = kind == events.START
    event.can_inject = kind != events.AFTER_TOOL
    event.dedup_key = f"{event.time // _SAME_SECONDS} {json.dumps(payload)}"
    if kind == events.PROMPT:
        event.prompt = event.user_text = payloads.first(payload, "prompt") or os.environ.get("USER_PROMPT", "")
    elif kind == events.AFTER_TOOL:
        if not payload.get("tool_input"):  # as in early versions of the IDE
            return []
        _read_tool(event, payload)
    return [event]


def _read_tool(event: Event, payload: Json) -> None:
    name = payloads.first(payload, "tool_name")
    kind = events.EXTERNAL if name.startswith(("@", "mcp_")) else _KINDS.get(name, events.OTHER)
    payloads.set_call(event, name, kind, payload["tool_input"])
    payloads.set_folder(event, payload["tool_input"])
    text = payloads.first(payload, "tool_response")
    status = _STATUS.search(text) if kind == events.SHELL else None
    payloads.set_status(event, int(status[1]) if status else None)
    payloads.set_text(event, text[: status.start()].removeprefix("Output:\n") if status else text)


def encode(payload: Json, event: Event, reply: Reply) -> str:
    return reply.context
