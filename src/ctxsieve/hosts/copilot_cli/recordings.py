"""Copilot CLI's events. Those of subagents are in the same file, marked with an `agentId`."""

from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation.recording import PROSE, SUMMARY, THINKING, Recording, Usage
from ctxsieve.hosts import json_lines
from ctxsieve.hosts.copilot_cli.config import config_folder
from ctxsieve.hosts.json_lines import Json, count, optional_count, optional_text, text, text_size, time_of

_STEPS = ("conversation-agent", "conversation-subagent", "conversation-user", "")
_HOUR = 3600


def find() -> list[Path]:
    return sorted(Path(config_folder(), "session-state").glob("*/events.jsonl"))


def recognises(head: bytes) -> bool:
    return json_lines.opening(head).startswith(b'{"type":"session.start"')


def read(path: Path) -> Iterator[Recording]:
    main = Recording("copilot-cli", path.absolute().parent.name)
    agents = {"": main}

    def add(event: Json) -> None:
        agent = optional_text(event, "agentId")
        if agent not in agents:
            agents[agent] = Recording(main.host, main.id, main.project, agent)
        _add_event(agents[agent], event)

    json_lines.read_lines(path, main, add)
    return map(json_lines.finished, agents.values())


def _add_event(recording: Recording, event: Json) -> None:
    data = event["data"]
    match text(event, "type"):
        case "session.start" if not recording.agent:
            recording.id = text(data, "sessionId")
            recording.project = optional_text(data.get("context", {}), "cwd")
        case "user.message":
            recording.add_prompt(text(data, "content"))
        case "session.usage_record":
            _add_usage(recording, event, data["usage"])
        case "assistant.message":
            _add_reply(recording, data)
        case "tool.execution_complete":
            shown = (data.get("result") or {}).get("content") or (data.get("error") or {}).get("message")
            recording.add_result(text(data, "toolCallId"), text_size(shown))
        case "session.compaction_complete":
            if data["success"]:
                recording.add_compaction(SUMMARY)
            if tokens := data.get("compactionTokensUsed"):
                request_id = optional_text(data, "compactionAttemptId") or text(event, "id")
                model = optional_text(tokens, "model")
                recording.add_aside(request_id, time_of(event["timestamp"]), model, _usage_of(tokens))


def _add_usage(recording: Recording, event: Json, tokens: Json) -> None:
    receipt = tokens.get("accounting")
    request_id = f"{receipt['sourceSessionId']} {receipt['sequence']} {receipt['usageId']}" if receipt else event["id"]
    request = (str(request_id), time_of(event["timestamp"]), text(tokens, "model"), _usage_of(tokens))
    purpose = optional_text(tokens, "interactionType")
    if purpose in _STEPS:
        recording.add_request(*request)
    elif purpose != "conversation-compaction":  # which is counted when it completes
        recording.add_aside(*request)


def _add_reply(recording: Recording, message: Json) -> None:
    """The usage has a record of its own, so `finished` gives this reply to the step before it."""
    request = recording.add_request("", 0, "", Usage())
    for kind, key in ((THINKING, "reasoningText"), (PROSE, "content")):
        if size := text_size(message.get(key)):
            recording.add_reply(request, kind, size)
    for call in message.get("toolRequests") or []:
        given = call.get("arguments", "")
        recording.add_call(request, text(call, "toolCallId"), text(call, "name"), given, json_lines.json_size(given))


def _usage_of(tokens: Json) -> Usage:
    read, written = optional_count(tokens, "cacheReadTokens"), optional_count(tokens, "cacheWriteTokens")
    usage = json_lines.usage_from_context(count(tokens, "inputTokens"), read, written, count(tokens, "outputTokens"))
    usage.hourly_write = written if tokens.get("cacheTtlSeconds") == _HOUR else 0
    return usage
