"""A sheet for an output too big to hold: its ends, one line of each kind, and what surrounds each alarm."""

from __future__ import annotations

from collections import Counter, deque

from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import LineSelection, abridge, line_keys
from ctxsieve.store.blob import Blob

WHOLE_BYTES, WHOLE_LINES = 4_000_000, 200_000
_HEAD, _TAIL, _AFTER_ALARM = 100, 300, 25
_MAX_KINDS = 4000  # of each sort: calm, alarming, and calm once those have run out
_KEY_BYTES = 300
_ALPHANUMERIC = bytes(c for c in range(256) if chr(c).isalnum() or c > 127)


def load(blob: Blob) -> LineSelection:
    if blob.size <= WHOLE_BYTES and blob.lines <= WHOLE_LINES:
        return LineSelection(blob.read())
    condenser = _Condenser(blob)
    for block in blob.blocks():
        condenser.take(block)
    return condenser.sheet()


class _Condenser:
    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._kept: dict[int, str] = {}
        self._tail: deque[tuple[int, bytes]] = deque(maxlen=_TAIL)
        self._first: dict[bytes, int] = {}  # key -> number of the line kept for it
        self._counts: Counter[bytes] = Counter()
        self._skeletons: set[bytes] = set()
        self._calm = self._alarms = 0
        self._number = 1
        self._block, self._lines, self._kinds = b"", [b""], Counter[bytes]()  # the last block of whole lines
        self._open_line = ""  # what is kept so far of a line that spans blocks

    def take(self, block: bytes) -> None:
        if block != self._block or self._open_line:  # a program in a loop prints the same block again and again
            self._block, self._lines = b"", block.removesuffix(b"\n").split(b"\n")
            if self._open_line or b"\n" not in block:
                start = f"{self._open_line} […] " * bool(self._open_line)
                self._kept[self._number] = self._open_line = abridge(start + self._text(self._lines[0]))
                if b"\n" not in block:
                    return
                self._open_line = ""
            keys = line_keys(block.removesuffix(b"\n"))
            self._block, self._kinds = block, Counter(keys)
            self._count()
            self._take_new(self._lines, keys)
        else:
            self._count()
        lines = self._lines
        for at in range(min(len(lines), _HEAD - self._number + 1)):
            self._keep(at, lines)
        self._tail.extend((self._number + at, lines[at][:8000]) for at in range(len(lines))[-_TAIL:])
        self._number += len(lines)

    def _count(self) -> None:
        for key, count in self._kinds.items():
            if key[:_KEY_BYTES] in self._first:
                self._counts[key[:_KEY_BYTES]] += count

    def sheet(self) -> LineSelection:
        for number, line in self._tail:
            self._kept.setdefault(number, self._text(line))
        numbers = sorted(self._kept)
        sheet = LineSelection("".join(self._kept[number] + "\n" for number in numbers), numbers, self._blob.lines)
        present = Counter(key[:_KEY_BYTES] for key in sheet.keys)
        indexes = {number: index for index, number in enumerate(numbers)}
        for key, number in self._first.items():
            index = indexes[number]
            sheet.repeats[index] = max(0, self._counts[key] - present[sheet.keys[index][:_KEY_BYTES]])
        return sheet

    def _take_new(self, lines: list[bytes], keys: list[bytes]) -> None:
        firsts = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        new = sorted(at for key, at in firsts.items() if key[:_KEY_BYTES] not in self._first)
        lower = b"\n".join([lines[at] for at in new]).lower()
        stems = [stem for stem in severity.STEMS if stem in lower]
        for at, line in zip(new, lower.split(b"\n"), strict=False):
            alarming = any(stem in line for stem in stems)
            if alarming and self._alarms < _MAX_KINDS:
                self._alarms += 1
                for near in range(max(0, at - 1), min(len(lines), at + 1 + _AFTER_ALARM * (self._alarms < 200))):
                    self._keep(near, lines)
            elif self._calm < _MAX_KINDS:
                self._calm += 1
            else:  # every line is different, so only a new kind of punctuation or alarm is news
                skeleton = line.translate(None, _ALPHANUMERIC)[:40] + b"".join(s for s in stems if s in line)
                if skeleton in self._skeletons or len(self._skeletons) >= _MAX_KINDS * (1 + alarming):
                    continue
                self._skeletons.add(skeleton)
            self._keep(at, lines)
            self._first[keys[at][:_KEY_BYTES]] = self._number + at
            self._counts[keys[at][:_KEY_BYTES]] = self._kinds[keys[at]]

    def _keep(self, at: int, lines: list[bytes]) -> None:
        if self._number + at not in self._kept:
            self._kept[self._number + at] = self._text(lines[at])

    def _text(self, line: bytes) -> str:
        return abridge(self._blob.text(line))
