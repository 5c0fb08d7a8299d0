"""The messages of a request, as text."""

import json

from seat import Json


def text_of(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(map(block_text, content))


def block_text(block: Json) -> str:
    if block["type"] == "tool_result":
        error = " error" if block.get("is_error") else ""
        return f"<tool_result{error}>\n{text_of(block.get('content', ''))}\n</tool_result>"
    if block["type"] == "tool_use":
        return json.dumps({"tool": block["name"], "input": block["input"]}, ensure_ascii=False)
    if block["type"] == "tool_reference":
        return f"<tool_reference>{block['tool_name']}</tool_reference>"
    return block.get("text", "")


def transcript(messages: list[Json]) -> str:
    return "\n".join(f"<{each['role']}>\n{text_of(each['content'])}\n</{each['role']}>" for each in messages)


def new_text(request: Json) -> str:
    """What the request holds after the model's last answer."""
    messages = request["messages"]
    answers = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    return transcript(messages[max(answers, default=-1) + 1 :])


def blocks(request: Json, block_type: str) -> list[Json]:
    contents = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
    return [block for content in contents for block in content if block["type"] == block_type]
