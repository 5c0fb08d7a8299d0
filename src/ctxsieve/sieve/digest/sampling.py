"""Loading an output. Of one too big to hold, only its ends, one line of each kind and the lines round errors."""

import re
from collections import Counter, deque
from collections.abc import Sequence

from ctxsieve.sieve.digest import fields, severity
from ctxsieve.sieve.digest.selection import LineSelection, abridge, line_keys
from ctxsieve.store.blob import Blob

WHOLE_BYTES = 4_000_000
WHOLE_LINES = 200_000
_HEAD = 100
_TAIL = 300
_AFTER_ERROR = 25
_MAX_KINDS = 4000  # each of: ordinary lines, error lines, and patterns of punctuation
_COMMON_LINES = 100
_KEY_BYTES = 600
_ALPHANUMERIC = bytes(c for c in range(256) if chr(c).isalnum() or c > 127)


def load(blob: Blob, always_keep: Sequence[str] = ()) -> LineSelection:
    """Lines that match one of the regular expressions `always_keep` are loaded however big the output is."""
    if blob.size <= WHOLE_BYTES and blob.lines <= WHOLE_LINES:
        return LineSelection(blob.read())
    sampler = _Sampler(blob, always_keep)
    for block in blob.blocks():
        sampler.take(block)
    return sampler.selection()


class _Sampler:
    def __init__(self, blob: Blob, always_keep: Sequence[str]) -> None:
        self._blob = blob
        self._always_keep = [re.compile(pattern) for pattern in always_keep]
        self._always_kept = 0
        self._values: dict[tuple[bytes, int], set[str]] = {}  # those seen so far in each field of each kind of line
        self._kept: dict[int, str] = {}
        self._tail: deque[tuple[int, bytes]] = deque(maxlen=_TAIL)
        self._first: dict[bytes, int] = {}  # key -> number of the line kept for it
        self._counts: Counter[bytes] = Counter()
        self._skeletons: set[bytes] = set()
        self._ordinary = self._errors = 0
        self._number = 1
        self._block = b""  # the last block of whole lines
        self._lines = [b""]
        self._kinds: Counter[bytes] = Counter()
        self._open_line = ""  # what is kept so far of a line that spans blocks

    def take(self, block: bytes) -> None:
        if block != self._block or self._open_line:  # a program in a loop prints the same block again and again
            self._block = b""
            self._lines = block.removesuffix(b"\n").split(b"\n")
            if self._open_line or b"\n" not in block:
                start = f"{self._open_line} […] " if self._open_line else ""
                self._kept[self._number] = self._open_line = abridge(start + self._text(self._lines[0]))
                if b"\n" not in block:
                    return
                self._open_line = ""
            keys = line_keys(block.removesuffix(b"\n"))
            self._block = block
            self._kinds = Counter(keys)
            self._count()
            self._take_new(self._lines, keys)
            self._take_wanted(block.removesuffix(b"\n").decode(errors="replace").split("\n"), keys)
        else:
            self._count()
        lines = self._lines
        for index in range(min(len(lines), _HEAD - self._number + 1)):
            self._keep(index, lines)
        self._tail.extend((self._number + index, lines[index][:8000]) for index in range(len(lines))[-_TAIL:])
        self._number += len(lines)

    def _count(self) -> None:
        for key, count in self._kinds.items():
            if key[:_KEY_BYTES] in self._first:
                self._counts[key[:_KEY_BYTES]] += count

    def selection(self) -> LineSelection:
        for number, line in self._tail:
            self._kept.setdefault(number, self._text(line))
        numbers = sorted(self._kept)
        selection = LineSelection("".join(self._kept[number] + "\n" for number in numbers), numbers, self._blob.lines)
        present = Counter(key[:_KEY_BYTES] for key in selection.keys)
        indexes = {number: index for index, number in enumerate(numbers)}
        for key, number in self._first.items():
            index = indexes[number]
            selection.repeats[index] = max(0, self._counts[key] - present[selection.keys[index][:_KEY_BYTES]])
        return selection

    def _take_new(self, lines: list[bytes], keys: list[bytes]) -> None:
        firsts = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        new = sorted(index for key, index in firsts.items() if key[:_KEY_BYTES] not in self._first)
        lower = b"\n".join([lines[index] for index in new]).lower()
        stems = [stem for stem in severity.STEMS if stem in lower]
        for index, line in zip(new, lower.split(b"\n"), strict=False):
            is_error = any(stem in line for stem in stems)
            if is_error and self._errors < _MAX_KINDS:
                self._errors += 1
                after = _AFTER_ERROR if self._errors < 200 else 0
                for near in range(max(0, index - 1), min(len(lines), index + 1 + after)):
                    self._keep(near, lines)
            elif self._ordinary < _MAX_KINDS:
                self._ordinary += 1
            else:  # every line is different, so only a new kind of punctuation or error word is kept
                skeleton = line.translate(None, _ALPHANUMERIC)[:40] + b"".join(s for s in stems if s in line)
                if skeleton in self._skeletons or len(self._skeletons) >= _MAX_KINDS * (2 if is_error else 1):
                    continue
                self._skeletons.add(skeleton)
            self._keep(index, lines)
            self._first[keys[index][:_KEY_BYTES]] = self._number + index
            self._counts[keys[index][:_KEY_BYTES]] = self._kinds[keys[index]]

    def _take_wanted(self, lines: list[str], keys: list[bytes]) -> None:
        """Keep the lines that the user always wants, and the first with each value of a field that takes few."""
        for pattern in self._always_keep:
            for index in [i for i, line in enumerate(lines) if pattern.search(line)][: _MAX_KINDS - self._always_kept]:
                self._keep(index, self._lines)
                self._always_kept += 1
        by_key: dict[bytes, list[int]] = {}
        for index, key in enumerate(keys):
            by_key.setdefault(key, []).append(index)
        for key, indexes in by_key.items():
            if self._counts[key[:_KEY_BYTES]] < _COMMON_LINES:
                continue
            for position, column in enumerate(fields.split_columns([lines[index] for index in indexes]) or ()):
                known = self._values.setdefault((key, position), set())
                new = set() if len(known) > fields.MAX_VALUES else set(column) - known
                known.update(list(new)[: fields.MAX_VALUES + 1])
                for value in new if len(known) <= fields.MAX_VALUES and len(self._kept) < 8 * _MAX_KINDS else ():
                    self._keep(indexes[column.index(value)], self._lines)

    def _keep(self, index: int, lines: list[bytes]) -> None:
        if self._number + index not in self._kept:
            self._kept[self._number + index] = self._text(lines[index])

    def _text(self, line: bytes) -> str:
        return abridge(self._blob.text(line))
