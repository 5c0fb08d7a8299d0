"""What the hosts' payloads and replies have in common, under their various spellings."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, ToolCall
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

# Claude Code's names for events, which most hosts share.
EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "PreCompact": events.COMPACTION,
    "UserPromptSubmit": events.PROMPT,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
}
EVENTS_WITH_FAILURE = {**EVENTS, "PostToolUseFailure": events.AFTER_TOOL}
# For a host's table of tools. `set_call` makes it an EXTERNAL call with a URL.
WEB_FETCH = "web fetch"
UNPREFIXED_TOOLS = ("query_slice", "append_ledger_entry", "get_current_phase")
# Where a host's limit is not known, no more of a result than this is taken to reach the model.
_ASSUMED_CAP = 20_000
# Enough of a transcript for a dozen parallel calls, each with the most output that Codex keeps of one.
_TAIL_BYTES = 2_000_000
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file", "TargetFile")
_COMMAND_KEYS = ("command", "cmd", "command_line", "CommandLine")
_RANGE_KEYS = ("offset", "limit", "start_line", "end_line", "view_range", "line_offset", "n_lines", "startLine")
_OLD_KEYS = ("old_string", "oldString", "old_str", "oldText", "old_text")
_NEW_KEYS = ("new_string", "newString", "new_str", "newText", "new_text", "content", "file_text")


def payload_of(data: bytes) -> Json:
    try:
        payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except ValueError as error:
        raise CtxError(f"the payload is not JSON: {error}") from None
    except RecursionError:
        raise CtxError("the payload is nested too deeply") from None
    if not isinstance(payload, dict):
        raise CtxError("the payload is not a JSON object")
    return payload


def first(fields: Json, *keys: str) -> str:
    """The first of these keys' values that is text."""
    return next((fields[key] for key in keys if fields.get(key) and isinstance(fields[key], str)), "")


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def last_lines_with(transcript: str, text: bytes) -> list[bytes]:
    """The lines near the end of a host's transcript that hold `text`. The first and the last may be incomplete."""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
            return [line for line in file if text in line]
    except OSError:
        return []


def new_event(host: str, kind: str, session: object, cwd: object, project: object = "") -> Event:
    """An event of an agent that has ctx's tools, and gets a hint where a big result cannot be replaced."""
    folder = str(cwd or project or os.getcwd())
    event = Event(host, kind, str(session or ""), folder, str(project or folder))
    event.has_ctx_tools = event.needs_hint = True
    return event


def set_start(event: Event, source: object) -> None:
    """`source` says why a conversation starts, in Claude Code's words."""
    event.is_new = source in ("startup", "clear", "fork")
    event.inherits = source in ("fork", "resume")
    event.restores = source in ("compact", "resume")


def set_new_or_resumed(event: Event, source: object) -> None:
    """For a host where every start but a resume begins a new conversation."""
    set_start(event, "resume" if source == "resume" else "startup")


def set_folder(event: Event, tool_input: Json) -> None:
    """Note where a command ran, since passing in one folder does not close its error in another."""
    if folder := first(tool_input, "working_directory", "cwd"):
        event.cwd = os.path.join(event.project, folder)


def set_call(event: Event, name: str, kind: str, tool_input: object, call_id: object = "") -> ToolCall:
    if not isinstance(tool_input, dict):
        raise CtxError(f"the input of {name} is not an object")
    call = event.call = ToolCall(kind, name, str(call_id or ""))
    if kind == WEB_FETCH:
        call.kind = events.EXTERNAL
        call.is_web_fetch = True
        call.url = first(tool_input, "url")
    elif kind == events.EXTERNAL and _is_ours(name):
        call.kind = events.OTHER
    elif kind == events.SHELL:
        call.command = first(tool_input, *_COMMAND_KEYS)
    elif kind == events.SEARCH:
        call.pattern = first(tool_input, "pattern", "query")
    elif call.writes_file:
        edits = [edit for edit in tool_input.get("edits") or [tool_input] if isinstance(edit, dict)]
        call.old_text = "\n".join(first(edit, *_OLD_KEYS) for edit in edits)
        call.new_text = "\n".join(first(edit, *_NEW_KEYS) for edit in edits)
    if not call.command:
        call.arguments = arguments_of(call, tool_input)
    call.is_external = call.kind == events.EXTERNAL
    call.path = first(tool_input, *_PATH_KEYS)
    call.is_ranged = any(tool_input.get(key) is not None for key in _RANGE_KEYS)
    if call.kind == events.OTHER:
        _set_tasks(event, tool_input.get("todos") or tool_input.get("plan"))
    return call


def _is_ours(name: str) -> bool:
    """Is this one of ctx's own MCP tools, under whatever prefix? Their replies are never shortened."""
    return name.endswith(UNPREFIXED_TOOLS) or any(f"{separator}ctx_" in f"_{name}" for separator in "_-/:")


def _set_tasks(event: Event, todos: object) -> None:
    if isinstance(todos, list):
        event.planning.is_whole_list = True
        for index, todo in enumerate(todo for todo in todos if isinstance(todo, dict)):
            text = first(todo, "content", "description", "step", "title")
            status = first(todo, "status")
            event.planning.tasks.append((f"todo {index}", text, "completed" if status == "done" else status))


def arguments_of(call: ToolCall, tool_input: Json) -> str:
    return json.dumps({} if call.writes_file else tool_input, ensure_ascii=False, sort_keys=True)


def split_hunk(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines of a diff's hunk, as they are before and after the change."""
    return [line[1:] for line in lines if line[:1] in " -"], [line[1:] for line in lines if line[:1] in " +"]


def set_result(event: Event, text: str, max_bytes: int, baseline: int = 0) -> None:
    """The host passes on up to `max_bytes` uncut. Give `baseline` if it would not pass on just `text`."""
    if event.call.kind in (events.SHELL, events.READ, events.SEARCH, events.EXTERNAL):
        event.result.text = text
        event.limits.max_bytes = max_bytes
        event.limits.baseline = baseline or byte_size(text)


def set_text(event: Event, text: str) -> None:
    """`set_result` for a host whose limit is not known. A READ is left out, since its numbering is not known either."""
    if text and event.call.kind != events.READ:
        set_result(event, text, _ASSUMED_CAP, min(byte_size(text), _ASSUMED_CAP))


def assumed_shell_baseline(host: str, size: int, failed: bool) -> int:
    return min(size, _ASSUMED_CAP)


def set_status(event: Event, code: object = None) -> None:
    """Without an exit code, a command is only an attempt: it neither opens an error nor closes one."""
    if type(code) is int and code >= 0:
        event.result.exit_code = code
        event.result.failed = code > 0
    else:
        event.result.is_interrupted = event.call.kind == events.SHELL


def explain_escapes(context: str) -> str:
    """For a host that escapes angle brackets in injected text, which would misquote code."""
    if "<" in context or ">" in context:
        return context + "\n[ctx] Above, &lt; and &gt; stand for angle brackets."
    return context


def decision_fields(reply: Reply, can_ask: bool = False) -> Json:
    """The reply's context and denial, under the names that Claude Code gave them."""
    fields: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.denial:
        fields["permissionDecision"] = "ask" if can_ask and reply.may_ask else "deny"
        fields["permissionDecisionReason"] = reply.denial
    return fields


def reply_document(event_name: str, reply: Reply, fields: Json) -> Json:
    """A reply in Claude Code's form: the notice for the user, and the `fields` that belong to this event."""
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if fields:
        document["hookSpecificOutput"] = {"hookEventName": event_name, **fields}
    return document
