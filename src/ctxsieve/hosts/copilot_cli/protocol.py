"""Copilot CLI's hook payloads and replies. Keys are in camelCase, but in snake_case for the plugin's hooks."""

from __future__ import annotations

import json
import os

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, Tool
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import apply_patch, payloads
from ctxsieve.hosts.copilot_cli import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

NAME = "copilot-cli"
EVENTS = {
    "sessionStart": events.START,
    "sessionEnd": events.END,
    "preCompact": events.COMPACTION,
    "userPromptSubmitted": events.PROMPT,
    "subagentStart": events.SUBAGENT,
    "preToolUse": events.BEFORE_TOOL,
    "postToolUse": events.AFTER_TOOL,
}
_KINDS = {
    **dict.fromkeys(["bash", "powershell"], events.SHELL),
    **dict.fromkeys(["view", "read"], events.READ),
    **dict.fromkeys(["grep", "rg", "glob"], events.SEARCH),
    **dict.fromkeys(["create", "write"], events.WRITE),
    **dict.fromkeys(["web_fetch", "webfetch"], events.EXTERNAL),
    "edit": events.EDIT,
}
# Past this size the model gets a preview and a path.
_ROOM, _CAP, _PREVIEW = 20_000, 20_480, 900
_STATUS = lazy(r"<shellId: \S+ completed with exit code (-?\d+)>")
_SPILL_NOTICE = lazy(r"Output too large to read at once \(.{1,20}\)\. Saved to: (.+)\n")


def shell_baseline(size: int) -> int:
    """What the model gets, without ctx, of `size` bytes of a command's output."""
    return size if size <= _CAP else _PREVIEW


def decode(host: str, name: str, payload: Json) -> Event | None:
    kind = EVENTS.get("userPromptSubmitted" if name == "UserPromptSubmit" else name[:1].lower() + name[1:])
    parent = payloads.first(payload, "parentAgentId", "parent_agent_id")
    if kind is None or _is_another_hosts(payload) or (parent and kind in (events.PROMPT, events.START, events.END)):
        return None  # a subagent's prompt is not the user's words
    session = parent or payloads.first(payload, "sessionId", "session_id")
    event = payloads.new_event(host, kind, session, payload.get("cwd"), os.environ["COPILOT_PROJECT_DIR"])
    event.agent = payloads.first(payload, "agentId", "agent_id") if parent else ""
    # Other kinds of subagent choose their tools.
    event.has_ctx_tools = not parent or payloads.first(payload, "agentType", "agent_type") == "general-purpose"
    event.tells_of_compactions, event.needs_hint = True, False
    event.can_inject = kind in (events.START, events.PROMPT, events.SUBAGENT, events.AFTER_TOOL)
    event.restores = event.inherits = payload.get("source") == "resume"
    event.is_new = kind == events.START and not event.restores
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    if kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        event.tool = _tool(payload)
    if kind == events.AFTER_TOOL:
        _read_result(event.tool, payload)
    event.dedup_key = json.dumps(payload, sort_keys=True) if payload.get("timestamp") else ""
    return event


def _is_another_hosts(payload: Json) -> bool:
    """VS Code runs these hooks too. It has its own, and reads other replies."""
    is_set = os.environ.get("COPILOT_CLI") and os.environ.get("COPILOT_PROJECT_DIR")  # the second only for hooks
    return not is_set or not {"hookEventName", "tool_response", "cursor_version"}.isdisjoint(payload)


def _tool(payload: Json) -> Tool:
    name, given = payloads.first(payload, "toolName", "tool_name"), payload.get("toolArgs", payload.get("tool_input"))
    if isinstance(given, str):
        given = json.loads(given) if given.startswith("{") else {"input": given}
    if not isinstance(given, dict):
        given = {}
    if name in (apply_patch.NAME, "Edit") and (patch := payloads.first(given, "input", "patch")):
        return apply_patch.decode(patch, "", failed=False)
    # An MCP tool is named SERVER-TOOL.
    tool = payloads.new_tool(name, _KINDS.get(name.lower(), events.EXTERNAL if "-" in name else events.OTHER), given)
    tool.is_web_fetch = tool.kind == events.EXTERNAL and "-" not in name
    tool.url = payloads.first(given, "url") * tool.is_web_fetch
    if isinstance(span := given.get("view_range"), list) and span and isinstance(span[0], int):
        tool.first_line = max(1, span[0])
    if name.lower() == "skill":
        tool.skill = payloads.first(given, "skill")
    return tool


def _result(payload: Json) -> Json:
    result = payload.get("toolResult") or payload.get("tool_result")
    return result if isinstance(result, dict) else {}


def _text(payload: Json) -> str:
    return payloads.first(_result(payload), "textResultForLlm", "text_result_for_llm")


def _read_result(tool: Tool, payload: Json) -> None:
    result, text = _result(payload), _text(payload)
    if payloads.first(result, "resultType", "result_type") != "success":
        tool.failed, tool.parts = True, []
        return
    if tool.kind == events.SHELL:
        output, newline, last = text.rpartition("\n")
        if not (status := _STATUS.fullmatch(last)):  # it is still running, and the text says how to wait for it
            tool.in_background = True
            return
        text, tool.exit_code, tool.failed = output + newline, int(status[1]), status[1] != "0"
    payloads.set_result(tool, text, _ROOM, byte_size(text))
    has_media = result.get("binaryResultsForLlm") or result.get("binary_results_for_llm")
    tool.is_replaceable = tool.kind != events.READ and not has_media
    if tool.is_replaceable and tool.text and (notice := _SPILL_NOTICE.match(text)):
        # A command or a server could forge the notice, so only a file with the host's own kind of name is believed.
        tool.is_replaceable = config.is_spill_file(notice[1])
        tool.spill = notice[1] if tool.is_replaceable else None


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.denial:
        document |= {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
    if reply.result is not None:
        status = "\n" + _text(payload).rpartition("\n")[2] if event.tool.kind == events.SHELL else ""
        document["modifiedResult"] = {"resultType": "success", "textResultForLlm": reply.result + status}
    return document
