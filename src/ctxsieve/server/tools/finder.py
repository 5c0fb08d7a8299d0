"""The tool that finds code, and the watch that keeps the code index fresh between prompts."""

import threading
import time

import anyio
from mcp.server.mcpserver import Context

from ctxsieve.core import error_log
from ctxsieve.core.errors import CtxError
from ctxsieve.project import Project
from ctxsieve.server.caller import Caller
from ctxsieve.server.sdk import Text

_LOOK_SECONDS = 2
_IDLE_SECONDS = 1800  # with no call for this long, only git is watched
_RESCAN_SECONDS = 60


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
        text = on_demand.render(caller.place.find(query, limit, caller.session, True, progress))
        savings.record(store, caller.session, savings.INJECTED, 0, len(text.encode()))
    return text


def watch() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    time.sleep(_LOOK_SECONDS)
    from ctxsieve.finder.index import background, state

    try:
        project = Project()
        site = project.index_location()
        while project.settings().finder_enabled:
            seconds = 1e9 if state.idle_seconds(site) > _IDLE_SECONDS else _RESCAN_SECONDS
            if site.has_index and state.is_due(site, seconds) and state.ask(site):
                background.start(project.folder)
            time.sleep(_LOOK_SECONDS)
    except CtxError:
        pass  # Bad settings, which the tools and the hooks report.
    except OSError as error:
        error_log.record("code index", error)
