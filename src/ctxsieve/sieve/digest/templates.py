"""Grouping lines by the template that they repeat, and rating how unusual each template is.

Lines are compared with their numbers masked. A word that few lines have is a wildcard, so lines that differ only in
a name or two share a template. A line is unusual if it puts words side by side that others do not.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import LineSelection

_MASK_AND_SPLIT = bytes.maketrans(b"123456789=:\"'[](){},;/|\t", b"0" * 9 + b" " * 15)
_SPLIT = bytes.maketrans(b"=\"'[](){},;|\t", b" " * 13)
_REQUEST = lazy(r'"([A-Z]+ [^\s?]++)\S*+ HTTP/[\d.]+" (\d{3}) ')
_NUMBER = b"0"
_WILDCARD = b"*"
_ZERO = ord("0")
_MAX_WORDS = 48
_MIN_VARIANTS = 4
_OUTLIER_SAMPLE = 30

Words = tuple[bytes, ...]
Pairs = frozenset[tuple[bytes, bytes]]  # the words that stand side by side


class LineTemplate:
    __slots__ = ("count", "members", "novelty", "pairs", "severity", "variants")

    def __init__(self, selection: LineSelection, severity: int, pairs: Pairs, wordings: list[list[int]]) -> None:
        self.severity = severity
        self.pairs = pairs
        self.variants = [members[0] for members in wordings]  # the first line of each wording
        self.members = list(chain.from_iterable(wordings))
        self.count = len(self.members)
        if selection.repeats:
            self.count += sum(selection.repeats.get(index, 0) for index in self.members)
        self.novelty = 0.0

    @property
    def first(self) -> int:
        return self.variants[0]


def masked(line: str) -> Words:
    if " HTTP/" in line and (request := _REQUEST.search(line)):
        # In an access log, who asked varies freely and would split every template.
        return (*masked(request[1]), request[2].encode())
    words = line.encode(errors="replace").translate(_MASK_AND_SPLIT).split(None, _MAX_WORDS)[:_MAX_WORDS]
    return tuple([_NUMBER if _ZERO in word else word for word in words])


def find_templates(selection: LineSelection, indexes: Sequence[int]) -> list[LineTemplate]:
    """The templates of these lines, in the order in which they first appear."""
    by_key: dict[bytes, list[int]] = {}
    keys = selection.keys
    for index in indexes:
        by_key.setdefault(keys[index], []).append(index)
    wordings: dict[tuple[int, Words], list[int]] = {}
    for members in by_key.values():
        wordings.setdefault((selection.severity(members[0]), masked(selection.lines[members[0]])), []).extend(members)

    uses = Counter(chain.from_iterable([set(words) for _, words in wordings]))
    for (_, words), members in wordings.items():
        if len(members) > _MIN_VARIANTS:
            uses.update(dict.fromkeys(words, len(members)))
    min_uses = max(_MIN_VARIANTS, len(indexes) // 25)
    fixed = {word for word, count in uses.items() if count >= min_uses} | {_NUMBER}

    forms: dict[tuple[int, Words], list[tuple[Words, list[int]]]] = {}
    for (level, words), members in wordings.items():
        form = tuple([word if word in fixed else _WILDCARD for word in words])
        forms.setdefault((level, form), []).append((words, members))
    found: list[LineTemplate] = []
    for (level, form), variants in forms.items():
        named = len(form) - form.count(_NUMBER)
        pairs = frozenset(zip((b"^", *form), (*form, b"$"), strict=True))
        if len(variants) >= _MIN_VARIANTS and form.count(_WILDCARD) <= max(1, named * 0.5):
            found.append(LineTemplate(selection, level, pairs, [members for _, members in variants]))
        else:
            found += [LineTemplate(selection, level, pairs, [members]) for _, members in variants]
    _rate_novelty(found)
    return sorted(found, key=lambda template: template.first)


def _rate_novelty(found: list[LineTemplate]) -> None:
    sizes: dict[Pairs, int] = {}
    for template in found:
        sizes[template.pairs] = sizes.get(template.pairs, 0) + template.count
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
    for template in found:
        template.novelty = novelty[template.pairs]


def outliers(selection: LineSelection, template: LineTemplate) -> list[int]:
    """Lines of a common template with a number far above the others', or off a value that nearly all share."""
    if len(template.members) < _OUTLIER_SAMPLE:
        return []
    text = "\n".join([selection.lines[index] for index in template.members]).encode(errors="replace")
    rows = [line.split() for line in text.translate(_SPLIT).split(b"\n")]
    width = len(rows[len(rows) // 2])
    aligned = [(row, index) for row, index in zip(rows, template.members, strict=True) if len(row) == width]
    if len(aligned) < _OUTLIER_SAMPLE:
        return []
    odd = []
    for column in zip(*(row for row, _ in aligned), strict=True):
        if column[0][-1:].isdigit() or column[0][:1].isdigit():
            odd += [aligned[position][1] for position in _outlying_cells(column)]
    return odd


def _outlying_cells(column: Sequence[bytes]) -> list[int]:
    distinct = set(column)
    if 1 < len(distinct) <= 6:
        counts = Counter(column)
        rare = [column.index(value) for value, count in counts.items() if count * 50 <= len(column)]
        # A counter or a clock that has just ticked over is not odd.
        return [row for row in rare if column[row] not in (column[0], column[-1])] if len(rare) <= 2 else []
    try:
        values = [float(cell.rstrip(b"msBKMG%")) for cell in column]
    except ValueError:
        return []
    ordered = sorted(values)
    usual = ordered[len(ordered) * 97 // 100 - 1]
    return [values.index(ordered[-1])] if ordered[-1] > 8 * usual > 0 else []
