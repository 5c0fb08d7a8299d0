"""What a digest says of the things that it has no room for: how many there are, and each in a few words."""

from collections import Counter
from collections.abc import Container

from ctxsieve.core.formatting import byte_size, shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import FILL, Candidate, LineSelection

# What a logger puts before its message: times, ids, the level, the thread, the logger's own name.
_HEADER = lazy(
    r"(?:\s*+(?:\[[^\]]*+\]:?|\([^)]*+\)|[^\s\d]*+\d\S*+|[-|:]++|[A-Z][a-z]{2}(?= +\d)|[a-z]\w*+(?:\.[a-z]\w*+){2,}:?"
    r"|INFO|WARN(?:ING)?|ERROR|DEBUG|SEVERE)(?=\s))*+(?: ?(?:Caused by: )?(?:[a-z]\w*+\.)++(?=[A-Z]))?"
)
_NO_DIGITS = str.maketrans("", "", "0123456789")
_WIDTH = 100
_MAX_NAMED = 80
_MAX_KINDS = 12


def message_of(line: str) -> str:
    """A log line without its header, but with the spaces after that."""
    header = _HEADER.match(line, 0, 300)
    return line[header.end() :] if header else line


class Overflow:
    """The candidates that did not fit, the most important first. `shown` has the lines that did."""

    def __init__(self, selection: LineSelection, missed: list[Candidate], shown: Container[int]) -> None:
        self.counts = Counter(selection.unlisted)
        for candidate in missed:
            self.counts[candidate.kind] += max(1, sum(index not in shown for index in candidate.group))
        self._briefs: dict[str, tuple[Candidate, str]] = {}  # by their words without the numbers
        for candidate in [candidate for candidate in missed if candidate.brief is not None][:_MAX_NAMED]:
            if candidate.note:
                text = shorten(candidate.brief or "", _WIDTH)
                self._briefs.setdefault(text, (candidate, text))
            elif (index := candidate.indexes[-1]) not in shown:
                text = shorten(candidate.brief or message_of(selection.lines[index]), _WIDTH)
                brief = f"line {selection.numbers[index]}: {text}"
                self._briefs.setdefault(text.translate(_NO_DIGITS), (candidate, brief))

    def size(self, before_rank: float = FILL) -> int:
        """The bytes that it would take to name them."""
        return sum(byte_size(brief) + 2 for candidate, brief in self._briefs.values() if candidate.rank < before_rank)

    def notes(self, room: int) -> list[str]:
        """A note for each kind, with names that take at most `room` bytes in all.

        Each count is a lower bound, since what is shown may also stand for things that are not.
        """
        named: dict[str, list[str]] = {}
        for candidate, brief in self._briefs.values():
            if (room := room - byte_size(brief) - 2) >= 0:
                named.setdefault(candidate.kind, []).append(brief)
        notes = []
        for kind, count in self.counts.items():
            examples = f", such as {'; '.join(named[kind])}" if kind in named else ""
            notes += [f"not shown: at least {count:,} more {kind[:200]}{examples}"] if count else []
        return notes[:_MAX_KINDS]
