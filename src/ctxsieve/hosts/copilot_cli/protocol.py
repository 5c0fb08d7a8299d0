"""Copilot CLI's hook payloads and replies. Keys are in camelCase, but in snake_case for the plugin's hooks."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import apply_patch, payloads
from ctxsieve.hosts.copilot_cli import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

NAME = "copilot-cli"
EVENTS = {
    "sessionStart": events.START,
    "sessionEnd": events.END,
    "preCompact": events.COMPACTION,
    "userPromptSubmitted": events.PROMPT,
    "subagentStart": events.SUBAGENT,
    "preToolUse": events.BEFORE_TOOL,
    "postToolUse": events.AFTER_TOOL,
    "agentStop": events.TURN_END,
}
# The plugin's names for events, where they differ by more than a capital letter.
PLUGIN_NAMES = {"UserPromptSubmit": "userPromptSubmitted", "Stop": "agentStop"}
_MAIN_AGENT_ONLY = (events.PROMPT, events.START, events.END, events.TURN_END)
_KINDS = {
    **dict.fromkeys(["bash", "powershell"], events.SHELL),
    **dict.fromkeys(["view", "read"], events.READ),
    **dict.fromkeys(["grep", "rg", "glob"], events.SEARCH),
    **dict.fromkeys(["create", "write"], events.WRITE),
    **dict.fromkeys(["web_fetch", "webfetch"], payloads.WEB_FETCH),
    "edit": events.EDIT,
}
_MAX_BYTES = 20_000
# Past the cap, the model gets a preview and a path.
_CAP = 20_480
_PREVIEW = 900
_STATUS = lazy(r"<shellId: \S+ completed with exit code (-?\d+)>")
_SAVED_NOTICE = lazy(r"Output too large to read at once \(.{1,20}\)\. Saved to: (.+)\n")


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return size if size <= _CAP else _PREVIEW


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    name = PLUGIN_NAMES.get(event_name) or event_name[:1].lower() + event_name[1:]
    kind = EVENTS.get(name)
    parent = payloads.first(payload, "parentAgentId", "parent_agent_id")
    if kind is None or _is_another_hosts(payload) or (parent and kind in _MAIN_AGENT_ONLY):
        return []  # a subagent's prompt is not the user's words
    session = parent or payloads.first(payload, "sessionId", "session_id")
    event = payloads.new_event(host, kind, session, payload.get("cwd"), os.environ["COPILOT_PROJECT_DIR"])
    if parent:
        event.agent = payloads.first(payload, "agentId", "agent_id")
        # Other kinds of subagent choose their tools.
        event.has_ctx_tools = payloads.first(payload, "agentType", "agent_type") == "general-purpose"
    event.reports_compactions = True
    event.needs_hint = False
    event.can_inject = kind in (events.START, events.PROMPT, events.SUBAGENT, events.AFTER_TOOL)
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    event.dedup_key = json.dumps(payload, sort_keys=True) if payload.get("timestamp") else ""
    if kind == events.START:
        payloads.set_new_or_resumed(event, payload.get("source"))
    elif kind == events.TURN_END:
        event.answer = config.last_answer(payloads.first(payload, "transcriptPath", "transcript_path"))
    return _tool_events(event, payload) if kind in (events.BEFORE_TOOL, events.AFTER_TOOL) else [event]


def _is_another_hosts(payload: Json) -> bool:
    """VS Code runs these hooks too. It has its own, and reads other replies."""
    is_set = os.environ.get("COPILOT_CLI") and os.environ.get("COPILOT_PROJECT_DIR")  # the second only for hooks
    return not is_set or not {"hookEventName", "tool_response", "cursor_version"}.isdisjoint(payload)


def _tool_events(event: Event, payload: Json) -> list[Event]:
    name = payloads.first(payload, "toolName", "tool_name")
    tool_input = payload.get("toolArgs", payload.get("tool_input"))
    if isinstance(tool_input, str):
        tool_input = json.loads(tool_input) if tool_input.startswith("{") else {"input": tool_input}
    tool_input = payloads.as_object(tool_input)
    # An MCP tool is named SERVER-TOOL.
    payloads.set_call(
        event, name, _KINDS.get(name.lower(), events.EXTERNAL if "-" in name else events.OTHER), tool_input
    )
    if isinstance(span := tool_input.get("view_range"), list) and span and isinstance(span[0], int):
        event.result.first_line = max(1, span[0])
    if name.lower() == "skill":
        event.planning.skill = payloads.first(tool_input, "skill")
    if event.kind == events.AFTER_TOOL:
        _read_result(event, _response(payload))
    if name in (apply_patch.NAME, "Edit") and (patch := payloads.first(tool_input, "input", "patch")):
        return apply_patch.split(event, patch)
    return [event]


def _response(payload: Json) -> Json:
    return payloads.as_object(payload.get("toolResult") or payload.get("tool_result"))


def _text(response: Json) -> str:
    return payloads.first(response, "textResultForLlm", "text_result_for_llm")


def _read_result(event: Event, response: Json) -> None:
    if payloads.first(response, "resultType", "result_type") != "success":
        event.result.failed = True
        return
    text = _text(response)
    if event.call.kind == events.SHELL:
        output, newline, last = text.rpartition("\n")
        if not (status := _STATUS.fullmatch(last)):  # it is still running, and the text says how to wait for it
            event.call.in_background = True
            return
        text = output + newline
        event.result.exit_code = int(status[1])
        event.result.failed = status[1] != "0"
    payloads.set_result(event, text, _MAX_BYTES)
    if event.call.kind == events.READ or response.get("binaryResultsForLlm") or response.get("binary_results_for_llm"):
        return
    if event.result.text and (notice := _SAVED_NOTICE.match(text)):
        # A command or a server could forge the notice, so only a file with the host's own kind of name is believed.
        if not config.is_overflow_file(notice[1]):
            return
        event.result.overflow_file = notice[1]
    event.limits.is_replaceable = True


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document = payloads.decision_fields(reply)
    if reply.result is not None:
        status = "\n" + _text(_response(payload)).rpartition("\n")[2] if event.call.kind == events.SHELL else ""
        document["modifiedResult"] = {"resultType": "success", "textResultForLlm": reply.result + status}
    return document
