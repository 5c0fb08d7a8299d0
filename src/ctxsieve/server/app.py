"""`ctx mcp`: the server and its tool list."""

from __future__ import annotations

from ctxsieve import __version__
from ctxsieve.server.sdk import Server, as_tool, lifespan
from ctxsieve.server.tools import blueprint, execute, finder, maintenance, store

INSTRUCTIONS = (
    "To count, compare or filter many files or a big one, do not read them: write a script with ctx_execute and "
    "print only the answer. Big tool results reach you as digests that start with [ctx]. Quoted lines are verbatim, "
    "[…a-b] marks lines left out, and » starts a note by ctx. The whole result is stored under the digest's handle: "
    "get any part with ctx_show or ctx_search, rather than running the call again. "
    "In a file read, a [ctx] line marks lines that are left blank: read that range to see them."
)
_READING = (
    store.ctx_show,
    store.ctx_search,
    finder.ctx_find,
    maintenance.ctx_stats,
    blueprint.query_slice,
    blueprint.get_current_phase,
)
_ACTING = (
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


def build() -> Server:
    tools = [as_tool(function, read_only=function in _READING) for function in (*_READING, *_ACTING)]
    return Server(
        "ctx", instructions=INSTRUCTIONS, version=__version__, tools=tools, lifespan=lifespan, log_level="WARNING"
    )
