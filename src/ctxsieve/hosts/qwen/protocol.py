"""Qwen Code's hook payloads and replies.

No result is replaced. The only way to do that turns the call into an error, and some model APIs are told so.
"""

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
    "run_shell_command": events.SHELL,
    "read_file": events.READ,
    "write_file": events.WRITE,
    "edit": events.EDIT,
    "web_fetch": events.EXTERNAL,
    **dict.fromkeys(["grep_search", "glob"], events.SEARCH),
}
_ROOM = 25_000
_STATUS = lazy(r"\nExit Code: (\d+)\nSignal: ")
_PART_OF_FILE = lazy(r"Showing lines (\d+)-[^\n]*\n\n---\n\n")


def decode(host: str, name: str, payload: Json) -> Event | None:
    name = payloads.first(payload, "hook_event_name")
    kind = EVENTS.get(name)
    if kind is None or (kind == events.PROMPT and not payload.get("prompt")):  # one follows every tool result
        return None
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.agent, source = payloads.first(payload, "agent_id"), payload.get("source")
    event.dedup_key = f"{payloads.first(payload, 'timestamp')}{payloads.first(payload, 'tool_use_id')}"
    event.tells_of_compactions = event.restores_at_start = True
    event.can_inject = name in ("SessionStart", "UserPromptSubmit", "PostToolUse")
    event.has_ctx_tools = not event.agent  # which tools a subagent has is not told
    if kind == events.START:
        event.is_new, event.restores = source in ("startup", "clear"), source in ("compact", "resume")
        event.inherits = source == "resume"
    elif kind == events.PROMPT:  # "prompt" may hold attached files, or text that the host wrote
        event.prompt, event.user_text = payloads.first(payload, "prompt"), payloads.first(payload, "submitted_prompt")
    elif kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        event.tool = _tool(payload)
    return event


def _tool(payload: Json) -> Tool:
    name, given = payloads.first(payload, "tool_name"), payload.get("tool_input") or {}
    kind = KINDS.get(name, events.EXTERNAL if name.startswith("mcp__") else events.OTHER)
    tool = payloads.new_tool(name, kind, given, payload.get("tool_use_id"))
    tool.is_web_fetch, tool.in_background = name == "web_fetch", bool(given.get("is_background"))
    tool.url = payloads.first(given, "url") * tool.is_web_fetch
    tool.failed, tool.is_interrupted = "error" in payload, bool(payload.get("is_interrupt"))
    response = payload.get("tool_response")
    text = response.get("llmContent") if isinstance(response, dict) else payload.get("error")
    if isinstance(text, list):
        text = "\n".join(payloads.first(part, "text") for part in text if isinstance(part, dict))
    if not isinstance(text, str) or (tool.failed and kind != events.SHELL):
        return tool
    if kind == events.SHELL:
        report, found, status = text.rpartition("\nError: ")
        if found and (code := _STATUS.search(status)):
            text, tool.exit_code = report.split("\nOutput: ", 1)[-1], int(code[1])
            tool.failed |= bool(tool.exit_code)
    elif kind == events.READ and (part := _PART_OF_FILE.match(text)):
        text, tool.first_line = text[part.end() :], int(part[1])
    payloads.set_result(tool, text, _ROOM)
    return tool


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    specific: Json = {}
    if reply.denial:
        specific = {"permissionDecision": "ask" if reply.may_ask else "deny", "permissionDecisionReason": reply.denial}
    elif reply.context and event.can_inject:
        specific = {"additionalContext": payloads.before_escaping(reply.context)}
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if specific:
        document["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return document
