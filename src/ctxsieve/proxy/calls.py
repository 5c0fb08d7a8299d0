"""Matching replies with the host's tool calls, and handing the big ones to a worker. All else passes as it is."""

from __future__ import annotations

import json
import os
import subprocess

from ctxsieve.core import hook_deadline, launcher, settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_WORKER = [*launcher.PYTHON, "-X", "utf8", "-c", "from ctxsieve.proxy.worker import main; main()"]
_CALL, _LIST = "tools/call", "tools/list"


class Calls:
    def __init__(self, host: str, name: str) -> None:
        self._origin = {"host": host, "name": name, "proxy": os.getpid(), "parent": os.getppid()}
        self._small_bytes = _small_bytes()
        self._open: dict[str, Json] = {}  # requests, by their id as JSON
        self._for_scripts: set[str] = set()  # tools whose results a page of the server's own reads (MCP Apps)

    @property
    def are_open(self) -> bool:
        return bool(self._open)

    def note(self, line: bytes) -> bytes:
        """Take a line from the host, and return it."""
        message = _parsed(line)
        if message.get("method") in (_CALL, _LIST) and "id" in message:
            self._open[json.dumps(message["id"])] = message
        elif message.get("method") == "notifications/cancelled":
            self._open.pop(json.dumps(_object(message.get("params")).get("requestId")), None)
        return line

    def shorten(self, line: bytes) -> bytes:
        """Take a line from the server, and return what the host gets in its place."""
        try:
            return self._shorter(line) or line
        except Exception as error:  # whatever went wrong with ctx, the reply must still arrive
            _log(error)
            return line

    def _shorter(self, line: bytes) -> bytes:
        message = _parsed(line) if self._open else {}
        # The server numbers its own requests, so their ids may equal the host's.
        if "method" in message or not (request := self._open.pop(json.dumps(message.get("id", [])), None)):
            return b""
        result, call = _object(message.get("result")), _object(request.get("params"))
        if request["method"] == _LIST:
            self._for_scripts.update(str(tool.get("name")) for tool in _objects(result.get("tools")) if _has_page(tool))
            return b""
        size = sum(byte_size(str(block.get("text", ""))) for block in _objects(result.get("content")))
        if size <= self._small_bytes or str(call.get("name")) in self._for_scripts:
            return b""
        done = subprocess.run(
            _WORKER,
            input=json.dumps({**self._origin, "call": call}).encode() + b"\n" + line,
            capture_output=True,
            timeout=hook_deadline.HOST_TIMEOUT,
            check=False,
        )
        if done.returncode:
            raise CtxError(f"the worker ended with status {done.returncode}: {done.stderr[-300:]!r}")
        return done.stdout if _parsed(done.stdout) else b""


def _has_page(tool: Json) -> bool:
    return not {"ui", "ui/resourceUri"}.isdisjoint(_object(tool.get("_meta")))


def _parsed(line: bytes) -> Json:
    """A message, or {} for a line that is anything else."""
    try:
        return _object(json.loads(line.decode()))
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _small_bytes() -> int:
    try:
        return settings.load(os.getcwd()).sieve_small_bytes
    except (CtxError, OSError):  # the worker reports it
        return settings.Settings.sieve_small_bytes


def _log(error: Exception) -> None:
    try:
        from ctxsieve.core import error_log
    except ImportError:
        return  # ctx has been deleted meanwhile.
    error_log.record("proxy", error)
