"""The tools that find and read code."""

import anyio
from mcp.server.mcpserver import Context

from ctxsieve.project import Project
from ctxsieve.server.caller import Caller
from ctxsieve.server.sdk import Text


def ctx_find(context: Context, query: Text, limit: int = 8) -> str:
    """Find this project's code by symbol, path, traceback or a description, in English or Korean; or what calls,
    uses or is imported by a symbol or file. Gives paths and line ranges."""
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


def ctx_read(context: Context, path: Text, symbol: Text = "") -> str:
    """Outline a source or Markdown file, with line ranges. symbol: get only that definition (Class.method) or
    heading, with its line numbers."""
    from ctxsieve.finder import reading

    project = Project()
    with project.store() as store:
        caller = Caller(context, project, store)
    return reading.render(reading.read(caller.readable_path(path), path, symbol))
