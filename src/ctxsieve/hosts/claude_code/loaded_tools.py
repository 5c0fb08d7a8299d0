"""What each tool and MCP server added to every request, as newer versions record it in the transcript."""

import json

import msgspec
from msgspec import Raw, Struct


class _Shape(Struct):
    tools: list[dict[str, object]] = []


class _Attachment(Struct, rename="camel"):
    type: str = ""
    added_names: list[str] = []
    added_blocks: list[Raw] = []


def in_shape(shape: bytes) -> dict[str, int]:
    """The tools whose whole definitions are sent."""
    tools = msgspec.json.decode(shape, type=_Shape).tools
    return {str(tool.get("name")): len(json.dumps(tool)) for tool in tools if not tool.get("defer_loading")}


def in_attachment(data: bytes) -> dict[str, int]:
    """The names of deferred tools, and the servers' instructions, each under the name `mcp__SERVER`."""
    attachment = msgspec.json.decode(data, type=_Attachment)
    if attachment.type == "deferred_tools_delta":
        return {name: len(name) + 1 for name in attachment.added_names}
    if attachment.type == "mcp_instructions_delta":
        blocks = zip(attachment.added_names, attachment.added_blocks, strict=False)
        return {f"mcp__{name}": len(block) for name, block in blocks}
    return {}
