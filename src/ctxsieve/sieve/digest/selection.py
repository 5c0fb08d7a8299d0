"""An output's lines, and the ranked candidates that the shapes propose for its digest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ctxsieve.sieve.digest import fields, severity

# Ranks, most important first. Those before DETAIL may take a digest past its usual size. Those from COMMON on only
# fill up a digest that is small.
SUMMARY, FAILURE, DETAIL, NOTABLE, COMMON, FILL = range(6)
WIDTH = 200
FULL_WIDTH = 900  # proposing a line again with this shows more of it, if there is space
LONG_LINE = 4000

# Numbers that change a line's meaning are turned to letters, so that they survive in its key.
_HTTP_STATUSES = (b'" 5', b'" 4', b"s=5", b"e=5", b's":5', b'e":5', b".1 5", b"| 5")
_ZEROS = (b"\n0", b" 0 ", b" 0\n", b": 0", b"=0", b'":0', b'"0"')
_SPACES = b" \t"
_TO_LETTERS = bytes.maketrans(b"045", b"ZRS")
_PUNCTUATION_TO_SPACES = bytes.maketrans(b"=:,;|.!?\"'()[]{}<>/", b" " * 19)


def line_keys(data: bytes) -> list[bytes]:
    """A key for each line, shared by lines that differ only in numbers and hex ids."""
    for digits in _HTTP_STATUSES + _ZEROS:
        if digits[0] in data and digits[1] in data:  # far quicker than looking for the pair
            data = data.replace(digits, digits[:-2] + digits[-2:].translate(_TO_LETTERS))
    digitless = data.translate(None, b"0123456789").split(b"\n")
    examples = dict(zip(digitless, data.translate(_PUNCTUATION_TO_SPACES).split(b"\n"), strict=True))
    # Dropping the letters of hex ids would also make "failed" into "filed", so a key has the whole words too.
    keys = {
        text: b"".join([word for word in example.split() if word.isalpha()]) + text.translate(None, b"abcdef")
        for text, example in examples.items()
    }
    return list(map(keys.__getitem__, digitless))


class Candidate:
    """Lines, or a note of our own, to be shown together or not at all."""

    __slots__ = ("brief", "count", "group", "indexes", "kind", "note", "rank", "width")

    def __init__(self, rank: float, indexes: Sequence[int], group: Sequence[int] = (), width: int = 0) -> None:
        self.rank = rank
        self.indexes = indexes
        self.group = group  # all the lines that the last of `indexes` stands for
        self.count: tuple[list[int], str] | None = None  # once known, all the lines counted, and the text for them
        self.width = width
        self.note = ""
        self.kind = ""  # what it is called where those that do not fit are counted
        self.brief: str | None = None  # how it is named there; if empty, by the message of its last line


class LineSelection:
    """Lines are addressed by index. Of a huge output only some are here, and `numbers` says which."""

    def __init__(self, text: str, numbers: Sequence[int] | None = None, total: int = 0) -> None:
        self.complete = numbers is None  # is every line here?
        self.set_text(text)
        self.prefixes: list[str] = []  # what was taken off each line, and is put back when it is quoted
        self.numbers = numbers or range(1, len(self.lines) + 1)
        self.total = max(total, self.numbers[-1])  # the number of the last line
        self.repeats: dict[int, int] = {}  # index -> how many lines like it were not loaded
        self.command = ""
        self.always_keep: Sequence[str] = ()  # the regular expressions of `sieve.keep`
        self.max_bytes = 20_000  # the most that the host delivers
        self.failed = False
        self.reset()

    def set_text(self, text: str) -> None:
        self.text = text
        self.lines = self.whole_lines = text.removesuffix("\n").split("\n")
        self.is_exact = self.complete  # is every line here, and whole?
        if max(map(len, self.lines)) > LONG_LINE:
            self.is_exact = False
            self.lines = [abridge(line) for line in self.lines]
        self._keys: list[bytes] = []
        self._by_key: dict[bytes, list[int]] = {}
        self._severities: dict[bytes | int, int] = {}
        self._columns: dict[tuple[int, ...], list[list[str]] | None] = {}
        self._fields: dict[tuple[int, ...], list[fields.Field]] = {}

    def part(self, indexes: range) -> "LineSelection":
        """A copy of these lines, with the candidates that lie in them. The notes go to the first part."""
        start, stop = indexes.start, indexes.stop
        part = LineSelection("\n".join(self.whole_lines[start:stop]) + "\n", None if self.complete else self.numbers)
        part.numbers = self.numbers[start:stop]
        part.total = self.total if stop == len(self.lines) else part.numbers[-1]
        for name in ("repeats", "command", "always_keep", "max_bytes", "failed"):
            setattr(part, name, getattr(self, name))
        for old in self.candidates:
            if all(index in indexes for index in old.indexes) and (start == 0 or not old.note):
                moved = [index - start for index in old.indexes]
                group = [index - start for index in old.group if index in indexes]
                new = Candidate(old.rank, moved, group, old.width)
                new.note, new.kind, new.brief = old.note, old.kind, old.brief
                part.candidates.append(new)
        return part

    def reset(self) -> None:
        """Clear what the shapes have marked."""
        self.candidates: list[Candidate] = []
        self.unlisted: dict[str, int] = {}  # kind -> how many were not even made candidates
        self.claimed = bytearray(len(self.lines))
        self.groups: dict[int, tuple[str, str]] = {}  # index -> (a heading that lines share, the line's rest)
        self.keeps_indent = False
        self.failure_points: list[int] = []  # the lines that say that a program or a step has failed
        self.explained = False  # a shape has found why the command failed, so ordinary lines matter little
        self.budget = 0  # bytes, where a shape needs more than is usual

    def keep(
        self,
        rank: float,
        *indexes: int,
        group: Sequence[int] = (),
        width: int = WIDTH,
        kind: str = "",
        brief: str | None = None,
    ) -> None:
        """Propose lines. The last stands for the lines of `group`."""
        candidate = Candidate(rank, indexes, group, width)
        candidate.kind, candidate.brief = kind, brief
        self.candidates.append(candidate)

    def note(self, rank: float, text: str, kind: str = "", brief: str | None = None) -> None:
        candidate = Candidate(rank, ())
        candidate.note, candidate.kind, candidate.brief = text, kind, brief
        self.candidates.append(candidate)

    def claim(self, indexes: Iterable[int]) -> None:
        """Say that a shape has dealt with these lines, so that no later one looks at them."""
        for index in indexes:
            self.claimed[index] = 1

    def unclaimed(self) -> list[int]:
        """The lines that are neither blank nor claimed."""
        claimed = self.claimed
        return [i for i, line in enumerate(self.lines) if not claimed[i] and line and not line.isspace()]

    def sample(self, size: int = 60) -> list[str]:
        """Lines from all over the output, none of them blank."""
        return [line for line in self.lines[:: max(1, len(self.lines) // size) | 1] if line.strip()]

    def with_prefix(self, index: int) -> str:
        return self.prefixes[index] + self.lines[index] if self.prefixes else self.lines[index]

    def unabridged(self, index: int) -> str:
        return self.prefixes[index] + self.whole_lines[index] if self.prefixes else self.whole_lines[index]

    def columns(self, group: Sequence[int]) -> list[list[str]] | None:
        """The words of these lines by position, or None if the lines have different forms."""
        key = tuple(group)
        if key not in self._columns:
            has_owners = self.prefixes and self.prefixes[group[0]].lstrip("[@")[:1].isalpha()  # such as a pod's name
            line_at = self.with_prefix if has_owners else self.lines.__getitem__
            self._columns[key] = fields.split_columns(list(map(line_at, group)))
        return self._columns[key]

    def few_valued(self, group: Sequence[int]) -> list[fields.Field] | None:
        """The fields in which these lines differ and that take few values. None if the lines have different forms."""
        if (columns := self.columns(group)) is None:
            return None
        if (key := tuple(group)) not in self._fields:
            self._fields[key] = fields.few_valued_columns(columns)
        return self._fields[key]

    def with_lookalikes(self, group: Sequence[int]) -> list[int]:
        """These lines, and all that differ from one of them only in numbers and spaces, claimed or not."""
        if not self._by_key:
            exact: defaultdict[bytes, list[int]] = defaultdict(list)
            for index, key in enumerate(self.keys):
                exact[key].append(index)
            for key, indexes in exact.items():
                self._by_key.setdefault(key.translate(None, _SPACES), []).extend(indexes)
        keys = {key.translate(None, _SPACES) for key in {self._keys[index] for index in group}}
        return sorted(index for key in keys for index in self._by_key[key])

    def count(self, group: Sequence[int]) -> int:
        """How many lines of the output these stand for, with those that were not loaded."""
        return len(group) + (sum(self.repeats.get(index, 0) for index in group) if self.repeats else 0)

    @property
    def keys(self) -> list[bytes]:
        if not self._keys:
            self._keys = line_keys("\n".join(self.lines).encode(errors="replace"))
        return self._keys

    def severity(self, index: int) -> int:
        key = self._keys[index] if self._keys else index
        if (level := self._severities.get(key)) is None:
            level = self._severities[key] = severity.severity(self.lines[index])
        return level

    def is_problem(self, index: int) -> bool:
        return self.severity(index) >= severity.PROBLEM


def abridge(line: str) -> str:
    """A very long line cut down to its ends and the text round its error words."""
    if len(line) <= LONG_LINE:
        return line
    errors = [
        line[column - 60 : column + 140] for column in severity.error_columns(line, 1000) if column < len(line) - 400
    ]
    return " […] ".join([line[:900], *errors, line[-250:]])


def has_text(line: str) -> bool:
    return any(map(str.isalnum, line))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
