"""Somebody else's MCP server, with a tool whose result is as big as it is asked to be."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("other")


@server.tool(structured_output=False)
def rows(count: int) -> str:
    lines = [f"row {number:06} synced with the warehouse in good order" for number in range(count)]
    lines[count * 9 // 10] = "ERROR: the ledger is out of balance"
    return "\n".join(lines)


server.run("stdio")
