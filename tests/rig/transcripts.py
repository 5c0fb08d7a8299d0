"""Small invented transcripts in each host's format.

Each conversation has the prompt "Fix it.", a request that runs `ls`, a summary, and a request that answers "Done.".
Both requests have 1,000 input tokens, 600 of them cached, and 50 output tokens, 20 of them reasoning.
"""

import json
import sqlite3
from contextlib import closing

TIME = "2026-03-01T12:00:00.000Z"
MILLISECONDS = 1_772_366_400_000
COMMAND = {"command": "ls"}
RESULT = "가.py\n"


def codex_line(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_tokens(requests=1):
    counts = {"input_tokens": 1000, "cached_input_tokens": 600, "output_tokens": 50, "reasoning_output_tokens": 20}
    return {key: value * requests for key, value in counts.items()}


def codex_count(requests):
    info = {"total_token_usage": codex_tokens(requests), "last_token_usage": codex_tokens()}
    return codex_line("event_msg", type="token_count", info=info)


def codex_answer():
    return codex_line("response_item", type="message", role="assistant", content=[{"text": "Done."}])


def codex(name):
    def usage(response_id):
        return codex_line("token_usage_record", turn_id=f"turn-{name}", response_id=response_id, usage=codex_tokens())

    return [
        codex_line("session_meta", id=name, cwd="/shop"),
        codex_line("response_item", type="message", role="user", content=[{"text": "<environment_context>"}]),
        codex_line("turn_context", model="model-1"),
        codex_line("event_msg", type="user_message", message="Fix it."),
        codex_line("event_msg", type="token_count", info=None),
        codex_line("response_item", type="function_call", name="shell", call_id="c1", arguments=json.dumps(COMMAND)),
        usage("resp_1"),
        codex_line("response_item", type="function_call_output", call_id="c1", output=RESULT),
        codex_count(1),
        codex_count(1),
        codex_line("compacted", message="A summary."),
        codex_answer(),
        usage("resp_2"),
        codex_count(2),
    ]


def older_codex(name):
    return [record for record in codex(name) if record["type"] != "token_usage_record"]


def gemini(name):
    tokens = {"input": 1000, "output": 30, "cached": 600, "thoughts": 20, "tool": 0, "total": 1050}
    reply = {"id": f"{name}-1", "timestamp": TIME, "type": "gemini", "content": "", "model": "model-1"}
    call = {"id": "c1", "name": "shell", "args": COMMAND}
    result = [{"functionResponse": {"id": "c1", "name": "shell", "response": {"output": RESULT}}}]
    prompt = {"id": "prompt", "timestamp": TIME, "type": "user", "content": [{"text": "Fix it."}]}
    complete = reply | {"tokens": tokens, "toolCalls": [call | {"result": result}]}
    return [
        {"sessionId": name, "projectHash": "0a1b", "startTime": TIME, "kind": "main"},
        prompt | {"id": "context", "content": [{"text": "<session_context>"}]},
        prompt,
        reply | {"tokens": None},
        reply | {"tokens": tokens, "toolCalls": [call]},
        complete,
        prompt | {"id": "result", "content": result},
        {"$set": {"messages": [prompt, complete], "lastUpdated": TIME}},
        prompt | {"id": "summary", "content": [{"text": "<state_snapshot>A summary.</state_snapshot>"}]},
        prompt | {"id": "kept"},
        {"id": "kept too", "timestamp": TIME, "type": "gemini", "content": [{"functionCall": call}]},
        {"$patch": {"removeIds": ["prompt", f"{name}-1"]}},
        reply | {"id": f"{name}-2", "content": "Done.", "tokens": tokens},
        {"$rewindTo": f"{name}-2"},
    ]


def qwen_line(name, uuid, kind, *parts, **fields):
    head = {"uuid": f"{name}-{uuid}", "parentUuid": None, "sessionId": name, "timestamp": TIME, "cwd": "/shop"}
    return head | {"type": kind} | ({"message": {"parts": parts}} if parts else {}) | fields


def qwen_event(name, uuid, context=1000, **fields):
    event = {"event.name": "qwen-code.api_response", "model": "model-1", "input_token_count": context, **fields}
    event |= {"output_token_count": 50, "cached_content_token_count": 600, "total_token_count": context + 50}
    return qwen_line(name, uuid, "system", subtype="ui_telemetry", systemPayload={"uiEvent": event})


def qwen_tokens(context=1000, candidates=50):
    counts = {"promptTokenCount": context, "cachedContentTokenCount": 600, "totalTokenCount": context + 50}
    return counts | {"candidatesTokenCount": candidates, "thoughtsTokenCount": 20}


def qwen(name):
    call = {"functionCall": {"id": "c1", "name": "shell", "args": COMMAND}}
    return [
        qwen_line(name, 1, "user", {"text": "Fix it."}),
        qwen_event(name, 2),
        qwen_line(name, 3, "assistant", call, model="model-1", usageMetadata=qwen_tokens()),
        qwen_line(name, 4, "tool_result", {"functionResponse": {"id": "c1", "response": {"output": RESULT}}}),
        qwen_line(name, 5, "system", subtype="chat_compression"),
        qwen_event(name, 6),
        # Through Gemini's API, the candidates leave the reasoning out.
        qwen_line(name, 7, "assistant", {"text": "Done."}, model="model-1", usageMetadata=qwen_tokens(candidates=30)),
    ]


def kimi(name):
    def event(kind, **fields):
        return {"type": "context.append_loop_event", "event": {"type": kind, **fields}, "time": MILLISECONDS}

    tokens = {"inputOther": 400, "output": 50, "inputCacheRead": 600, "inputCacheCreation": 0}
    usage = {"type": "usage.record", "model": "alias", "usage": tokens, "usageScope": "turn", "time": MILLISECONDS}
    return [
        {"type": "metadata", "protocol_version": "1.5", "created_at": MILLISECONDS},
        {"type": "profile.bind", "environmentDisclosure": {"cwd": "/shop"}},
        {"type": "turn.prompt", "input": [{"type": "text", "text": "Fix it."}]},
        event("step.begin", uuid=f"{name}-1"),
        {"type": "llm.request", "model": "model-1", "modelAlias": "alias"},
        usage,
        event("tool.call", toolCallId="c1", name="shell", args=COMMAND),
        event("tool.result", toolCallId="c1", result={"output": RESULT}),
        event("step.end", uuid=f"{name}-1", usage=tokens),
        {"type": "context.apply_compaction", "summary": "A summary."},
        event("step.begin", uuid=f"{name}-failed"),
        event("step.begin", uuid=f"{name}-2"),
        usage,
        event("content.part", part={"type": "text", "text": "Done."}),
    ]


def copilot(name):
    def event(kind, **data):
        return {"type": kind, "data": data, "id": "event", "timestamp": TIME}

    def usage(sequence):
        tokens = {"inputTokens": 1000, "outputTokens": 50, "cacheReadTokens": 600, "reasoningTokens": 20}
        receipt = {"sourceSessionId": name, "sequence": sequence, "usageId": "chat"}
        return event("session.usage_record", usage=tokens | {"model": "model-1", "accounting": receipt})

    return [
        event("session.start", sessionId=name, context={"cwd": "/shop"}),
        event("user.message", content="Fix it."),
        usage(1),
        event("assistant.message", toolRequests=[{"toolCallId": "c1", "name": "shell", "arguments": COMMAND}]),
        event("tool.execution_complete", toolCallId="c1", result={"content": RESULT}),
        event("session.compaction_complete", success=True),
        usage(2),
        event("assistant.message", content="Done."),
    ]


PI_TOKENS = {"input": 400, "output": 50, "cacheRead": 600, "cacheWrite": 0, "reasoning": 20}


def pi_entry(entry_id, kind, **fields):
    return {"type": kind, "id": entry_id, "parentId": None, "timestamp": TIME, **fields}


def pi_reply(entry_id, *content, usage=PI_TOKENS):
    message = {"role": "assistant", "content": content, "model": "model-1", "usage": usage}
    return pi_entry(entry_id, "message", message=message)


def pi(name):
    result = {"role": "toolResult", "toolCallId": "c1", "content": [{"type": "text", "text": RESULT}]}
    return [
        {"type": "session", "version": 3, "id": name, "timestamp": TIME, "cwd": "/shop"},
        pi_entry("prompt", "message", message={"role": "user", "content": "Fix it."}),
        pi_reply(f"{name}-1", {"type": "toolCall", "id": "c1", "name": "shell", "arguments": COMMAND}),
        pi_entry("result", "message", message=result),
        pi_entry("summary", "compaction", summary="A summary."),
        pi_reply("aborted", usage=dict.fromkeys(PI_TOKENS, 0)),
        pi_reply(f"{name}-2", {"type": "text", "text": "Done."}),
    ]


class OpenCodeDatabase:
    """It has both versions' tables, as after an upgrade."""

    TOKENS = {"input": 400, "output": 30, "reasoning": 20, "cache": {"read": 600, "write": 0}}  # noqa: RUF012
    _SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory, time_created);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);
    CREATE TABLE session_v2 (id, parent_id, directory, time_created, fork_session_id,
        tokens_input, tokens_cache_read, tokens_cache_write, tokens_output, tokens_reasoning);
    CREATE TABLE session_message (id, session_id, type, seq, data);
    """

    def __init__(self, path):
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(self._SCHEMA)

    def insert(self, table, *values):
        row = [json.dumps(value) if isinstance(value, dict) else value for value in values]
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def add_v1(self, name, created=MILLISECONDS, parent=None):
        """A session that was `created` later than its messages is a fork."""
        self.insert("session", name, parent, "/shop", created)
        call = {"type": "tool", "tool": "shell", "callID": "c1", "state": {"input": COMMAND, "output": RESULT}}
        start, finish = {"type": "step-start"}, {"type": "step-finish", "tokens": self.TOKENS}
        older_finish = finish | {"tokens": self.TOKENS | {"output": 50, "total": 1050}}
        messages = [
            ({"role": "user"}, [{"type": "text", "text": "Fix it."}]),
            ({}, [start, call, finish]),
            ({"summary": True}, [start, {"type": "text", "text": "A summary."}, finish]),
            ({}, [start, {"type": "text", "text": "Done."}, older_finish]),
        ]
        for number, (fields, parts) in enumerate(messages):
            time = MILLISECONDS + number
            message = {"role": "assistant", "modelID": "model-1", "time": {"created": time}, **fields}
            self.insert("message", f"{name}-{number}", name, time, message)
            for place, part in enumerate(parts):
                self.insert("part", f"{name}-{number}-{place}", f"{name}-{number}", part)

    def add_v2(self, name, created=MILLISECONDS, parent=None, fork_of=None, totals=(1200, 1800, 0, 90, 60)):
        self.insert("session_v2", name, parent, "/shop", created, fork_of, *totals)
        state = {"input": COMMAND, "content": [{"type": "text", "text": RESULT}]}
        paid = {"model": {"id": "model-1"}, "tokens": self.TOKENS}
        messages = [
            ("user", {"text": "Fix it."}),
            ("assistant", paid | {"content": [{"type": "tool", "id": "c1", "name": "shell", "state": state}]}),
            ("compaction", paid | {"status": "completed"}),
            ("assistant", paid | {"content": [{"type": "text", "text": "Done."}]}),
        ]
        for number, (kind, message) in enumerate(messages):
            message["time"] = {"created": MILLISECONDS + number}
            self.insert("session_message", f"{name}-{number}", name, kind, number, message)
