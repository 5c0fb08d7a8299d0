"""The hooks of Copilot in VS Code."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, Tool
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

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
    "fetch_webpage": events.EXTERNAL,
    **dict.fromkeys(["grep_search", "file_search", "semantic_search"], events.SEARCH),
}
# The text that these leave in a file is not known beforehand, so they are recorded and never judged.
_OTHER_EDITS = ("multi_replace_string_in_file", "insert_edit_into_file", "apply_patch", "edit_notebook_file")
_PATCHED = lazy(r"(?m)^\*\*\* (?:Add|Update) File: ([^\r\n]+)")
_STATUSES = {"not-started": "pending", "in-progress": "in_progress"}


def decode(host: str, _: str, payload: Json) -> Event | None:
    kind = EVENTS.get(payloads.first(payload, "hook_event_name", "hookEventName"))
    if kind is None or not _is_vs_codes(payload):
        return None
    event = payloads.new_event(host, kind, payloads.first(payload, "session_id", "sessionId"), payload.get("cwd"))
    event.is_new, event.can_inject = kind == events.START, kind not in (events.COMPACTION, events.BEFORE_TOOL)
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    if kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        event.tool = _tool(payload, has_run=kind == events.AFTER_TOOL)
    if kind != events.BEFORE_TOOL:  # a refusal holds however often it is asked for
        event.dedup_key = event.tool.call_id or payload["timestamp"]
    return None if kind == events.BEFORE_TOOL and event.tool.kind == events.OTHER else event


def _is_vs_codes(payload: Json) -> bool:
    """Copilot CLI runs this file's hooks too, with the same names. It gives no transcript, or its own event log."""
    transcript = payloads.first(payload, "transcript_path")
    is_marked = "hookEventName" in payload or bool(transcript)
    return is_marked and isinstance(payload.get("timestamp"), str) and not transcript.endswith("events.jsonl")


def _tool(payload: Json, has_run: bool) -> Tool:
    name, given = payloads.first(payload, "tool_name"), payload.get("tool_input")
    given = given if isinstance(given, dict) else {}
    kind = events.EXTERNAL if name.startswith("mcp_") else _KINDS.get(name, events.OTHER)
    if has_run and name in _OTHER_EDITS:
        patched = _PATCHED.search(payloads.first(given, "input"))
        kind, given = events.EDIT, {"path": patched[1]} if patched else (given.get("replacements") or [given])[0]
    elif name == "manage_todo_list":
        given = {"todos": given.get("todoList")}
    tool = payloads.new_tool(name, kind, given, payload.get("tool_use_id"))
    tool.tasks = [(key, text, _STATUSES.get(status, status)) for key, text, status in tool.tasks]
    if name == "fetch_webpage":
        tool.is_web_fetch, tool.url = True, str((given.get("urls") or [""])[0])
    if has_run:
        payloads.set_status(tool)
        payloads.set_text(tool, payloads.first(payload, "tool_response"))
    return tool


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    specific: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.denial:
        specific |= {"permissionDecision": "ask" if reply.may_ask else "deny", "permissionDecisionReason": reply.denial}
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if specific:
        name = payloads.first(payload, "hook_event_name", "hookEventName")
        document["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return document
