"""Making a plain function an MCP tool with a small schema, loose input and errors that a model can read."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import ToolAnnotations
from pydantic import BeforeValidator

from ctxsieve.core import faults
from ctxsieve.core.errors import CtxError


def _as_text(value: object) -> object:
    return "" if value is None else str(value) if isinstance(value, (int, float)) else value


def _as_list(value: object) -> object:
    return [_as_text(item) for item in value] if isinstance(value, list) else [_as_text(value)]


# Models send 3 for "3", null for "", and one string for a list. The schemas stay free of unions all the same.
Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[str], BeforeValidator(_as_list)]


def as_tool(function: Callable[..., str], read_only: bool) -> Tool:
    @functools.wraps(function)
    def guarded(**arguments: Any) -> str:
        try:
            return function(**arguments)
        except (CtxError, OSError) as error:
            raise ToolError(str(error)) from error
        except Exception as error:
            faults.record(function.__name__, error)
            raise ToolError(f"a bug in ctx; see {faults.log_file()}") from error

    description = " ".join((inspect.getdoc(function) or "").split())
    annotations = ToolAnnotations(read_only_hint=read_only)
    tool = Tool.from_function(guarded, description=description, annotations=annotations, structured_output=False)
    for schema in tool.parameters["properties"].values():
        if not schema.get("default", True):
            del schema["default"]
    return tool
