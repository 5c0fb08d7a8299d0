"""Kimi Code's hook payloads and replies. Only a prompt's reply reaches the model, and only as plain text."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

EVENTS = payloads.EVENTS_WITH_FAILURE
KINDS = {
    "Bash": events.SHELL,
    "Read": events.READ,
    "Write": events.WRITE,
    "Edit": events.EDIT,
    "FetchURL": payloads.WEB_FETCH,
    **dict.fromkeys(["Grep", "Glob"], events.SEARCH),
}
# Past the cap, the model gets a preview and a path.
_CAP = 50_000
_PREVIEW = 5_800
_EXIT_CODE = lazy(r"\n?Command failed with exit code: (\d+)\.\s*\Z")


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return size if size <= _CAP else _PREVIEW


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    if (kind := EVENTS.get(payloads.first(payload, "hook_event_name"))) is None:
        return []
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.reports_compactions = True
    if kind == events.START:
        payloads.set_new_or_resumed(event, payload.get("source"))
    elif kind == events.PROMPT:
        parts = payload.get("prompt")
        texts = [payloads.first(part, "text") for part in parts] if isinstance(parts, list) else [str(parts or "")]
        event.prompt = event.user_text = "\n".join(filter(None, texts))
        event.can_inject = True
    elif kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        _read_tool(event, payload)
    return [event]


def _read_tool(event: Event, payload: Json) -> None:
    name = payloads.first(payload, "tool_name")
    tool_input = payload.get("tool_input") or {}
    kind = KINDS.get(name, events.EXTERNAL if name.startswith("mcp__") else events.OTHER)
    payloads.set_call(event, name, kind, tool_input, payload.get("tool_call_id"))
    event.call.in_background = bool(tool_input.get("run_in_background"))
    error = payload.get("error")
    event.result.failed = bool(error)
    if kind == events.SHELL and isinstance(error, dict):
        text = payloads.first(error, "message")
        if code := _EXIT_CODE.search(text):
            text = text[: code.start()]
            event.result.exit_code = int(code[1])
        payloads.set_result(event, text, _CAP, _PREVIEW if len(text) > _CAP else 0)
    elif "tool_output" in payload:
        text = payloads.first(payload, "tool_output")  # only its first 2,000 characters
        if kind == events.READ:
            rows = [row.partition("\t") for row in text.split("\n") if row.partition("\t")[0].strip().isdigit()]
            text = "\n".join(line for _, _, line in rows)
            event.result.first_line = int(rows[0][0]) if rows else 1
        payloads.set_result(event, text, _CAP)


def encode(payload: Json, event: Event, reply: Reply) -> Json | str:
    if reply.denial:
        return {"hookSpecificOutput": payloads.decision_fields(reply)}
    return reply.context if event.can_inject else ""
