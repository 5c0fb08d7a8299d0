"""Loading an output. Of one too big to hold, only its ends, one line of each kind and the lines round errors."""

from collections import Counter, deque

from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import LineSelection, abridge, line_keys
from ctxsieve.store.blob import Blob

WHOLE_BYTES = 4_000_000
WHOLE_LINES = 200_000
_HEAD = 100
_TAIL = 300
_AFTER_ERROR = 25
_MAX_KINDS = 4000  # each of: ordinary lines, error lines, and patterns of punctuation
_KEY_BYTES = 300
_ALPHANUMERIC = bytes(c for c in range(256) if chr(c).isalnum() or c > 127)


def load(blob: Blob) -> LineSelection:
    if blob.size <= WHOLE_BYTES and blob.lines <= WHOLE_LINES:
        return LineSelection(blob.read())
    sampler = _Sampler(blob)
    for block in blob.blocks():
        sampler.take(block)
    return sampler.selection()


class _Sampler:
    def __init__(self, blob: Blob) -> None:
        self._blob = blob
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

    def _keep(self, index: int, lines: list[bytes]) -> None:
        if self._number + index not in self._kept:
            self._kept[self._number + index] = self._text(lines[index])

    def _text(self, line: bytes) -> str:
        return abridge(self._blob.text(line))
