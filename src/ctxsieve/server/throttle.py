"""Nudging a model that searches one query at a time; or, with `search.throttle`, rationing it."""

from __future__ import annotations

import os
import threading
import time

from ctxsieve.core.errors import CtxError


class Throttle:
    def __init__(self) -> None:
        self._lock, self._calls = threading.Lock(), list[float]()

    def admit(self, limit: int, rations: bool) -> tuple[int, str]:
        """The limit to use for a search that is made now, and a hint for its reply."""
        window = _number("CONTEXT_MODE_SEARCH_WINDOW_MS", 60_000) / 1000
        with self._lock:
            now = time.monotonic()
            self._calls = [at for at in self._calls if now - at < window]
            count = len(self._calls) + 1
            if rations and count > _number("CONTEXT_MODE_SEARCH_BLOCK_AFTER", 8):
                wait = window - (now - self._calls[0])
                raise CtxError(
                    f"too many searches (search.throttle is on); in {wait:.0f} s, send all queries in one call"
                )
            self._calls.append(now)
        if count <= _number("CONTEXT_MODE_SEARCH_MAX_RESULTS_AFTER", 3):
            return limit, ""
        cut = " Results are cut to one for now." * rations
        return 1 if rations else limit, f"[ctx] One call can take several queries, which saves turns.{cut}"


def _number(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip()
    return int(value) if value.isdecimal() and int(value) > 0 else default
