"""Markdown that takes text out of the ledger: comments, strike-through and code.

A mark that is never closed hides nothing, since it would also hide every entry that is appended later.
"""

import re

from ctxsieve.core.lazy_regex import lazy

_ANY_MARK = lazy(r"[`~<]")
_SPAN = lazy(
    r"(?<!`)(?P<ticks>`++)[^`]++(?P=ticks)|<!--(?:(?!<!--|-->).)*+-->|~~.*?~~|<(?P<tag>del|s)>[^<]*+</(?P=tag)>"
)
_LINE_START = r"[ \t>]*+(?:[-*+] ++)?"
_FENCE = lazy(rf"{_LINE_START}(`{{3,}}+(?!.*`)|~{{3,}}+(?!.*~))")
_OPEN_STRIKE = lazy(rf"{_LINE_START}(~~)")
# In the middle of a list item, such as an entry's summary, `<!--` is only text.
_OPEN_COMMENT = lazy(rf"(?:{_LINE_START}|(?!\s*+[-*+]\s).*?)(<!--)")


def without_withdrawn(summary: str) -> str:
    """The summary without its comments, struck-out words and fenced code. Code in a sentence stays."""
    if not _ANY_MARK.search(summary):
        return summary
    return _SPAN.sub(lambda span: span[0] if span["ticks"] in ("`", "``") else " ", summary)


def blank_hidden(lines: list[str]) -> list[str]:
    """The lines, with a space for each character that is in a comment, struck out or in code."""
    shown = list(lines)
    never_closed = set()
    for index in range(len(shown)):
        if not _ANY_MARK.search(shown[index]):
            continue
        if not _FENCE.match(shown[index]):
            shown[index] = _SPAN.sub(lambda span: " " * len(span[0]), shown[index])
        column, closer = _opened_block(shown[index])
        if closer and closer not in never_closed and not _blank_block(shown, index, column, closer):
            never_closed.add(closer)
    return shown


def _opened_block(line: str) -> tuple[int, str]:
    """If the line opens a block: the column where it does, and the pattern that closes it."""
    if fence := _FENCE.match(line):
        return fence.start(1), rf"^[ \t>]*+{fence[1]}+\s*$"
    if comment := _OPEN_COMMENT.match(line):
        return comment.start(1), "-->"
    if strike := _OPEN_STRIKE.match(line):
        return strike.start(1), r"~~\s*$"
    return 0, ""


def _blank_block(lines: list[str], first: int, column: int, closer: str) -> bool:
    """Blank the block that opens at `column` of line `first`. False if nothing closes it."""
    for last in range(first + 1, len(lines)):
        if closed := re.search(closer, lines[last]):
            lines[first] = lines[first][:column].ljust(len(lines[first]))
            lines[first + 1 : last] = [" " * len(line) for line in lines[first + 1 : last]]
            lines[last] = " " * closed.end() + lines[last][closed.end() :]
            return True
    return False
