"""Qwen Code's hook payloads and replies.

No result is replaced. The only way to do that turns the call into an error, and some model APIs are told so.
"""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

EVENTS = {**payloads.EVENTS_WITH_FAILURE, "Stop": events.TURN_END}
KINDS = {
    "run_shell_command": events.SHELL,
    "read_file": events.READ,
    "write_file": events.WRITE,
    "edit": events.EDIT,
    "web_fetch": payloads.WEB_FETCH,
    **dict.fromkeys(["grep_search", "glob"], events.SEARCH),
}
_MAX_BYTES = 25_000
# Past the cap, the model gets a preview of a command's output and a path.
_SHELL_CAP = 30_000
_PREVIEW = 4_500
_NO_ANSWER = "[no response text]"
_STATUS = lazy(r"\nExit Code: (\d+)\nSignal: ")
_PART_OF_FILE = lazy(r"Showing lines (\d+)-[^\n]*\n\n---\n\n")


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return size if size <= _SHELL_CAP else _PREVIEW


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    name = payloads.first(payload, "hook_event_name")
    kind = EVENTS.get(name)
    if kind is None or (kind == events.PROMPT and not payload.get("prompt")):  # one follows every tool result
        return []
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.agent = payloads.first(payload, "agent_id")
    event.dedup_key = payloads.first(payload, "timestamp") + payloads.first(payload, "tool_use_id")
    event.reports_compactions = event.restores_at_start = True
    event.can_inject = name in ("SessionStart", "UserPromptSubmit", "PostToolUse")
    event.can_steer = kind == events.COMPACTION and not event.agent
    event.has_ctx_tools = not event.agent  # the payload does not say which tools a subagent has
    if kind == events.START:
        payloads.set_start(event, payload.get("source"))
    elif kind == events.PROMPT:
        event.prompt = payloads.first(payload, "prompt")  # it may hold attached files, or text that the host wrote
        event.user_text = payloads.first(payload, "submitted_prompt")
    elif kind == events.TURN_END and not event.agent:
        event.answer = payloads.first(payload, "last_assistant_message").removeprefix(_NO_ANSWER)
    elif kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        _read_tool(event, payload)
    return [event]


def _read_tool(event: Event, payload: Json) -> None:
    name = payloads.first(payload, "tool_name")
    tool_input = payload.get("tool_input") or {}
    kind = KINDS.get(name, events.EXTERNAL if name.startswith("mcp__") else events.OTHER)
    payloads.set_call(event, name, kind, tool_input, payload.get("tool_use_id"))
    event.call.in_background = bool(tool_input.get("is_background"))
    result = event.result
    result.failed = "error" in payload
    result.is_interrupted = bool(payload.get("is_interrupt"))
    response = payload.get("tool_response")
    text = response.get("llmContent") if isinstance(response, dict) else payload.get("error")
    if isinstance(text, list):
        text = "\n".join(payloads.first(part, "text") for part in text if isinstance(part, dict))
    if not isinstance(text, str) or (result.failed and kind != events.SHELL):
        return
    if kind == events.SHELL:
        report, found, status = text.rpartition("\nError: ")
        if found and (code := _STATUS.search(status)):
            text = report.split("\nOutput: ", 1)[-1]
            result.exit_code = int(code[1])
            result.failed |= result.exit_code != 0
    elif kind == events.READ and (part := _PART_OF_FILE.match(text)):
        text = text[part.end() :]
        result.first_line = int(part[1])
    payloads.set_result(event, text, _MAX_BYTES)


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    reply.context = payloads.explain_escapes(reply.context if event.can_inject else reply.steering)
    return payloads.reply_document(payload["hook_event_name"], reply, payloads.decision_fields(reply, can_ask=True))
