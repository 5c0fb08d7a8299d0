"""`ctx mcp`: the server, its tool list and its background threads."""

import os
import threading
import time

from ctxsieve import __version__
from ctxsieve.core import error_log
from ctxsieve.core.errors import CtxError
from ctxsieve.project import Project
from ctxsieve.server.sdk import Server, as_tool, lifespan
from ctxsieve.server.tools import blueprint, execute, finder, maintenance, store

INSTRUCTIONS = (
    "To count, compare or filter many files or a big one, do not read them: write a script with ctx_execute and "
    "print only the answer. Big tool results reach you as digests that start with [ctx], and old ones become "
    "[ctx] Retired stubs. Quoted lines are verbatim, and [a-b] with an ellipsis marks lines left out. "
    "The whole text is stored under the handle: get any part with ctx_show rather than guessing or running the "
    "call again. In a file read, a [ctx] line marks lines that are left blank: read that range to see them."
)
_READ_ONLY_TOOLS = (
    store.ctx_show,
    store.ctx_search,
    finder.ctx_find,
    finder.ctx_read,
    maintenance.ctx_stats,
    blueprint.query_slice,
    blueprint.get_current_phase,
)
_OTHER_TOOLS = (
    execute.ctx_execute,
    execute.ctx_execute_file,
    execute.ctx_batch_execute,
    store.ctx_index,
    store.ctx_fetch_and_index,
    store.ctx_purge,
    maintenance.ctx_insight,
    maintenance.ctx_doctor,
    maintenance.ctx_upgrade,
    blueprint.append_ledger_entry,
)
_POLL_SECONDS = 2
_IDLE_SECONDS = 1800  # with no call for this long, only git is watched
_RESCAN_SECONDS = 60


def run() -> None:
    threading.Thread(target=_keep_code_index_fresh, daemon=True).start()
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    try:
        build().run("stdio")
    except* ConnectionError:
        pass  # the host has gone, which can happen even before the server has started


def build() -> Server:
    tools = [
        as_tool(function, read_only=function in _READ_ONLY_TOOLS, always_loaded=function is store.ctx_show)
        for function in (*_READ_ONLY_TOOLS, *_OTHER_TOOLS)
    ]
    return Server(
        "ctx", instructions=INSTRUCTIONS, version=__version__, tools=tools, lifespan=lifespan, log_level="WARNING"
    )


def _keep_code_index_fresh() -> None:
    time.sleep(_POLL_SECONDS)  # before the import, which would slow the server's start
    from ctxsieve.finder.index import background, state

    try:
        project = Project()
        location = project.index_location()
        while project.settings().finder_enabled:
            seconds = 1e9 if state.idle_seconds(location) > _IDLE_SECONDS else _RESCAN_SECONDS
            if location.has_index and state.is_due(location, seconds) and state.request_refresh(location):
                background.start(project.folder)
            time.sleep(_POLL_SECONDS)
    except CtxError:
        pass  # Bad settings, which the tools and the hooks report.
    except OSError as error:
        error_log.record("code index", error)


def _exit_with_parent(parent: int) -> None:
    """Input may never end if another child of a killed host holds the pipe. On Windows the id never changes."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
