"""`ctx proxy`: another MCP server, with its big results shortened."""
