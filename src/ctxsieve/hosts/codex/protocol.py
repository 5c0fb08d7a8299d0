"""Codex CLI's hook payloads and replies."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, ToolCall
from ctxsieve.core import files
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import apply_patch, payloads
from ctxsieve.hosts.codex import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

NAME = "codex"
EVENTS = {**payloads.EVENTS, "SubagentStart": events.SUBAGENT, "Stop": events.TURN_END}
# What the host passes on uncut of a command's output, an MCP result and a hook's replacement.
_SHELL_CAP = 40_000
_MCP_CAP = 48_000
_REPLY_CAP = 9_000
_CUT = "Warning: truncated output"
_CUT_IN_TRANSCRIPT = "\n... command output truncated for persistence ...\n"
_ONLY_ENDS = "» Codex kept only the start and end of this output. For all of it, run the command with ctx_execute."
_PATCH_FAILED = lazy(r"Exit code: (?!0\b)|apply_patch verification failed")


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return min(size, _SHELL_CAP)


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    kind = EVENTS.get(payload.get("hook_event_name") or event_name)
    agent = payloads.first(payload, "agent_id")
    if kind is None or (kind == events.PROMPT and agent):  # a subagent's prompt is not the user's words
        return []
    event = payloads.new_event(host, kind, payload.get("session_id"), payload.get("cwd"))
    event.agent = agent
    event.reports_compactions = event.restores_at_start = True
    event.can_inject = kind in (events.START, events.PROMPT, events.SUBAGENT, events.AFTER_TOOL)
    if kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        return _tool_events(event, payload)
    payloads.set_start(event, payload.get("source"))
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    event.answer = payloads.first(payload, "last_assistant_message")
    if kind in (events.PROMPT, events.TURN_END) and payload.get("turn_id"):
        event.dedup_key = f"{payload['turn_id']} {event.prompt or event.answer}"
    elif kind == events.SUBAGENT:
        event.dedup_key = agent
    elif size := files.size_of(payloads.first(payload, "transcript_path")):
        event.dedup_key = f"{payload.get('source')} {size}"  # it has no id, but the transcript grows between any two
    return [event]


def _tool_events(event: Event, payload: Json) -> list[Event]:
    name = payloads.first(payload, "tool_name")
    tool_input = payload.get("tool_input") or {}
    call_id = event.dedup_key = payloads.first(payload, "tool_use_id")
    if payload.get("tool_target_is_remote"):  # its paths are not this machine's
        event.call = ToolCall(events.OTHER, name, call_id)
    elif name == apply_patch.NAME and isinstance(tool_input, dict):
        event.call.id = call_id
        event.result.failed = bool(_PATCH_FAILED.match(payloads.first(payload, "tool_response")))
        return apply_patch.split(event, payloads.first(tool_input, "command"))
    elif name == "Bash" or name.startswith("mcp__"):
        call = payloads.set_call(event, name, events.SHELL if name == "Bash" else events.EXTERNAL, tool_input, call_id)
        if event.kind == events.AFTER_TOOL and call.kind != events.OTHER:
            _read_result(event, payload.get("tool_response"), payloads.first(payload, "transcript_path"))
    else:
        payloads.set_call(event, name, events.OTHER, payloads.as_object(tool_input), call_id)
    return [event]


def _read_result(event: Event, response: object, transcript: str) -> None:
    is_direct, item = config.recorded_call(transcript, event.call.id)
    # In code mode the only way to replace a result throws inside the model's script, so it is left alone.
    event.limits.is_replaceable = is_direct
    event.result.is_for_script = not is_direct
    if event.call.kind == events.SHELL and isinstance(response, str):
        _read_shell(event, response, item)
    elif isinstance(response, dict) and isinstance(blocks := response.get("content"), list):
        texts = [payloads.first(block, "text") for block in blocks if payloads.as_object(block).get("type") == "text"]
        text = "\n".join(texts)
        payloads.set_result(event, text, _MCP_CAP, min(byte_size(text), _MCP_CAP))
        event.result.failed = bool(response.get("isError"))
        if event.result.failed or len(texts) < len(blocks) or response.get("structuredContent"):
            event.limits.is_replaceable = False  # a replacement is text alone, and stands for the whole result
    event.result.is_partial = _CUT_IN_TRANSCRIPT in (event.result.text or "")
    event.limits.max_reply_bytes = min(_REPLY_CAP, event.limits.baseline)


def _read_shell(event: Event, response: str, item: Json) -> None:
    event.cwd = config.folder_of(item) or event.cwd
    fuller = payloads.first(item, "aggregated_output") if response.startswith(_CUT) else ""
    payloads.set_result(event, fuller or response, byte_size(response) if fuller else _SHELL_CAP, byte_size(response))
    if isinstance(code := item.get("exit_code"), int):
        event.result.exit_code = code
        event.result.failed = code != 0
    else:  # A replacement would hide the status from the model, and memory must not take the command for a success.
        event.limits.is_replaceable = False
        event.result.is_interrupted = True


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    event_name = next(name for name, kind in EVENTS.items() if kind == event.kind)
    document = payloads.reply_document(event_name, reply, payloads.decision_fields(reply))
    if reply.result is not None:
        # Despite its name this lets the turn go on; and unlike "block", it can never abort a script.
        document["continue"] = False
        document["stopReason"] = f"{reply.result}\n{_ONLY_ENDS}" if event.result.is_partial else reply.result
    return document
