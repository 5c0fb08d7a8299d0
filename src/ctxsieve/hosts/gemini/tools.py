"""Gemini CLI's tools: reading their calls and results, and giving a result back in the host's own framing."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Tool
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

SUBAGENT = "invoke_agent"
KINDS = {
    "run_shell_command": events.SHELL,
    "read_file": events.READ,
    "write_file": events.WRITE,
    "replace": events.EDIT,
    "web_fetch": events.EXTERNAL,
    **dict.fromkeys(["grep_search", "glob"], events.SEARCH),
}
# Of a longer result of a command or an MCP tool, the host passes on this many characters.
_CAP, _ROOM = 40_000, 39_000
_CLOSE, _ESCAPED_CLOSE = "</untrusted_context>", "&lt;/untrusted_context&gt;"
_WRAPPED = lazy(r"(?s)(<untrusted_context[^>\n]*>\n)(.*)(\n</untrusted_context>)")
_STATUS = lazy(
    r"(?:\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?\Z"
)
_PART_OF_FILE = lazy(r"(?s)\nIMPORTANT: [^\n]*\nStatus: Showing lines (\d+)-.*?--- FILE CONTENT \(truncated\) ---\n")


def is_error(payload: Json) -> bool:
    return bool(_response(payload).get("error"))


def decode(payload: Json, cwd: str) -> Tool:
    name, given = payloads.first(payload, "tool_name"), payload.get("tool_input") or {}
    if isinstance(given, dict):  # the host's own argument, which makes no call differ from another
        given = {key: value for key, value in given.items() if key != "wait_for_previous"}
    tool = payloads.new_tool(name, KINDS.get(name, events.EXTERNAL if name.startswith("mcp_") else events.OTHER), given)
    tool.is_web_fetch, tool.in_background = name == "web_fetch", bool(given.get("is_background"))
    tool.skill = payloads.first(given, "name") * (name == "activate_skill")
    tool.failed, content = is_error(payload), _content(payload)
    if content is None or (tool.failed and tool.kind != events.SHELL):
        return tool
    if name == SUBAGENT:
        tool.errand, tool.report = payloads.first(given, "prompt")[:200], content
    elif tool.kind == events.READ:
        _read_file(tool, content, os.path.join(cwd, tool.path))
    else:
        head, text, tail = _framing(payload, tool)
        if tool.kind == events.SHELL:
            _read_status(tool, head, tail)
        is_cut = len(content) > _CAP and tool.kind != events.SEARCH and not tool.is_web_fetch
        payloads.set_result(tool, text, _ROOM, _CAP if is_cut else byte_size(text))
        tool.is_replaceable = bool(head) and not is_error(payload)
    return tool


def replacement(payload: Json, tool: Tool, text: str) -> str:
    """`text` with the marks of foreign text and the exit status that the result had."""
    head, _, tail = _framing(payload, tool)
    return head + text.replace(_CLOSE, _ESCAPED_CLOSE) + tail if head else text


def _response(payload: Json) -> Json:
    return response if isinstance(response := payload.get("tool_response"), dict) else {}


def _content(payload: Json) -> str | None:
    """What the model would get, if that is one piece of text."""
    content = _response(payload).get("llmContent")
    if isinstance(content, list) and len(content) == 1 and isinstance(content[0], dict):
        content = content[0].get("text")
    return content if isinstance(content, str) else None


def _framing(payload: Json, tool: Tool) -> tuple[str, str, str]:
    """What the host put before the output, the output, and what it put after. Any other layout has no framing."""
    content = _content(payload) or ""
    if tool.kind == events.READ or not (wrapped := _WRAPPED.fullmatch(content)):
        return "", content, ""
    head, text, tail = wrapped.groups()
    if tool.kind != events.SHELL:
        return head, text, tail
    if not text.startswith("Output: "):  # cancelled, sent to the background, or summarised by a model
        return "", text, ""
    text, shown = text.removeprefix("Output: "), _response(payload).get("returnDisplay")
    # What the user was shown tells an output that ends like a status from the status itself.
    end = len(shown) if isinstance(shown, str) and text.startswith(shown) else 0
    status = _STATUS.search(text, max(end, len(text) - 4000))
    end = status.start() if status else len(text)
    return head + "Output: ", text[:end], text[end:] + tail


def _read_status(tool: Tool, head: str, tail: str) -> None:
    status = _STATUS.match(tail.removesuffix("\n" + _CLOSE))
    if not (head and status):
        tool.is_interrupted = not tool.failed
        return
    tool.exit_code = int(status[1]) if status[1] else None if status[2] or tool.failed else 0
    tool.failed = tool.exit_code != 0


def _read_file(tool: Tool, content: str, path: str) -> None:
    content = content.replace("\r\n", "\n")
    if part := _PART_OF_FILE.match(content):
        tool.first_line, content = int(part[1]), content[part.end() :]
    elif os.path.isfile(path):
        # The host may add a folder's instructions to a file's text, and those must not be folded away.
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            tool.is_replaceable = file.read(len(content) + 1) == content
    payloads.set_result(tool, content, _ROOM)
