"""Reading a date or an age that a user has typed."""

import time

from ctxsieve.core.errors import CtxError
from ctxsieve.core.lazy_regex import lazy

_AGE = lazy(r"(\d{1,5})([hdw])")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


def time_of(since: str) -> float:
    """The time that a date or an age stands for; 0 for ''."""
    if not since:
        return 0.0
    if age := _AGE.fullmatch(since):
        return time.time() - int(age[1]) * _HOURS[age[2]] * 3600
    try:
        return time.mktime(time.strptime(since, "%Y-%m-%d"))
    except (ValueError, OverflowError):
        raise CtxError(
            f"since must be a date such as 2026-12-01, or an age such as 12h, 7d or 2w, not {since!r}"
        ) from None
