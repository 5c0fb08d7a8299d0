"""A regular expression from a user or a model, kept from taking the machine's time or memory."""

import re
import time

import regex  # unlike `re`, it can be stopped when a pattern backtracks without end

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten
from ctxsieve.core.text import composed

MAX_CHARACTERS = 4000
MAX_UNROLLED = 100_000  # the engine writes a counted repeat out in full
TOTAL_SECONDS = 20.0
LINE_SECONDS = 2.0
_BLOCK_SECONDS = 0.3
# With one of these, a line that matches alone may not match among others.
_SEES_LINE_ENDS = re.compile(r"\\[AZzGXR]|\((?:\?(?!:|i\))|\*)|[*+?}]\+")
_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{\s*(\d+)[\d\s,]*\}|(\(\?(?:R|[+-]?\d|&|P[>&]))|.", re.DOTALL)


class Grep:
    def __init__(self, pattern: str) -> None:
        if len(pattern) > MAX_CHARACTERS:
            raise CtxError(f"the pattern has {len(pattern):,} characters, and the limit is {MAX_CHARACTERS:,}")
        if _unrolled(pattern) > MAX_UNROLLED:
            raise CtxError(f"the pattern's counted repeats come to over {MAX_UNROLLED:,}; use + or * for them")
        try:
            self._compiled = regex.compile(composed(pattern), regex.MULTILINE)
        except (regex.error, RecursionError, ValueError, KeyError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise CtxError(f"{shorten(pattern, 60)!r} is not a regular expression: {cause}") from error
        self._deadline = time.monotonic() + TOTAL_SECONDS
        self._works_on_blocks = not _SEES_LINE_ENDS.search(pattern)

    def may_match(self, lines: str) -> bool:
        """False if none of these lines matches, which is far quicker to learn than line by line."""
        if self._works_on_blocks:
            try:
                return bool(self._compiled.search(composed(lines), timeout=_BLOCK_SECONDS))
            except TimeoutError:
                self._works_on_blocks = False
        return True

    def search(self, text: str, start: int, line: int) -> tuple[int, int] | None:
        left = self._deadline - time.monotonic()
        try:
            found = self._compiled.search(text, start, timeout=max(0.0, min(LINE_SECONDS, left)))
        except TimeoutError:
            raise CtxError(f"gave up on the pattern at line {line}; simplify it, or give lines") from None
        return found.span() if found else None


def _unrolled(pattern: str) -> int:
    """About how many items the pattern has once its counted repeats are written out."""
    groups = [0]  # the size so far of each open group
    last = 0  # the size of the latest item
    for part in _PART.finditer(pattern):
        if part[2]:
            raise CtxError("a pattern that calls itself or one of its groups is not supported")
        if part[1]:
            groups[-1] += last * max(0, int(part[1]) - 1)
            last *= max(1, int(part[1]))
        elif part[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if part[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
