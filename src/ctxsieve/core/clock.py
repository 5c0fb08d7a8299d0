"""The time, for a clock that may be wrong.

A clock that is far from where it was last seen has jumped, or ctx has not run for a while. The two look alike, so the
new time is believed only once it has lasted a day, and until then nothing is deleted by it.
"""

from __future__ import annotations

import os
import time

from ctxsieve.core import files, paths

DAY = 86_400
LEEWAY = 2 * DAY
_UNLIKELY = 180 * DAY  # as a break between two uses
_PRECISION = 3600


def stamp() -> float:
    """The time to store with something new. A clock that has been set back must not make it old."""
    return max(time.time(), _read()[0])


def present() -> float:
    """The time by which to say that something has expired."""
    now, believed = time.time(), _read()[0]
    return believed if now - believed > _UNLIKELY else now


def settled() -> float:
    """The time by which to delete. Each call is also a look at the clock."""
    now, (believed, doubted) = time.time(), _read()
    was_doubted = doubted
    if abs(now - believed) > LEEWAY and doubted and now - doubted >= DAY:
        believed, doubted = doubted, 0.0
    if abs(now - believed) > LEEWAY:
        doubted = min(doubted or now, now)
        if doubted != was_doubted:
            _write(believed, doubted)
        return min(believed, now)
    if doubted:
        from ctxsieve.core import error_log

        way = "ahead" if doubted > now else "back"
        error_log.record(
            "clock", f"it jumped {abs(doubted - now) / DAY:,.0f} days {way} and returned; nothing was deleted"
        )
    if was_doubted or abs(now - believed) > _PRECISION or not os.path.exists(_file()):
        _write(now, 0.0)
    return now


def leap() -> float:
    """How far the clock is from the time that is believed."""
    return time.time() - _read()[0]


def _file() -> str:
    return os.path.join(paths.data_home(), "clock")


def _read() -> tuple[float, float]:
    """The last time that was believed, and the first reading of one that is not yet, or 0."""
    try:
        with open(_file(), "rb") as file:
            believed, doubted = map(int, file.read(64).split())
        return believed, doubted
    except (OSError, ValueError):
        return time.time(), 0.0


def _write(believed: float, doubted: float) -> None:
    try:
        files.replace_file(_file(), b"%d %d\n" % (believed, doubted))
    except OSError:
        pass  # The store will say what is wrong with the disk.
