"""ctx's server behind the SDK's own client, usable from a plain test."""

import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import CTX


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, progress=None, meta=None, **given):
        """Begin a call, and return its future."""
        return self.portal.start_task_soon(
            lambda: self.client.call_tool(tool, given, progress_callback=progress, meta=meta)
        )

    def call(self, tool, *, fails=False, **given):
        result = self.start(tool, **given).result()
        assert bool(result.is_error) is fails, result.content[0].text
        return result.content[0].text

    def shell(self, code, **given):
        return self.call("ctx_execute", language="shell", code=code, **given)

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


@contextmanager
def serve(command=(*CTX, "mcp"), **env):
    server = StdioServerParameters(command=command[0], args=[*command[1:]], env={**os.environ, **env})
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Session(portal, client)
