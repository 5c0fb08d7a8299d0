"""`ctx mcp`: the server and its tool list."""

from __future__ import annotations

from mcp.server.mcpserver import MCPServer

from ctxsieve import __version__
from ctxsieve.server import reports, stored
from ctxsieve.server.tools import as_tool

INSTRUCTIONS = (
    "Big tool results reach you as digests that start with [ctx]. Quoted lines are verbatim, […a-b] marks lines "
    "left out, and » starts a note by ctx. The whole result is stored "
    "under the digest's handle: get any part with ctx_show or ctx_search, rather than running the call again. "
    "In a file read, a [ctx] line marks lines that are left blank: read that range to see them."
)


def build() -> MCPServer:
    tools = [as_tool(function, read_only=True) for function in (stored.ctx_show, stored.ctx_search, reports.ctx_stats)]
    tools.append(as_tool(reports.ctx_insight, read_only=False))
    return MCPServer("ctx", instructions=INSTRUCTIONS, version=__version__, tools=tools, log_level="WARNING")
