"""What most hosts' calls have in common, under their various spellings."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Tool
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# The names that Claude Code began, and that most hosts share.
EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "PreCompact": events.COMPACTION,
    "UserPromptSubmit": events.PROMPT,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
}
_OUR_TOOLS = ("query_slice", "append_ledger_entry", "get_current_phase")
_PATHS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file", "TargetFile")
_COMMANDS = ("command", "cmd", "command_line", "CommandLine")
_RANGES = ("offset", "limit", "start_line", "end_line", "view_range", "line_offset", "n_lines", "startLine")
_OLD = ("old_string", "oldString", "old_str", "oldText", "old_text")
_NEW = ("new_string", "newString", "new_str", "newText", "new_text", "content", "file_text")


def first(given: Json, *keys: str) -> str:
    """The first of these keys' values that is text."""
    return next((given[key] for key in keys if given.get(key) and isinstance(given[key], str)), "")


def new_event(host: str, kind: str, session: object, cwd: object, project: object = "") -> Event:
    """An event that can do nothing until its codec says so: neither inject, nor fold, nor tell of compactions."""
    folder = str(cwd or project or os.getcwd())
    event = Event(kind, str(session or ""), "", folder, str(project or folder))
    event.host, event.needs_hint = host, True
    event.can_inject = event.can_fold = event.tells_of_compactions = event.restores_at_start = False
    return event


def is_ours(name: str) -> bool:
    """Is this one of ctx's own MCP tools, under whatever prefix? Their replies are never shortened."""
    return name.endswith(_OUR_TOOLS) or any(f"{mark}ctx_" in f"_{name}" for mark in "_-/:")


def new_tool(name: str, kind: str, given: object, call_id: object = "") -> Tool:
    """A call whose result cannot be replaced, until its codec says so."""
    if not isinstance(given, dict):
        raise CtxError(f"the input of {name} is not an object")
    kind = events.OTHER if kind == events.EXTERNAL and is_ours(name) else kind
    asked = {} if kind in (events.WRITE, events.EDIT) else given
    label = first(given, *_COMMANDS) if kind == events.SHELL else ""
    tool = Tool(kind, str(call_id or ""), label or f"{name} {json.dumps(asked, ensure_ascii=False, sort_keys=True)}")
    tool.name, tool.is_foreign, tool.is_replaceable = name, kind == events.EXTERNAL, False
    tool.path, tool.is_ranged = first(given, *_PATHS), any(given.get(key) is not None for key in _RANGES)
    if kind == events.SEARCH:
        tool.pattern = first(given, "pattern", "query")
    elif kind in (events.WRITE, events.EDIT):
        edits = [edit for edit in given.get("edits") or [given] if isinstance(edit, dict)]
        tool.old_text, tool.new_text = ("\n".join(first(edit, *keys) for edit in edits) for keys in (_OLD, _NEW))
    elif kind == events.OTHER and isinstance(todos := given.get("todos") or given.get("plan"), list):
        tool.is_whole_list = True
        for at, todo in enumerate(each for each in todos if isinstance(each, dict)):
            text, status = first(todo, "content", "description", "step", "title"), first(todo, "status")
            tool.tasks.append((f"todo {at}", text, "completed" if status == "done" else status))
    return tool


def set_result(tool: Tool, text: str, room: int, baseline: int = 0) -> None:
    """`room` is the most bytes that the host passes on uncut, and `baseline` what it would pass on of this one."""
    if tool.kind in (events.SHELL, events.READ, events.SEARCH, events.EXTERNAL):
        tool.text, tool.max_bytes, tool.baseline = text, room, baseline or byte_size(text)


def before_escaping(context: str) -> str:
    """For a host that escapes angle brackets in injected text, which would misquote code."""
    return context + "\n[ctx] Above, &lt; and &gt; stand for angle brackets." * ("<" in context or ">" in context)


# No more of a result than this is taken to have reached the model.
_ROOM = 20_000


def set_text(tool: Tool, text: str) -> None:
    """Not a READ's, whose numbering is unknown."""
    if text and tool.kind != events.READ:
        set_result(tool, text, _ROOM, min(byte_size(text), _ROOM))


def set_folder(event: Event, given: dict[str, object]) -> None:
    """A command that passes in one folder says nothing of its failure in another."""
    if folder := first(given, "working_directory", "cwd"):
        event.cwd = os.path.join(event.project, folder)


def set_status(tool: Tool, code: object = None) -> None:
    """Without a code, a command is a mere attempt: it neither opens an error nor closes one."""
    if type(code) is int and code >= 0:
        tool.exit_code, tool.failed = code, code > 0
    else:
        tool.is_interrupted = tool.kind == events.SHELL
