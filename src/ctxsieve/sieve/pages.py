"""Text that was asked for whole but does not fit: as much of its start and end as does."""

from __future__ import annotations

from collections import deque

from ctxsieve.core.units import byte_size, fit
from ctxsieve.sieve.render import CUT, gap
from ctxsieve.store.blob import Blob

_END_LINES = 200


def first_page(blob: Blob, room: int) -> str:
    head: list[str] = []
    left = room * 3 // 4
    for _, _, line in blob.numbered_lines():
        if byte_size(line) >= left:
            head += [] if head else [fit(line, left) + CUT.rstrip()]
            break
        head.append(line)
        left -= byte_size(line) + 1
    ending = deque(blob.numbered_lines(max(len(head) + 1, blob.lines - _END_LINES + 1)), _END_LINES)
    tail: list[str] = []
    left = room - sum(byte_size(line) + 1 for line in head)
    for _, column, line in reversed(ending):
        if column or (left := left - byte_size(line) - 1) < 0:
            break
        tail.insert(0, line)
    missing = [gap(len(head) + 1, blob.lines - len(tail))] if len(head) + len(tail) < blob.lines else []
    return "\n".join(head + missing + tail)
