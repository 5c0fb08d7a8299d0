"""A hook's own time limit. Past it the process ends quietly, so the host keeps its own result.

Any code may call `extend`: it has no effect in a process that has not called `start`.
"""

import os
import time

SECONDS = 2.0
LOCK_WAIT = 1.5
HOST_TIMEOUT = 30  # what the installer tells the host to wait
_MAX_SECONDS = 26.0
_GRACE_SECONDS = 8.0  # for a hook that is working, but gets little CPU time on a busy machine
_POLL_SECONDS = 0.5
_WORKING_CPU_SECONDS = 0.004  # a hook that uses less between two polls is waiting, not working
_BYTES_PER_SECOND = 1_000_000
_state = {"allowed": SECONDS}


def start(where: str) -> None:
    import threading

    # A thread, since a signal could not interrupt SQLite or a read, and Windows has no alarm.
    threading.Thread(target=_watch, args=(where, time.monotonic()), daemon=True).start()


def extend(seconds: float) -> None:
    _state["allowed"] = max(_state["allowed"], min(_state["allowed"] + seconds, _MAX_SECONDS))


def allow_for(size: int) -> None:
    """Give more time for an output of `size` bytes."""
    extend(size / _BYTES_PER_SECOND)


def cancel() -> None:
    """Remove the limit, for when stopping would do more harm than finishing."""
    _state["allowed"] = float("inf")


def _watch(where: str, started: float) -> None:
    cpu_time = 0.0
    while True:
        time.sleep(_POLL_SECONDS)
        previous, cpu_time = cpu_time, time.process_time()
        allowed = _state["allowed"]
        is_starved = cpu_time - previous > _WORKING_CPU_SECONDS and cpu_time < allowed * 0.75
        grace = max(0, min(_GRACE_SECONDS, _MAX_SECONDS - allowed)) if is_starved else 0
        if time.monotonic() - started >= allowed + grace:
            break
    from ctxsieve.core import error_log

    error_log.record(where, "ran out of time; the result was left alone")
    if _state["allowed"] == allowed:
        os._exit(0)
