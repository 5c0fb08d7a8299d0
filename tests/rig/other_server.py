"""Somebody else's MCP server, with a tool whose result is as big as it is asked to be."""

from ctxsieve.server.sdk import Server

server = Server("other")  # which knows how to meet a host that gave up waiting for its start


@server.tool(structured_output=False)
def rows(count: int) -> str:
    lines = [f"row {number:06} synced with the warehouse in good order" for number in range(count)]
    lines[count * 9 // 10] = "ERROR: the ledger is out of balance"
    return "\n".join(lines)


server.run("stdio")
