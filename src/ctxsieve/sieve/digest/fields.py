"""Comparing lines of one form field by field. Every count of similar lines that a digest prints comes from here."""

from collections import Counter
from collections.abc import Sequence

from ctxsieve.core.lazy_regex import lazy

_COMMA_IN_TIME = lazy(r",(?<=\d:\d\d,)(?=\d{3}[^\d,\n])")  # as in `10:25:17,446 INFO`, but not in a row of CSV
_SEPARATORS_TO_SPACES = bytes.maketrans(b",;|()[]{}<>\0", b" " * 12)
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_DIGITS_TO_HASH = bytes.maketrans(b"0123456789", b"#" * 10)
_LINE_END = "\0"
_FEW_VALUES = 8
MAX_VALUES = 16  # a field with more is an id or a measurement, unless most lines agree on one value
_MAX_LISTED_FIELDS = 4
_VALUE_WIDTH = 40


class Field:
    """A column of words that takes few values, such as a status or a count of failures."""

    def __init__(self, position: int, label: str, values: Sequence[str]) -> None:
        self.position = position
        self.label = label  # the word before it, if that ends in a colon
        self.values = values
        self.counts = Counter(values)

    def __str__(self) -> str:
        common = self.counts.most_common()
        listed = common if len(common) <= MAX_VALUES else common[:1] + common[-4:]
        parts = [
            _shortened(value) if common[0][1] == 1 else f"{_shortened(value)} ×{count:,}" for value, count in listed
        ]
        if len(listed) < len(common):
            parts.append(f"{len(common) - len(listed):,} other values")
        return f"{self.label} {', '.join(parts)}".lstrip()

    def rare_rows(self) -> list[int]:
        """The first row of each value that few rows have, the rarest first."""
        total = len(self.values)
        common = self.counts.most_common()
        is_dominated = common[0][1] * 4 >= total * 3
        rare = [value for value, count in common[:0:-1] if is_dominated or count * 8 * len(common) <= total]
        return [self.values.index(value) for value in rare[:_FEW_VALUES]]


def split_columns(lines: Sequence[str]) -> list[list[str]] | None:
    """The first word of every line, then the second, and so on. None unless all have the same number of words."""
    text = "\n".join(lines)
    if "," in text[:100] and _COMMA_IN_TIME.search(text, 0, 104):
        text = _COMMA_IN_TIME.sub(".", text)
    data = text.encode(errors="replace").translate(_SEPARATORS_TO_SPACES, b"\"'")
    words = (data + b"\n").replace(b"\n", b" \0 ").decode().split()
    width = words.index(_LINE_END) + 1
    if len(words) != width * len(lines) or words[width - 1 :: width].count(_LINE_END) != len(lines):
        return None
    return [words[position::width] for position in range(width - 1)]


def few_valued(lines: Sequence[str]) -> list[Field] | None:
    """The fields in which these lines differ and that take few values. None if the lines have different forms."""
    columns = split_columns(lines)
    return None if columns is None else few_valued_columns(columns)


def few_valued_columns(columns: list[list[str]]) -> list[Field]:
    found = []
    for position, column in enumerate(columns):
        if column.count(column[0]) == len(column) or is_time(column[0]):
            continue
        # `users_7` and `orders_9` are two kinds of name, and `25ms` and `3s` two kinds of number.
        values = column if _takes_few_values(column) else _without_numbers(column)
        if values is column or (values.count(values[0]) < len(values) and _takes_few_values(values)):
            before = columns[position - 1][0] if position and len(set(columns[position - 1])) == 1 else ""
            found.append(Field(position, before if before.endswith(":") and before[:1].isalpha() else "", values))
    return found


def describe(count: int, fields: list[Field] | None, words_differ: bool) -> str:
    """What to print after a line that stands for `count` lines, which differ in `fields`."""
    if fields is None:
        return f"[×{count:,} of this kind]"
    if not fields:
        return f"[×{count:,} similar]" if words_differ else f"[×{count:,} alike]"
    # A field in which one line stands out comes before one in which every line is different.
    ordered = sorted(fields, key=lambda field: min(field.counts.values()) / max(field.counts.values()))
    listed = sorted(ordered[:_MAX_LISTED_FIELDS], key=lambda field: field.position)
    more = f"; {len(fields) - len(listed)} more fields differ" if len(listed) < len(fields) else ""
    return f"[×{count:,}, with {'; '.join(map(str, listed))}{more}]"


def differ_in_words(lines: Sequence[str]) -> bool:
    """Do these lines differ in more than numbers, hex ids and spacing?"""
    return len(set("\n".join(lines).encode(errors="replace").translate(None, b"0123456789abcdef., -").split(b"\n"))) > 1


def is_time(word: str) -> bool:
    form = word.translate(_DIGITS_TO_ZERO)
    return "0:00:00" in form or "0000-00-00" in form or "0000/00/00" in form


def _without_numbers(column: list[str]) -> list[str]:
    """The words with a # for each number."""
    text = "\n".join(column).encode().translate(_DIGITS_TO_HASH)
    while b"##" in text or b"#.#" in text:
        text = text.replace(b"##", b"#").replace(b"#.#", b"#")
    return text.decode().split("\n")


def _takes_few_values(column: list[str]) -> bool:
    distinct = len(set(column))
    if distinct <= _FEW_VALUES or (distinct <= MAX_VALUES and distinct * 5 <= len(column)):
        return True
    return distinct * 4 <= len(column) and max(Counter(column).values()) * 4 >= len(column) * 3


def _shortened(value: str) -> str:
    return value if len(value) <= _VALUE_WIDTH else f"{value[:12]}…{value[13 - _VALUE_WIDTH :]}"
