"""Claude Code's tools: reading their calls and results, and giving a result back in its own shape."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, ToolCall
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads
from ctxsieve.hosts.claude_code import planning_tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

TRAP_EVENT = "ShellExit"  # the exit trap's own event, when a Bash call's shell exits
# What the host passes on uncut: a result, and the output of a command that failed.
MAX_BYTES = 29_000
MAX_FAILURE_BYTES = 9_800
# Past these sizes the model gets a preview and a path, or for a failure both ends.
_SHELL_CAP = 30_000
_SEARCH_CAP = 20_000
_MCP_CAP = 50_000
_FAILURE_CAP = 10_040
_PREVIEW = 2_300
_MAX_READ_BYTES = 256_000
_SHELLS = ("Bash", "PowerShell")  # their calls and results have the same shapes
_KINDS = {
    **dict.fromkeys([*_SHELLS, "Monitor"], events.SHELL),
    "WebFetch": events.EXTERNAL,
    "Read": events.READ,
    "Write": events.WRITE,
    **dict.fromkeys(["Grep", "Glob"], events.SEARCH),
    **dict.fromkeys(["Edit", "MultiEdit", "NotebookEdit"], events.EDIT),
}
_OWN_TOOLS = ("ctx_", *payloads.UNPREFIXED_TOOLS)
_EXIT_CODE = lazy(r"Exit code (\d+)")
_SAVED_NOTICE = lazy(r"Error: result \(.{0,80}\) exceeds maximum allowed tokens\. Output has been saved to (.+)\.\n")


def shell_baseline(host: str, size: int, failed: bool) -> int:
    if failed:
        return min(size, _FAILURE_CAP)
    return size if size <= _SHELL_CAP else _PREVIEW


def read(event: Event, payload: Json) -> None:
    """Fill in the event's call and, once it has run, its result."""
    name = payload["tool_name"]
    tool_input = payload.get("tool_input") or {}
    if not isinstance(name, str) or not isinstance(tool_input, dict):
        raise CtxError("the payload's tool_name or tool_input is not what Claude Code sends")
    event.call = _call(name, tool_input, str(payload.get("tool_use_id") or ""))
    event.limits.max_bytes = MAX_BYTES
    response = payload.get("tool_response")
    if payload["hook_event_name"] == "PostToolUseFailure":
        _read_failure(event, str(payload.get("error", "")), bool(payload.get("is_interrupt")))
    elif name in planning_tools.READERS and payload["hook_event_name"] == "PostToolUse":
        planning_tools.READERS[name](event, tool_input, payloads.as_object(response))
    elif event.call.is_external and not event.call.is_web_fetch:
        _read_mcp(event, response)
    elif isinstance(response, dict) and name == "Read":
        _read_file(event, tool_input, response)
    elif isinstance(response, dict) and name in _READERS:
        _READERS[name](event, response)
    event.limits.baseline = event.limits.baseline or byte_size(event.result.text or "")


def _call(name: str, tool_input: Json, call_id: str) -> ToolCall:
    is_mcp = name.startswith("mcp__") and not name.rpartition("__")[2].startswith(_OWN_TOOLS)
    call = ToolCall(events.EXTERNAL if is_mcp else _KINDS.get(name, events.OTHER), name, call_id)
    call.is_external = call.kind == events.EXTERNAL
    call.in_background = name == "Monitor" or bool(tool_input.get("run_in_background"))
    call.path = payloads.first(tool_input, "file_path", "notebook_path", "path")
    call.is_ranged = any(tool_input.get(key) is not None for key in ("offset", "limit"))
    if call.kind == events.SHELL:
        call.command = str(tool_input.get("command", ""))
        return call
    call.arguments = payloads.arguments_of(call, tool_input)
    if name == "WebFetch":
        call.is_web_fetch = True
        call.url = payloads.first(tool_input, "url")
    elif call.kind == events.SEARCH:
        call.pattern = payloads.first(tool_input, "pattern")
    elif call.writes_file:
        edits = tool_input.get("edits") or [tool_input]
        call.old_text = "\n".join(payloads.first(edit, "old_string") for edit in edits)
        call.new_text = "\n".join(payloads.first(edit, "new_string", "content", "new_source") for edit in edits)
    return call


def _read_failure(event: Event, error: str, is_interrupt: bool) -> None:
    result = event.result
    result.failed = True
    result.is_interrupted = is_interrupt or planning_tools.INTERRUPTED in error[:200]
    event.limits.is_replaceable = False
    if error.startswith(planning_tools.REJECTED):
        # Another server could word its own error so, and what follows would then not be the user's words.
        said = planning_tools.user_text(error.partition("the user said:\n")[2].strip())
        result.rejection = "" if event.call.is_external else said
    if error.startswith("<tool_use_error>"):  # the host refused or cancelled the call, so it never ran
        result.is_interrupted = True
    if event.call.kind == events.SHELL:
        result.text = error
        if code := _EXIT_CODE.match(error):
            result.exit_code = int(code[1])
    else:
        event.call.kind = events.OTHER


def _offset(tool_input: Json) -> int:
    return max(1, int(tool_input.get("offset") or 1))


def _read_file(event: Event, tool_input: Json, response: Json) -> None:
    result = event.result
    if response.get("type") == "text":
        result.text = response["file"]["content"]
        result.first_line = response["file"].get("startLine") or 1
        result.stops_early = result.first_line + result.text.count("\n") < (response["file"].get("totalLines") or 0)
    elif response.get("type") == "file_unchanged" and os.path.isfile(event.call.path):
        # The host believes that the model has the file, and does not know what ctx left out of it.
        from ctxsieve.core.text import decode

        with open(event.call.path, "rb") as file:
            lines = decode(file.read(_MAX_READ_BYTES)).replace("\r\n", "\n").split("\n")
        result.host_said_unchanged = True
        result.first_line = _offset(tool_input)
        result.text = "\n".join(lines[result.first_line - 1 :][: int(tool_input.get("limit") or len(lines))])


def _read_search(event: Event, response: Json) -> None:
    text = event.result.text = response.get("content") or "\n".join(response.get("filenames", ()))
    event.limits.max_bytes = _SEARCH_CAP - 1000
    if len(text) > _SEARCH_CAP:
        event.limits.baseline = _PREVIEW


def _read_edit(event: Event, response: Json) -> None:
    event.call.hunks = [payloads.split_hunk(hunk["lines"]) for hunk in response.get("structuredPatch") or ()]


def _read_page(event: Event, response: Json) -> None:
    if isinstance(response.get("result"), str):
        event.result.text = response["result"]


def _read_shell(event: Event, response: Json) -> None:
    result = event.result
    text = response.get("stdout")
    result.is_interrupted = bool(response.get("interrupted") or response.get("backgroundTaskId"))
    if response.get("isImage") or response.get("backgroundTaskId") or not isinstance(text, str):
        return
    # A status such as grep's 1 also counts as success, and then the number is not given.
    if not any(response.get(key) for key in ("interrupted", "returnCodeInterpretation", "exitMeaning")):
        result.exit_code = 0
    if saved := response.get("persistedOutputPath"):
        if not os.path.isfile(saved) or os.path.getsize(saved) < response.get("persistedOutputSize", 0):
            return  # only the start is at hand
        result.overflow_file = saved
        event.limits.baseline = _PREVIEW
    elif stderr := response.get("stderr"):
        text = text.removesuffix("\n") + f"\n{stderr}"
    result.text = text


def _read_mcp(event: Event, response: object) -> None:
    if isinstance(response, list):
        event.result.text = "\n".join(block["text"] for block in response if _is_text(block))
    elif isinstance(response, str):
        event.result.text = response
        if notice := _SAVED_NOTICE.match(response):
            # A server could forge the notice, so only a file in the host's own folder is believed.
            from ctxsieve.hosts.claude_code.config import is_overflow_file

            event.result.overflow_file = notice[1] if is_overflow_file(notice[1]) else None
    if len(event.result.text or "") > _MCP_CAP:
        event.limits.baseline = _PREVIEW


_READERS = {
    **dict.fromkeys(_SHELLS, _read_shell),
    "Edit": _read_edit,
    "MultiEdit": _read_edit,
    "Grep": _read_search,
    "Glob": _read_search,
    "WebFetch": _read_page,
}


def _is_text(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def replacement(payload: Json, text: str) -> object:
    """`text` in the tool's own shape. The host ignores any other, without a word."""
    name = payload["tool_name"]
    response = payload["tool_response"]
    if name == "Read":
        count = text.count("\n") + 1
        first = {"filePath": payload["tool_input"]["file_path"], "startLine": _offset(payload["tool_input"])}
        return {
            "type": "text",
            "file": {**first, "totalLines": count, **response["file"], "content": text, "numLines": count},
        }
    if name in ("Grep", "Glob"):
        if response.get("content"):
            return {**response, "content": text, "numLines": text.count("\n") + 1}
        return {**response, "filenames": text.split("\n")}
    if name in _SHELLS:
        rest = {key: value for key, value in response.items() if not key.startswith("persistedOutput")}
        stderr = response.get("stderr", "") if "persistedOutputPath" in response else ""
        return {"interrupted": False, **rest, "stdout": text, "stderr": stderr}
    if name == "WebFetch":
        return {**response, "result": text}
    others = [block for block in response if not _is_text(block)] if isinstance(response, list) else []
    return [{"type": "text", "text": text}, *others]
