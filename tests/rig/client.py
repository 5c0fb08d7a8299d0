"""ctx's server behind the SDK's own client, usable from a plain test."""

import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import CTX


class Session:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def start(self, tool, progress=None, meta=None, **arguments):
        """Begin a call, and return its future."""
        return self.portal.start_task_soon(
            lambda: self.client.call_tool(tool, arguments, progress_callback=progress, meta=meta)
        )

    def call(self, tool, *, fails=False, **arguments):
        result = self.start(tool, **arguments).result()
        assert bool(result.is_error) is fails, result.content[0].text
        return result.content[0].text

    def shell(self, code, **arguments):
        return self.call("ctx_execute", language="shell", code=code, **arguments)

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


@contextmanager
def serve(command=(*CTX, "mcp"), **env):
    server = StdioServerParameters(command=command[0], args=[*command[1:]], env={**os.environ, **env})
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Session(portal, client)
