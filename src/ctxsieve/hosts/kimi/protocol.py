"""Kimi Code's hook payloads and replies. Only a prompt's hook is heard by the model, and only as plain text."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, Tool
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

EVENTS = {**payloads.EVENTS, "PostToolUseFailure": events.AFTER_TOOL}
KINDS = {
    "Bash": events.SHELL,
    "Read": events.READ,
    "Write": events.WRITE,
    "Edit": events.EDIT,
    "FetchURL": events.EXTERNAL,
    **dict.fromkeys(["Grep", "Glob"], events.SEARCH),
}
# Past the cap, the model gets a preview and a path.
_CAP, _PREVIEW = 50_000, 5_800
_EXIT_CODE = lazy(r"\n?Command failed with exit code: (\d+)\.\s*\Z")


def decode(host: str, name: str, payload: Json) -> Event | None:
    name = payloads.first(payload, "hook_event_name")
    if name not in EVENTS:
        return None
    event = payloads.new_event(host, EVENTS[name], payload.get("session_id"), payload.get("cwd"))
    event.tells_of_compactions = True
    if event.kind == events.START:
        event.inherits = event.restores = payload.get("source") == "resume"
        event.is_new = not event.restores
    elif event.kind == events.PROMPT:
        parts = payload.get("prompt")
        texts = [payloads.first(part, "text") for part in parts] if isinstance(parts, list) else [str(parts or "")]
        event.prompt = event.user_text = "\n".join(filter(None, texts))
        event.can_inject = True
    elif event.kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        event.tool = _tool(payload)
    return event


def _tool(payload: Json) -> Tool:
    name, given = payloads.first(payload, "tool_name"), payload.get("tool_input") or {}
    kind = KINDS.get(name, events.EXTERNAL if name.startswith("mcp__") else events.OTHER)
    tool = payloads.new_tool(name, kind, given, payload.get("tool_call_id"))
    tool.is_web_fetch, tool.in_background = name == "FetchURL", bool(given.get("run_in_background"))
    tool.url = payloads.first(given, "url") * tool.is_web_fetch
    error = payload.get("error")
    tool.failed = bool(error)
    if kind == events.SHELL and isinstance(error, dict):
        text = payloads.first(error, "message")
        if code := _EXIT_CODE.search(text):
            text, tool.exit_code = text[: code.start()], int(code[1])
        payloads.set_result(tool, text, _CAP, _PREVIEW * (len(text) > _CAP))
    elif "tool_output" in payload:
        text = payloads.first(payload, "tool_output")  # only its first 2,000 characters
        if kind == events.READ:
            rows = [row.partition("\t") for row in text.split("\n") if row.partition("\t")[0].strip().isdigit()]
            text, tool.first_line = "\n".join(row[2] for row in rows), int(rows[0][0]) if rows else 1
        payloads.set_result(tool, text, _CAP)
    return tool


def encode(payload: Json, event: Event, reply: Reply) -> Json | str:
    if reply.denial:
        return {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}}
    return reply.context * event.can_inject
