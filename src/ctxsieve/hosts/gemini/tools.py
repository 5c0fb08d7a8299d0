"""Gemini CLI's tools: reading their calls and results, and giving a result back in the host's own framing."""

from __future__ import annotations

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, ToolResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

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
_CAP = 40_000
_MAX_BYTES = 39_000
_CLOSE = "</untrusted_context>"
_ESCAPED_CLOSE = "&lt;/untrusted_context&gt;"
_WRAPPED = lazy(r"(?s)(<untrusted_context[^>\n]*>\n)(.*)(\n</untrusted_context>)")
_STATUS = lazy(
    r"(?:\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?\Z"
)
_PART_OF_FILE = lazy(
    r"(?s)\nIMPORTANT: [^\n]*\nStatus: Showing lines (\d+)-(\d+) of (\d+).*?--- FILE CONTENT \(truncated\) ---\n"
)


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return min(size, _CAP)


def is_error(payload: Json) -> bool:
    return bool(_response(payload).get("error"))


def read(event: Event, payload: Json) -> None:
    """Fill in the event's call and, once it has run, its result."""
    name = payloads.first(payload, "tool_name")
    tool_input = payload.get("tool_input") or {}
    if isinstance(tool_input, dict):  # the host's own argument, which makes no call differ from another
        tool_input = {key: value for key, value in tool_input.items() if key != "wait_for_previous"}
    kind = KINDS.get(name, events.EXTERNAL if name.startswith("mcp_") else events.OTHER)
    call = payloads.set_call(event, name, kind, tool_input)
    call.is_web_fetch = name == "web_fetch"  # which takes a prompt, not a URL
    call.in_background = bool(tool_input.get("is_background"))
    if name == "activate_skill":
        event.planning.skill = payloads.first(tool_input, "name")
    event.result.failed = is_error(payload)
    content = _content(payload)
    if content is None or (event.result.failed and kind != events.SHELL):
        return
    if name == SUBAGENT:
        event.planning.subagent_task = payloads.first(tool_input, "prompt")[:200]
        event.planning.subagent_report = content
    elif kind == events.READ:
        _read_file(event, content)
    else:
        head, text, tail = _framing(payload, kind)
        if kind == events.SHELL:
            _read_status(event.result, head, tail)
        is_cut = len(content) > _CAP and kind != events.SEARCH and not call.is_web_fetch
        payloads.set_result(event, text, _MAX_BYTES, _CAP if is_cut else byte_size(text))
        event.limits.is_replaceable = bool(head) and not is_error(payload)


def replacement(payload: Json, kind: str, text: str) -> str:
    """`text` with what the result had round it: marks of foreign text, an exit status, a notice of a cut."""
    head, _, tail = _framing(payload, kind)
    return head + (text.replace(_CLOSE, _ESCAPED_CLOSE) if tail else text) + tail


def _response(payload: Json) -> Json:
    return payloads.as_object(payload.get("tool_response"))


def _content(payload: Json) -> str | None:
    """What the model would get, if that is one piece of text."""
    content = _response(payload).get("llmContent")
    if isinstance(content, list) and len(content) == 1 and isinstance(content[0], dict):
        content = content[0].get("text")
    return content if isinstance(content, str) else None


def _framing(payload: Json, kind: str) -> tuple[str, str, str]:
    """What the host put before the output, the output, and what it put after. Any other layout has no framing."""
    content = _content(payload) or ""
    if kind == events.READ and (part := _PART_OF_FILE.match(content)):
        return part[0], content[part.end() :], ""
    if kind == events.READ or not (wrapped := _WRAPPED.fullmatch(content)):
        return "", content, ""
    head, text, tail = wrapped.groups()
    if kind != events.SHELL:
        return head, text, tail
    if not text.startswith("Output: "):  # cancelled, sent to the background, or summarised by a model
        return "", text, ""
    text = text.removeprefix("Output: ")
    shown = _response(payload).get("returnDisplay")
    # What the user was shown tells an output that ends like a status from the status itself.
    end = len(shown) if isinstance(shown, str) and text.startswith(shown) else 0
    status = _STATUS.search(text, max(end, len(text) - 4000))
    end = status.start() if status else len(text)
    return head + "Output: ", text[:end], text[end:] + tail


def _read_status(result: ToolResult, head: str, tail: str) -> None:
    status = _STATUS.match(tail.removesuffix("\n" + _CLOSE))
    if not (head and status):
        result.is_interrupted = not result.failed
        return
    code, signal = status.groups()
    if code or not (signal or result.failed):  # the host leaves out a code of 0
        result.exit_code = int(code or 0)
    result.failed = result.exit_code != 0


def _read_file(event: Event, content: str) -> None:
    content = content.replace("\r\n", "\n")
    if part := _PART_OF_FILE.match(content):
        first, last, total = map(int, part.groups())
        content = content[part.end() :]
        event.result.first_line = first
        event.result.stops_early = last < total
        has_only_the_file = content.count("\n") == last - first
        event.limits.is_replaceable = event.result.stops_early and has_only_the_file and not event.call.is_ranged
    elif os.path.isfile(path := os.path.join(event.cwd, event.call.path)):
        # The host may add a folder's instructions to a file's text, and those must not be folded away.
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            event.limits.is_replaceable = file.read(len(content) + 1) == content
    payloads.set_result(event, content, _MAX_BYTES)
