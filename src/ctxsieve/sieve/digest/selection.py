"""An output's lines, and the ranked candidates that the shapes propose for its digest."""

from collections.abc import Iterable, Sequence

from ctxsieve.sieve.digest import severity

# Ranks, most important first. Those before DETAIL may take a digest past its usual size.
SUMMARY, FAILURE, DETAIL, NOTABLE, COMMON, FILL = range(6)
WIDTH = 200
LONG_LINE = 4000

# Numbers that change a line's meaning are turned to letters, so that they survive in its key.
_HTTP_STATUSES = (b'" 5', b'" 4', b"s=5", b's":5')
_ZEROS = (b"\n0", b" 0 ", b" 0\n", b": 0", b"=0", b'":0', b'"0"')
_TO_LETTERS = bytes.maketrans(b"045", b"ZRS")


def line_keys(data: bytes) -> list[bytes]:
    """A key for each line, shared by lines that differ only in numbers and hex ids."""
    for digits in _HTTP_STATUSES + _ZEROS:
        if digits[0] in data and digits[1] in data:  # far quicker than looking for the pair
            data = data.replace(digits, digits.translate(_TO_LETTERS))
    return data.translate(None, b"0123456789abcdef").split(b"\n")


class Candidate:
    """Lines, or a note of our own, to be shown together or not at all."""

    __slots__ = ("count", "indexes", "kind", "note", "rank", "width")

    def __init__(self, rank: float, indexes: Sequence[int], count: int, width: int, kind: str, note: str) -> None:
        self.rank = rank
        self.indexes = indexes
        self.count = count
        self.width = width
        self.kind = kind
        self.note = note


class LineSelection:
    """Lines are addressed by index. Of a huge output only some are here, and `numbers` says which."""

    def __init__(self, text: str, numbers: Sequence[int] | None = None, total: int = 0) -> None:
        self.text = text
        self.lines = self.whole_lines = text.removesuffix("\n").split("\n")
        self.is_exact = numbers is None  # is every line here, and whole?
        if max(map(len, self.lines)) > LONG_LINE:
            self.is_exact = False
            self.lines = [abridge(line) for line in self.lines]
        self.complete = numbers is None  # is every line here?
        self.numbers = numbers or range(1, len(self.lines) + 1)
        self.total = max(total, self.numbers[-1])
        self.repeats: dict[int, int] = {}  # index -> how many lines like it were not loaded
        self.command = ""
        self.always_keep: Sequence[str] = ()  # the regular expressions of `sieve.keep`
        self.failed = False
        self._keys: list[bytes] = []
        self._severities: dict[bytes, int] = {}
        self.reset()

    def reset(self) -> None:
        """Clear what the shapes have marked."""
        self.candidates: list[Candidate] = []
        self.unlisted: dict[str, int] = {}  # kind -> how many were not even made candidates
        self.claimed = bytearray(len(self.lines))
        self.groups: dict[int, tuple[str, str]] = {}  # index -> (a heading that lines share, the line's rest)
        self.keeps_indent = False
        self.explained = False  # a shape has found why the command failed, so ordinary lines matter little
        self.budget = 0  # bytes, where a shape needs more than is usual

    def keep(self, rank: float, *indexes: int, count: int = 1, width: int = WIDTH, kind: str = "") -> None:
        """Propose lines. `count` is how many like them there are; `kind` names them in a note if they do not fit."""
        self.candidates.append(Candidate(rank, indexes, count, width, kind, ""))

    def note(self, rank: float, text: str, kind: str = "") -> None:
        self.candidates.append(Candidate(rank, (), 1, 0, kind, text))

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

    @property
    def keys(self) -> list[bytes]:
        if not self._keys:
            self._keys = line_keys("\n".join(self.lines).encode(errors="replace"))
        return self._keys

    def severity(self, index: int) -> int:
        key = self.keys[index]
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
