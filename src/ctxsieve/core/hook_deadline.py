"""A hook's own time limit. Past it the process ends quietly, so the host keeps its own result."""

from __future__ import annotations

import os
import threading
import time

SECONDS = 2.0
LOCK_WAIT = 1.5
# What the installer tells the host to wait. No hook takes more than `_MOST` of it.
HOST_TIMEOUT = 30
_MOST = 26.0
# A hook that is at work, but has had little of a busy machine's time, may take this much longer.
_GRACE, _LOOK, _AT_WORK = 8.0, 0.5, 0.004
_BYTES_PER_SECOND = 1_000_000
_state = {"allowed": SECONDS}


def start(where: str) -> None:
    # A thread, since a signal could not interrupt SQLite or a read, and Windows has no alarm.
    threading.Thread(target=_watch, args=(where, time.monotonic()), daemon=True).start()


def extend(seconds: float) -> None:
    _state["allowed"] = max(_state["allowed"], min(_state["allowed"] + seconds, _MOST))


def allow_for(size: int) -> None:
    """Give more time for an output of `size` bytes."""
    extend(size / _BYTES_PER_SECOND)


def cancel() -> None:
    """From here on, stopping would do more harm than finishing."""
    _state["allowed"] = float("inf")


def _watch(where: str, begun: float) -> None:
    worked = 0.0
    while True:
        time.sleep(_LOOK)
        before, worked, allowed = worked, time.process_time(), _state["allowed"]
        is_starved = worked - before > _AT_WORK and worked < allowed * 0.75
        if time.monotonic() - begun >= allowed + is_starved * max(0, min(_GRACE, _MOST - allowed)):
            break
    from ctxsieve.core import error_log

    error_log.record(where, "ran out of time; the result was left alone")
    if _state["allowed"] == allowed:
        os._exit(0)
