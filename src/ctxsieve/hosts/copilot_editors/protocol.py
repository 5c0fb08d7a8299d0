"""The hooks of Copilot in VS Code."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

EVENTS = {
    "SessionStart": events.START,
    "UserPromptSubmit": events.PROMPT,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
    "PreCompact": events.COMPACTION,
}
_KINDS = {
    "run_in_terminal": events.SHELL,
    "read_file": events.READ,
    "create_file": events.WRITE,
    "replace_string_in_file": events.EDIT,
    "fetch_webpage": payloads.WEB_FETCH,
    **dict.fromkeys(["grep_search", "file_search", "semantic_search"], events.SEARCH),
}
# The text that these leave in a file is not known beforehand, so they are recorded and never judged.
_OTHER_EDITS = ("multi_replace_string_in_file", "insert_edit_into_file", "apply_patch", "edit_notebook_file")
_PATCHED = lazy(r"(?m)^\*\*\* (?:Add|Update) File: ([^\r\n]+)")
_STATUSES = {"not-started": "pending", "in-progress": "in_progress"}
# A longer result is saved to a file, and the model gets only a line with its path.
_CAP = 8_192
_PATH_NOTICE = 300


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return size if size <= _CAP else _PATH_NOTICE


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    kind = EVENTS.get(payloads.first(payload, "hook_event_name", "hookEventName"))
    if kind is None or not _is_vs_codes(payload):
        return []
    event = payloads.new_event(host, kind, payloads.first(payload, "session_id", "sessionId"), payload.get("cwd"))
    event.is_new = kind == events.START
    event.can_inject = kind not in (events.COMPACTION, events.AFTER_TOOL)  # it does not wait for PostToolUse
    event.restores_before_tools = True
    event.needs_hint = False
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    if kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        _read_tool(event, payload)
    if kind != events.BEFORE_TOOL:  # a denial holds however often the call is made
        event.dedup_key = event.call.id or payload["timestamp"]
    return [event]


def _is_vs_codes(payload: Json) -> bool:
    """Copilot CLI runs this file's hooks too, with the same names. It gives no transcript, or its own event log."""
    transcript = payloads.first(payload, "transcript_path")
    is_marked = "hookEventName" in payload or bool(transcript)
    return is_marked and isinstance(payload.get("timestamp"), str) and not transcript.endswith("events.jsonl")


def _read_tool(event: Event, payload: Json) -> None:
    name = payloads.first(payload, "tool_name")
    tool_input = payloads.as_object(payload.get("tool_input"))
    kind = events.EXTERNAL if name.startswith("mcp_") else _KINDS.get(name, events.OTHER)
    if event.kind == events.AFTER_TOOL and name in _OTHER_EDITS:
        kind = events.EDIT
        patched = _PATCHED.search(payloads.first(tool_input, "input"))
        tool_input = {"path": patched[1]} if patched else (tool_input.get("replacements") or [tool_input])[0]
    elif name == "manage_todo_list":
        tool_input = {"todos": tool_input.get("todoList")}
    call = payloads.set_call(event, name, kind, tool_input, payload.get("tool_use_id"))
    event.planning.tasks = [(key, text, _STATUSES.get(status, status)) for key, text, status in event.planning.tasks]
    if call.is_web_fetch:
        call.url = str((tool_input.get("urls") or [""])[0])
    if event.kind == events.AFTER_TOOL:
        payloads.set_status(event)
        payloads.set_text(event, payloads.first(payload, "tool_response"))


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    event_name = payloads.first(payload, "hook_event_name", "hookEventName")
    return payloads.reply_document(event_name, reply, payloads.decision_fields(reply, can_ask=True))
