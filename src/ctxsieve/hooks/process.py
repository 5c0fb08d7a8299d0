"""The entry point of a hook. Whatever happens, it exits 0 in time, and prints one JSON document or nothing."""

import gc
import os
import sys

from ctxsieve.core import hook_deadline, settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import heartbeat
from ctxsieve.hosts.protocols import PROTOCOLS

MAX_PAYLOAD = 64_000_000


def main(arguments: list[str]) -> None:
    """`ctx hook HOST [EVENT]`. Never returns."""
    where = " ".join(["hook", *arguments[:2]])
    gc.disable()  # the process is too short-lived to gain from it
    try:
        hook_deadline.start(where)
        data = _read_payload()
        hook_deadline.allow_for(len(data))
        reply = heartbeat.ANSWER if data.strip() == heartbeat.PROBE else _run(data, *arguments)
        hook_deadline.cancel()
        sys.stdout.buffer.write(reply.encode(errors="replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        from ctxsieve.core import error_log

        error_log.record(where, error)
    os._exit(0)  # tearing the interpreter down would add a tenth to a hook's time


def _read_payload() -> bytes:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        while sys.stdin.buffer.read(1 << 20):  # or the host would meet a closed pipe
            pass
        raise CtxError(f"the payload is over {MAX_PAYLOAD // 10**6} MB; the result was left alone")
    return data


def _run(data: bytes, host: str = "", event_name: str = "", *rest: str) -> str:
    if host == "plugin":
        from ctxsieve.hosts import plugin

        if not (host := plugin.host_to_serve(data)):
            return ""
    if host not in PROTOCOLS:
        raise CtxError(f"unknown host; those with hooks are {', '.join(PROTOCOLS)}")
    # Cursor, running Claude Code's line, is reported to give the payload to the wrong half of `a || b`.
    if settings.switched_off() or (not data and any(name.startswith("CURSOR_") for name in os.environ)):
        return ""
    if (host, event_name) == ("claude-code", "ShellExit"):  # the exit trap, whose payload is a shell script
        from ctxsieve.hosts.claude_code.exit_trap_rewrite import rewrite

        rewrite(int(rest[0]), rest[1], rest[2], os.fsdecode(data))
        return ""
    from ctxsieve.hooks import runner

    return runner.run(host, event_name, data)
