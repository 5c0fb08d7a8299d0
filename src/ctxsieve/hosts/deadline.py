"""A hook's own time limit. Past it the process ends quietly, so the host keeps its own result."""

from __future__ import annotations

import _thread
import os
import time

SECONDS = 2.0
LOCK_WAIT = 1.5
# What the installer tells the host to wait, which `allow_for` must stay under.
HOST_TIMEOUT = 30
_BYTES_PER_SECOND = 1_000_000
_state = {"end": 0.0}


def start(where: str) -> None:
    # A thread, since a signal could not interrupt SQLite or a read, and Windows has no alarm.
    _state["end"] = time.monotonic() + SECONDS
    _thread.start_new_thread(_watch, (where,))


def extend(seconds: float) -> None:
    _state["end"] += min(seconds, HOST_TIMEOUT - 3 * SECONDS)


def allow_for(size: int) -> None:
    """Give more time for an output of `size` bytes."""
    extend(size / _BYTES_PER_SECOND)


def cancel() -> None:
    """From here on, stopping would do more harm than finishing."""
    _state["end"] = float("inf")


def _watch(where: str) -> None:
    while (left := _state["end"] - time.monotonic()) > 0:
        time.sleep(min(left, SECONDS))
    from ctxsieve.core import faults

    faults.record(where, "ran out of time; the result was left alone")
    if _state["end"] < time.monotonic():
        os._exit(0)
