"""Finding the families of lines that repeat, and how unusual each family is.

Lines are compared with their numbers masked. A word that few lines have is a blank to be filled, so lines that
differ only in a name or two are one family. A line is unusual if it puts words side by side that others do not.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import LineSelection

_APART = bytes.maketrans(b"123456789=:\"'[](){},;/|\t", b"0" * 9 + b" " * 15)
_REQUEST = lazy(r'"([A-Z]+ [^\s?]++)\S*+ HTTP/[\d.]+" (\d{3}) ')
_NUMBER, _BLANK = b"0", b"*"
_MAX_WORDS = 48
_MIN_VARIANTS = 4
_OUTLIER_SAMPLE = 30

Words = tuple[bytes, ...]
Pairs = frozenset[tuple[bytes, bytes]]  # the words that stand side by side


class LineTemplate:
    __slots__ = ("count", "members", "novelty", "pairs", "severity", "variants")

    def __init__(self, severity: int) -> None:
        self.severity = severity
        self.variants: list[int] = []  # the first line of each wording
        self.members: list[int] = []
        self.count = 0
        self.pairs: Pairs = frozenset()
        self.novelty = 0.0

    @property
    def first(self) -> int:
        return self.variants[0]


def masked(line: str) -> Words:
    if " HTTP/" in line and (request := _REQUEST.search(line)):
        # In an access log, who asked varies freely and would split every family.
        return (*masked(request[1]), request[2].encode())
    words = line.encode(errors="replace").translate(_APART).split(None, _MAX_WORDS)[:_MAX_WORDS]
    return tuple([_NUMBER if 48 in word else word for word in words])


def families(sheet: LineSelection, indexes: Sequence[int]) -> list[LineTemplate]:
    """The families among these lines, in the order in which they first appear."""
    by_key: dict[bytes, list[int]] = {}
    keys = sheet.keys
    for index in indexes:
        by_key.setdefault(keys[index], []).append(index)
    wordings: dict[tuple[int, Words], list[int]] = {}
    for members in by_key.values():
        wordings.setdefault((sheet.severity(members[0]), masked(sheet.lines[members[0]])), []).extend(members)

    uses = Counter(chain.from_iterable([set(words) for _, words in wordings]))
    for (_, words), members in wordings.items():
        if len(members) > _MIN_VARIANTS:
            uses.update(dict.fromkeys(words, len(members)))
    least = max(_MIN_VARIANTS, len(indexes) // 25)
    fixed = {word for word, count in uses.items() if count >= least} | {_NUMBER}

    forms: dict[tuple[int, Words], list[tuple[Words, list[int]]]] = {}
    for (level, words), members in wordings.items():
        form = tuple([word if word in fixed else _BLANK for word in words])
        forms.setdefault((level, form), []).append((words, members))
    found: list[LineTemplate] = []
    for (level, form), variants in forms.items():
        named = len(form) - form.count(_NUMBER)
        pairs = frozenset(zip((b"^", *form), (*form, b"$"), strict=True))
        if len(variants) >= _MIN_VARIANTS and form.count(_BLANK) <= max(1, named * 0.5):
            found.append(_family(sheet, level, pairs, [members for _, members in variants]))
        else:
            found += [_family(sheet, level, pairs, [members]) for _, members in variants]
    _rate(found)
    return sorted(found, key=lambda family: family.first)


def _family(sheet: LineSelection, level: int, pairs: Pairs, variants: list[list[int]]) -> LineTemplate:
    family = LineTemplate(level)
    family.variants = [members[0] for members in variants]
    family.members = list(chain.from_iterable(variants))
    family.count = len(family.members)
    if sheet.repeats:
        family.count += sum(sheet.repeats.get(index, 0) for index in family.members)
    family.pairs = pairs
    return family


def _rate(found: list[LineTemplate]) -> None:
    sizes: dict[Pairs, int] = {}
    for family in found:
        sizes[family.pairs] = sizes.get(family.pairs, 0) + family.count
    uses: dict[tuple[bytes, bytes], int] = {}
    for pairs, size in sizes.items():
        for pair in pairs:
            uses[pair] = uses.get(pair, 0) + size
    total = sum(sizes.values())
    surprise = {pair: math.log(total / count) for pair, count in uses.items()}
    novelty = {}
    for pairs in sizes:
        values = list(map(surprise.__getitem__, pairs))
        novelty[pairs] = max(values) + math.fsum(values) / len(values)  # a plain sum depends on the set's order
    for family in found:
        family.novelty = novelty[family.pairs]


def odd_members(sheet: LineSelection, family: LineTemplate) -> list[int]:
    """Lines of a big family with a number far above the others', or off a value that nearly all share."""
    if len(family.members) < _OUTLIER_SAMPLE:
        return []
    text = "\n".join([sheet.lines[index] for index in family.members]).encode(errors="replace")
    rows = [line.split() for line in text.translate(_NUMBERS_APART).split(b"\n")]
    width = len(rows[len(rows) // 2])
    even = [(row, index) for row, index in zip(rows, family.members, strict=True) if len(row) == width]
    if len(even) < _OUTLIER_SAMPLE:
        return []
    odd = []
    for column in zip(*(row for row, _ in even), strict=True):
        if 48 <= column[0][-1] <= 57 or 48 <= column[0][0] <= 57:
            odd += [even[at][1] for at in _odd_cells(column)]
    return odd


_NUMBERS_APART = bytes.maketrans(b"=\"'[](){},;|\t", b" " * 13)


def _odd_cells(column: Sequence[bytes]) -> list[int]:
    distinct = set(column)
    if 1 < len(distinct) <= 6:
        counts = Counter(column)
        rare = [column.index(value) for value, count in counts.items() if count * 50 <= len(column)]
        # A counter or a clock that has just ticked over is not odd.
        return [at for at in rare if column[at] not in (column[0], column[-1])] if len(rare) <= 2 else []
    try:
        values = [float(cell.rstrip(b"msBKMG%")) for cell in column]
    except ValueError:
        return []
    ordered = sorted(values)
    usual = ordered[len(ordered) * 97 // 100 - 1]
    return [values.index(ordered[-1])] if ordered[-1] > 8 * usual > 0 else []
