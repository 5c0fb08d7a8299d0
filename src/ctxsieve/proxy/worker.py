"""The process that shortens one reply. Like a hook, it has a deadline, and prints the new reply or nothing.

Its input is two lines: a JSON object from `calls.py` that describes the call, and the server's reply.
"""

import json
import os
import sys

from ctxsieve.core import hook_deadline, settings
from ctxsieve.core.errors import CtxError
from ctxsieve.project import Project
from ctxsieve.proxy import sieving, way_back
from ctxsieve.proxy.result import Result


def main() -> None:
    hook_deadline.start("proxy")
    try:
        about, _, reply = sys.stdin.buffer.read().partition(b"\n")
        hook_deadline.allow_for(len(reply))
        if not settings.switched_off():
            origin = sieving.Origin(**json.loads(about))
            result = Result(reply.decode())
            if digest := sieving.digest_of(result, origin, _project(origin)):
                sys.stdout.buffer.write(result.reply_with(digest).encode())
                sys.stdout.buffer.flush()
    except Exception as error:
        from ctxsieve.core import error_log

        error_log.record("proxy", error)
    os._exit(0)


def _project(origin: sieving.Origin) -> Project:
    """Where the agent will look for the result. Without a host, that is here, as for `ctx run`."""
    here = Project()
    if not origin.host:
        return here
    if folder := way_back.folder_served(origin.parent, here.folder):
        return Project(folder)
    raise CtxError(f"a result of {origin.name} was left alone, since no `ctx mcp` of {origin.host} could give it back")
