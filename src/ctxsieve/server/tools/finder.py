"""The tool that finds code."""

import anyio
from mcp.server.mcpserver import Context

from ctxsieve.project import Project
from ctxsieve.server.caller import Caller
from ctxsieve.server.sdk import Text


def ctx_find(context: Context, query: Text, limit: int = 8) -> str:
    """Find this project's code by symbol, path, traceback or a description, in English or Korean; or what uses or
    is imported by a symbol or file. Gives paths and line ranges."""
    from ctxsieve.finder import on_demand
    from ctxsieve.store import savings

    def progress(done: int, total: int) -> None:
        if done % 200 == 0:
            anyio.from_thread.run(context.report_progress, done, total)

    project = Project()
    with project.store() as store:
        caller = Caller(context, project, store)
        text = on_demand.render(caller.project.find(query, limit, caller.session, True, progress))
        savings.record(store, caller.session, savings.INJECTED, 0, len(text.encode()))
    return text
