"""Cursor's hooks."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, Tool
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

# None decides on a permission: there, a reply that Cursor cannot read blocks the call.
EVENTS = {
    "sessionStart": events.START,
    "sessionEnd": events.END,
    "preCompact": events.COMPACTION,
    "beforeSubmitPrompt": events.PROMPT,
    "postToolUse": events.AFTER_TOOL,
    "postToolUseFailure": events.AFTER_TOOL,
}
_KINDS = {"Shell": events.SHELL, "Read": events.READ, "Grep": events.SEARCH, "Write": events.EDIT}


def decode(host: str, _: str, payload: Json) -> Event | None:
    name, roots = payloads.first(payload, "hook_event_name"), payload.get("workspace_roots")
    if name not in EVENTS or not roots:  # a user's hooks do not run in the project, so nothing else tells of it
        return None
    project = _native(roots[0])
    event = payloads.new_event(host, EVENTS[name], payload.get("conversation_id"), _native(payload.get("cwd")), project)
    event.is_new, event.can_inject = name == "sessionStart", name in ("sessionStart", "postToolUse")
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    if event.kind == events.AFTER_TOOL:
        event.tool = _tool(payload)
        payloads.set_folder(event, _object(payload.get("tool_input")))
        event.tool.is_replaceable &= (
            len(roots) == 1
        )  # else the server may look for the handle in another folder's store
        event.dedup_key = event.tool.call_id and f"{event.tool.call_id} {event.tool.label}"
    elif turn := payloads.first(payload, "generation_id", "session_id"):
        event.dedup_key = f"{turn} {payload.get('context_tokens')} {event.prompt}"  # a turn may be compacted twice
    return event


def _native(path: object) -> str:
    """On Windows it writes /c:/folder."""
    text = str(path or "")
    return text[1:] if text[:1] == "/" and text[2:3] == ":" else text


def _tool(payload: Json) -> Tool:
    name = payloads.first(payload, "tool_name")
    kind = events.EXTERNAL if name.startswith("MCP:") else _KINDS.get(name, events.OTHER)
    tool = payloads.new_tool(name, kind, _object(payload.get("tool_input")), payload.get("tool_use_id"))
    tool.new_text = ""  # an edit arrives as a Write of the whole file, which the model has not seen
    output = _object(payload.get("tool_output"))
    if payload["hook_event_name"] == "postToolUseFailure":
        tool.failed = True
        tool.is_interrupted = bool(payload.get("is_interrupt")) or payload.get("failure_type") == "permission_denied"
        payloads.set_text(tool, payloads.first(payload, "error_message"))
    elif kind == events.SHELL:
        payloads.set_status(tool, output.get("exitCode"))
        streams = payloads.first(output, "output", "stdout"), payloads.first(output, "stderr")
        payloads.set_text(tool, "\n".join(filter(None, streams)))
    elif tool.is_foreign:
        _read_mcp(tool, output)
    return tool


def _read_mcp(tool: Tool, output: Json) -> None:
    """Only plain text that succeeded is replaced: what becomes of an error flag or an image is not documented."""
    blocks, tool.failed = output.get("content"), bool(output.get("isError"))
    if isinstance(blocks, list) and all(isinstance(b, dict) and isinstance(b.get("text"), str) for b in blocks):
        text = "\n".join(block["text"] for block in blocks)
        payloads.set_text(tool, text)
        is_true = os.name != "nt" or text.isascii()  # PowerShell, which passes the payload on, may garble the rest
        tool.is_replaceable = is_true and not tool.failed and not output.get("structuredContent")


def _object(value: object) -> Json:
    """Some arrive as JSON text."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document: Json = {"additional_context": reply.context} if reply.context else {}
    if reply.result is not None:
        content = [{"type": "text", "text": reply.result}]
        document["updated_mcp_tool_output"] = {**_object(payload["tool_output"]), "content": content}
    return document
