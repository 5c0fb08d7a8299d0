"""The edge of a hook process: whatever happens, it exits 0 in time, with one JSON document or nothing printed."""

from __future__ import annotations

import gc
import os
import sys

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import deadline

_MODULES = {"claude-code": "ctxsieve.hosts.claude_code.hook"}


def main(arguments: list[str]) -> None:
    """`ctx hook HOST [EVENT]`. Never returns."""
    where = " ".join(["hook", *arguments[:2]])
    gc.disable()  # the process is too short-lived to gain from it
    try:
        deadline.start(where)
        given = sys.stdin.buffer.read()
        if not arguments or arguments[0] not in _MODULES:
            raise CtxError(f"unknown host; the hosts are {', '.join(_MODULES)}")
        if not settings.switched_off():
            deadline.allow_for(len(given))
            __import__(_MODULES[arguments[0]])
            reply = sys.modules[_MODULES[arguments[0]]].run(arguments[1:], given)
            deadline.cancel()
            sys.stdout.buffer.write(reply.encode())
            sys.stdout.buffer.flush()
    except Exception as error:
        from ctxsieve.core import faults

        faults.record(where, error)
    os._exit(0)  # tearing the interpreter down would add a tenth to a hook's time
