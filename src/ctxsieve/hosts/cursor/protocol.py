"""Cursor's hooks."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

# No hook that decides on a permission is used: there, a reply that Cursor cannot read blocks the call.
EVENTS = {
    "sessionStart": events.START,
    "sessionEnd": events.END,
    "preCompact": events.COMPACTION,
    "beforeSubmitPrompt": events.PROMPT,
    "afterAgentResponse": events.TURN_END,
    "postToolUse": events.AFTER_TOOL,
    "postToolUseFailure": events.AFTER_TOOL,
}
_KINDS = {"Shell": events.SHELL, "Read": events.READ, "Grep": events.SEARCH, "Write": events.EDIT}


shell_baseline = payloads.assumed_shell_baseline


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    name = payloads.first(payload, "hook_event_name")
    roots = payload.get("workspace_roots")
    if name not in EVENTS or not roots:  # a user's hooks do not run in the project, so only the roots name it
        return []
    project = _native(roots[0])
    event = payloads.new_event(host, EVENTS[name], payload.get("conversation_id"), _native(payload.get("cwd")), project)
    event.is_new = name == "sessionStart"
    event.can_inject = name in ("sessionStart", "postToolUse")
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    event.answer = payloads.first(payload, "text")
    if event.kind == events.AFTER_TOOL:
        _read_tool(event, payload)
        if len(roots) > 1:  # the server may look for the handle in another folder's store
            event.limits.is_replaceable = False
        event.dedup_key = f"{event.call.id} {event.call.label}" if event.call.id else ""
    elif turn := payloads.first(payload, "generation_id", "session_id"):
        size = payload.get("context_tokens")  # a turn may be compacted twice
        event.dedup_key = f"{turn} {size} {event.prompt or event.answer}"
    return [event]


def _native(path: object) -> str:
    """On Windows it writes /c:/folder."""
    text = str(path or "")
    return text[1:] if text[:1] == "/" and text[2:3] == ":" else text


def _read_tool(event: Event, payload: Json) -> None:
    name = payloads.first(payload, "tool_name")
    tool_input = _object(payload.get("tool_input"))
    kind = events.EXTERNAL if name.startswith("MCP:") else _KINDS.get(name, events.OTHER)
    call = payloads.set_call(event, name, kind, tool_input, payload.get("tool_use_id"))
    call.new_text = ""  # an edit arrives as a Write of the whole file, which the model has not seen
    payloads.set_folder(event, tool_input)
    output = _object(payload.get("tool_output"))
    if payload["hook_event_name"] == "postToolUseFailure":
        event.result.failed = True
        was_denied = payload.get("failure_type") == "permission_denied"
        event.result.is_interrupted = was_denied or bool(payload.get("is_interrupt"))
        payloads.set_text(event, payloads.first(payload, "error_message"))
    elif kind == events.SHELL:
        payloads.set_status(event, output.get("exitCode"))
        streams = payloads.first(output, "output", "stdout"), payloads.first(output, "stderr")
        payloads.set_text(event, "\n".join(filter(None, streams)))
    elif call.is_external:
        _read_mcp(event, output)


def _read_mcp(event: Event, output: Json) -> None:
    """Only plain text that succeeded is replaced: what becomes of an error flag or an image is not documented."""
    event.result.failed = bool(output.get("isError"))
    blocks = output.get("content")
    if isinstance(blocks, list) and all(isinstance(payloads.as_object(block).get("text"), str) for block in blocks):
        text = "\n".join(block["text"] for block in blocks)
        payloads.set_text(event, text)
        is_intact = os.name != "nt" or text.isascii()  # PowerShell, which passes the payload on, may garble the rest
        event.limits.is_replaceable = is_intact and not event.result.failed and not output.get("structuredContent")


def _object(value: object) -> Json:
    """Some arrive as JSON text."""
    try:
        return payloads.as_object(json.loads(value) if isinstance(value, str) else value)
    except ValueError:
        return {}


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document: Json = {"additional_context": reply.context} if reply.context else {}
    if reply.result is not None:
        content = [{"type": "text", "text": reply.result}]
        document["updated_mcp_tool_output"] = {**_object(payload["tool_output"]), "content": content}
    return document
