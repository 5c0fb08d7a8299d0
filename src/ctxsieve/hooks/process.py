"""The edge of a hook process: whatever happens, it exits 0 in time, with one JSON document or nothing printed."""

from __future__ import annotations

import gc
import os
import sys

from ctxsieve.core import hook_deadline, settings
from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import heartbeat

MAX_PAYLOAD = 64_000_000
CLAUDE_CODE = "claude-code"
# Each other host that has hooks, and the codec of its protocol.
CODECS = {
    "codex": "codex",
    "copilot-cli": "copilot_cli",
    "gemini-cli": "gemini",
    "qwen-code": "qwen",
    "kimi": "kimi",
    **dict.fromkeys(["opencode", "kilo", "pi", "omp", "openclaw"], "js_plugins"),
    "cursor": "cursor",
    "vscode-copilot": "copilot_editors",
    "antigravity-cli": "antigravity",
    "kiro": "kiro",
    "windsurf": "windsurf",
}


def main(arguments: list[str]) -> None:
    """`ctx hook HOST [EVENT]`. Never returns."""
    where = " ".join(["hook", *arguments[:2]])
    gc.disable()  # the process is too short-lived to gain from it
    try:
        hook_deadline.start(where)
        given = _payload()
        hook_deadline.allow_for(len(given))
        reply = (
            heartbeat.ANSWER if given.strip() == heartbeat.PROBE else _run("".join(arguments[:1]), arguments[1:], given)
        )
        hook_deadline.cancel()
        sys.stdout.buffer.write(reply.encode(errors="replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        from ctxsieve.core import error_log

        error_log.record(where, error)
    os._exit(0)  # tearing the interpreter down would add a tenth to a hook's time


def _payload() -> bytes:
    given = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(given) > MAX_PAYLOAD:
        while sys.stdin.buffer.read(1 << 20):  # or the host would meet a closed pipe
            pass
        raise CtxError(f"the payload is over {MAX_PAYLOAD // 10**6} MB; the result was left alone")
    return given


def _run(host: str, arguments: list[str], given: bytes) -> str:
    if host == "plugin":
        from ctxsieve.hosts import plugin

        if not (host := plugin.host_to_serve(given)):
            return ""
    if host != CLAUDE_CODE and host not in CODECS:
        raise CtxError(f"unknown host; those with hooks are {', '.join([CLAUDE_CODE, *CODECS])}")
    # Cursor, running Claude Code's line, is reported to give the payload to the wrong half of `a || b`.
    if settings.switched_off() or (not given and any(name.startswith("CURSOR_") for name in os.environ)):
        return ""
    if host == CLAUDE_CODE:
        from ctxsieve.hosts.claude_code import hook

        return hook.run(arguments, given)
    from ctxsieve.hooks import runner

    return runner.run(host, CODECS[host], arguments, given)
