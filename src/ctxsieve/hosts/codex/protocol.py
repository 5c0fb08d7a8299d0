"""Codex CLI's hook payloads and replies."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, Tool
from ctxsieve.core import files
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import apply_patch, payloads
from ctxsieve.hosts.codex import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

NAME = "codex"
EVENTS = {**payloads.EVENTS, "SubagentStart": events.SUBAGENT}
# What the host passes on uncut of a command's output, an MCP result and a hook's replacement.
_SHELL_CAP, _MCP_CAP, _REPLY_ROOM = 40_000, 48_000, 9_000
_CUT = "Warning: truncated output"
_CUT_IN_TRANSCRIPT = "\n... command output truncated for persistence ...\n"
_ONLY_ENDS = "» Codex kept only the start and end of this output. For all of it, run the command with ctx_execute."
_PATCH_FAILED = lazy(r"Exit code: (?!0\b)|apply_patch verification failed")


def shell_baseline(size: int) -> int:
    """What the model gets, without ctx, of `size` bytes of a command's output."""
    return min(size, _SHELL_CAP)


def decode(host: str, name: str, payload: Json) -> Event | None:
    kind, agent = EVENTS.get(payload.get("hook_event_name") or name), payloads.first(payload, "agent_id")
    if kind is None or (kind == events.PROMPT and agent):  # a subagent's prompt is not the user's words
        return None
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.agent, source = agent, payload.get("source")
    event.tells_of_compactions = event.restores_at_start = True
    event.can_inject = kind in (events.START, events.PROMPT, events.SUBAGENT, events.AFTER_TOOL)
    event.is_new, event.inherits = source in ("startup", "clear", "fork"), source in ("fork", "resume")
    event.restores = source in ("compact", "resume")
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    transcript = payloads.first(payload, "transcript_path")
    if kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        event.tool = _tool(payload)
        event.dedup_key = event.tool.call_id
    elif kind == events.PROMPT and payload.get("turn_id"):
        event.dedup_key = f"{payload['turn_id']} {event.prompt}"
    elif kind == events.SUBAGENT:
        event.dedup_key = agent
    elif size := files.size_of(transcript):  # these events have no id, but the transcript grows between any two
        event.dedup_key = f"{source} {size}"
    if kind == events.AFTER_TOOL and event.tool.kind in (events.SHELL, events.EXTERNAL):
        _read_result(event, payload.get("tool_response"), transcript)
    return event


def _tool(payload: Json) -> Tool:
    name, given = payloads.first(payload, "tool_name"), payload.get("tool_input") or {}
    call_id = payloads.first(payload, "tool_use_id")
    if payload.get("tool_target_is_remote"):  # its paths are not this machine's
        return Tool(events.OTHER, call_id, name)
    if name == apply_patch.NAME and isinstance(given, dict):
        failed = bool(_PATCH_FAILED.match(payloads.first(payload, "tool_response")))
        return apply_patch.decode(payloads.first(given, "command"), call_id, failed)
    kind = events.SHELL if name == "Bash" else events.EXTERNAL if name.startswith("mcp__") else events.OTHER
    return payloads.new_tool(name, kind, {} if kind == events.OTHER and not isinstance(given, dict) else given, call_id)


def _read_result(event: Event, response: object, transcript: str) -> None:
    tool = event.tool
    is_direct, item = config.recorded_call(transcript, tool.call_id)
    # In code mode the only way to replace a result throws inside the model's script, so it is left alone.
    tool.is_replaceable, tool.is_for_script = is_direct, not is_direct
    if tool.kind == events.SHELL and isinstance(response, str):
        event.cwd = config.folder_of(item) or event.cwd
        _read_shell(tool, response, item)
    elif isinstance(response, dict) and isinstance(blocks := response.get("content"), list):
        texts = [
            payloads.first(each, "text") for each in blocks if isinstance(each, dict) and each.get("type") == "text"
        ]
        text, tool.failed = "\n".join(texts), bool(response.get("isError"))
        payloads.set_result(tool, text, _MCP_CAP, min(byte_size(text), _MCP_CAP))
        # A replacement is text alone, and stands for the whole result.
        tool.is_replaceable &= len(texts) == len(blocks) and not (tool.failed or response.get("structuredContent"))
    tool.max_reply_bytes = min(_REPLY_ROOM, tool.baseline)


def _read_shell(tool: Tool, response: str, item: Json) -> None:
    fuller = payloads.first(item, "aggregated_output") if response.startswith(_CUT) else ""
    payloads.set_result(tool, fuller or response, byte_size(response) if fuller else _SHELL_CAP, byte_size(response))
    if isinstance(code := item.get("exit_code"), int):
        tool.exit_code, tool.failed = code, code != 0
    else:  # A replacement would hide the status from the model, and memory must not take the command for a success.
        tool.is_replaceable, tool.is_interrupted = False, True


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    document: Json = {"systemMessage": reply.notice} if reply.notice else {}
    specific: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.denial:  # a hook cannot ask here
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
    if reply.result is not None:
        # Despite its name this lets the turn go on; and unlike "block", it can never abort a script.
        document |= {"continue": False, "stopReason": reply.result}
        if _CUT_IN_TRANSCRIPT in (event.tool.text or ""):
            document["stopReason"] = f"{reply.result.replace('All is intact', 'That much is', 1)}\n{_ONLY_ENDS}"
    if specific:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        document["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return document
