"""Making a plain function an MCP tool with a small schema, loose input and errors that a model can read."""

import functools
import inspect
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BeforeValidator, Field, ValidationError

from ctxsieve.core import error_log
from ctxsieve.core.errors import CtxError
from ctxsieve.project import needs_handshake

# These tools refuse an unknown argument, since ignoring a misspelt one could make them delete more.
_STRICT_TOOLS = ("ctx_purge",)
_ADDED_BY_HOSTS = {"wait_for_previous"}  # Gemini CLI adds it to every tool


def _as_text(value: object) -> object:
    if value is None:
        return ""
    return str(value) if isinstance(value, (int, float)) else value


def _as_list(value: object) -> object:
    return [_as_text(item) for item in value] if isinstance(value, list) else [_as_text(value)]


def as_objects(key: str) -> Callable[[object], object]:
    """For a list of objects: a bare string stands for an object with only `key`."""
    return lambda value: [
        {key: item} if isinstance(item, str) else item for item in (value if isinstance(value, list) else [value])
    ]


# Models send 3 for "3", and one string for a list. These types accept both without a union in the schema.
Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[str], BeforeValidator(_as_list)]
Concurrency = Annotated[int, Field(ge=1, le=8)]


def meta_of(context: Context) -> dict[str, object]:
    return dict(context.request_context.meta or {})


@asynccontextmanager
async def lifespan(server: MCPServer) -> AsyncIterator[None]:
    try:
        yield
    except anyio.get_cancelled_exc_class():
        os._exit(0)  # Ctrl-C, or nobody reads the replies. The SDK would wait for one more line of input.


class Server(MCPServer):
    async def run_stdio_async(self) -> None:
        if not needs_handshake():
            return await super().run_stdio_async()
        async with stdio_server() as streams, lifespan(self):
            return await serve_loop(self._lowlevel_server, *streams, lifespan_state=None)

    async def call_tool(self, name: str, arguments: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        # Models send null for an argument that they mean to leave out.
        arguments = {key: value for key, value in arguments.items() if value is not None}
        tool = next((tool for tool in await self.list_tools() if tool.name == name), None)
        known = tool.input_schema["properties"] if tool else arguments
        unknown = ", ".join(sorted(arguments.keys() - known.keys() - _ADDED_BY_HOSTS))
        if unknown and name in _STRICT_TOOLS:
            return _failure(f"{name} has no argument {unknown}; nothing was done")
        try:
            result = await super().call_tool(name, arguments, *args, **kwargs)
            if unknown and isinstance(result, CallToolResult) and isinstance(reply := result.content[0], TextContent):
                reply.text += f"\n[ctx] Ignored: {unknown}. {name} takes {', '.join(known) or 'no argument'}."
            return result
        except ToolError as error:
            if not isinstance(error.__cause__, ValidationError):
                raise
            causes = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.__cause__.errors())
            return _failure("; ".join(causes))


def _failure(cause: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=cause)], is_error=True)


def as_tool(function: Callable[..., Any], read_only: bool, always_loaded: bool) -> Tool:
    @functools.wraps(function)
    async def guarded(**arguments: Any) -> str | CallToolResult:
        try:
            if inspect.iscoroutinefunction(function):
                return str(await function(**arguments))
            return str(await anyio.to_thread.run_sync(functools.partial(function, **arguments), abandon_on_cancel=True))
        except (CtxError, OSError) as error:
            cause = str(error)
        except Exception as error:
            error_log.record(function.__name__, error)
            cause = f"a bug in ctx; see {error_log.log_file()}"
        return _failure(cause)

    description = " ".join((inspect.getdoc(function) or "").split())
    annotations = ToolAnnotations(read_only_hint=True) if read_only else None
    meta = {"anthropic/alwaysLoad": True} if always_loaded else None  # Claude Code defers every other tool
    tool = Tool.from_function(
        guarded, description=description, annotations=annotations, meta=meta, structured_output=False
    )
    tool.parameters = _simplified(tool.parameters, tool.parameters.get("$defs", {}))
    return tool


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """`schema` without what some hosts choke on (references and unions) or what only costs bytes."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    schema = {**schema, **schema.get("anyOf", [{}])[0]}
    plain = {k: v for k, v in schema.items() if k not in ("$defs", "anyOf", "title") and (k != "default" or v)}
    if "items" in plain:
        plain["items"] = _simplified(plain["items"], definitions)
    if "properties" in plain:
        plain["properties"] = {name: _simplified(part, definitions) for name, part in plain["properties"].items()}
    return plain
