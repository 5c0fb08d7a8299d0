"""The model APIs that hosts speak: reading a request, and answering it with one turn of a script."""

import json


def history(body):
    return body.get("messages") or body.get("contents") or body.get("input") or []


def tools(body):
    """The names of the tools that a request offers."""
    listed = [*(body.get("tools") or []), *(tool for item in history(body) for tool in item.get("tools") or [])]
    inner = [member for tool in listed for member in tool.get("functionDeclarations") or tool.get("tools") or [tool]]
    return [tool.get("function", tool).get("name") or tool.get("type") for tool in inner]


def results(body):
    """Each call's id, and its result as text."""
    for item in history(body):
        blocks = item.get("content") if isinstance(item.get("content"), list) else item.get("parts", [])
        for part in [item, *blocks]:
            if response := part.get("functionResponse"):
                yield response.get("id"), "\n".join(map(str, response["response"].values()))
            elif (
                call_id := part.get("tool_use_id") or part.get("tool_call_id") or ("output" in part and part["call_id"])
            ):
                value = part.get("output", part.get("content")) or ""
                yield call_id, value if isinstance(value, str) else "\n".join(block.get("text", "") for block in value)


def for_path(path):
    name = path.partition("?")[0].replace(":", "/").rpartition("/")[2]
    answers = {"messages": _messages, "responses": _responses, "completions": _chat}
    return _gemini if name.lower().endswith("generatecontent") else answers.get(name)


def usage_of(turn):
    """The input tokens that a turn reports and how many were cached; its output tokens and how many were reasoning."""
    return turn.get("tokens", 100), turn.get("cached", 0), 10, turn.get("reasoning", 0)


def _named(events):
    return "text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _unnamed(chunks, end=""):
    return "text/event-stream", "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + end


def _blocks(turn, call_id):
    """Each block of a reply, with the deltas that fill it. A turn may have "thinking", and more calls in "also"."""
    if "thinking" in turn:
        deltas = [
            {"type": "thinking_delta", "thinking": turn["thinking"]},
            {"type": "signature_delta", "signature": "c2ln"},
        ]
        yield {"type": "thinking", "thinking": ""}, deltas
    if "text" in turn:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": turn["text"]}]
    for call in [{**turn, "id": call_id}, *turn.get("also", [])] if "tool" in turn else []:
        block = {"type": "tool_use", "id": call["id"], "name": call["tool"], "input": {}}
        yield block, [{"type": "input_json_delta", "partial_json": json.dumps(call["input"])}]


def _messages(turn, call_id, _):
    tokens, cached, output, _ = usage_of(turn)
    usage = {"input_tokens": tokens - cached, "cache_read_input_tokens": cached, "output_tokens": output}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    events = [{"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage}}]
    for index, (block, deltas) in enumerate(_blocks(turn, call_id)):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": "tool_use" if "tool" in turn else "end_turn"}}
    return _named([*events, {**end, "usage": usage}, {"type": "message_stop"}])


def _responses(turn, call_id, _):
    """A turn whose "input" is a string makes a free-form call. It may have a "namespace"."""
    if "text" in turn:
        content = [{"type": "output_text", "text": turn["text"], "annotations": []}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{call_id}", "content": content}
    elif isinstance(turn["input"], str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": turn["tool"], "input": turn["input"]}
    else:
        item = {
            "type": "function_call",
            "call_id": call_id,
            "name": turn["tool"],
            "arguments": json.dumps(turn["input"]),
        }
    item |= {"namespace": turn["namespace"]} if "namespace" in turn else {}
    tokens, cached, output, reasoning = usage_of(turn)
    response = {"id": f"resp_{call_id}", "model": "mock"}
    usage = {
        "input_tokens": tokens,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": output,
        "output_tokens_details": {"reasoning_tokens": reasoning},
        "total_tokens": tokens + output,
    }
    return _named(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {
                "type": "response.completed",
                "response": {**response, "status": "completed", "output": [item], "usage": usage},
            },
        ]
    )


def _chat(turn, call_id, is_streamed):
    message = {"role": "assistant", "content": turn.get("text")}
    if "tool" in turn:
        function = {"name": turn["tool"], "arguments": json.dumps(turn["input"])}
        message["tool_calls"] = [{"index": 0, "id": call_id, "type": "function", "function": function}]
    tokens, cached, output, reasoning = usage_of(turn)
    finish = "tool_calls" if "tool" in turn else "stop"
    usage = {
        "prompt_tokens": tokens,
        "prompt_tokens_details": {"cached_tokens": cached},
        "completion_tokens": output,
        "completion_tokens_details": {"reasoning_tokens": reasoning},
        "total_tokens": tokens + output,
    }
    head = {
        "id": f"chat_{call_id}",
        "object": "chat.completion.chunk" if is_streamed else "chat.completion",
        "created": 1,
        "model": "mock",
    }
    if not is_streamed:
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return "application/json", json.dumps({**head, "choices": [choice], "usage": usage})
    chunks = [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]
    return _unnamed(chunks, "data: [DONE]\n\n")


def _gemini(turn, call_id, is_streamed):
    call = {"functionCall": {"id": call_id, "name": turn.get("tool"), "args": turn.get("input")}}
    tokens, cached, output, reasoning = usage_of(turn)
    part = call if "tool" in turn else {"text": turn["text"]}
    reply = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "cachedContentTokenCount": cached,
            "candidatesTokenCount": output - reasoning,
            "thoughtsTokenCount": reasoning,
            "totalTokenCount": tokens + output,
        },
    }
    return _unnamed([reply]) if is_streamed else ("application/json", json.dumps(reply))
