"""Grouping lines by the template that they repeat, and rating how unusual each template is.

Lines are compared with their numbers masked. A word that few lines have is a wildcard, so lines that differ only in
a name or two share a template. A line is unusual if it puts words side by side that others do not.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.overflow import message_of
from ctxsieve.sieve.digest.selection import LineSelection

_MASK_AND_SPLIT = bytes.maketrans(b"123456789=:\"'[](){},;/|\t", b"0" * 9 + b" " * 15)
_REQUEST = lazy(r'"([A-Z]+ [^\s?]++)\S*+ HTTP/[\d.]+" (\d{3}) ')
_PLACE = lazy(r"[^\s/\\]*+[/\\][^:]*+(?::\d+)+: ")  # its path may have spaces, and so seem to have words
_CODE = lazy(r"\b[A-Z]{2,}+-?\d{3,}+:")
_NUMBER = b"0"
_WILDCARD = b"*"
_ZERO = ord("0")
_MAX_WORDS = 48
_MIN_VARIANTS = 4
_MIN_LINES_FOR_RARE_VALUES = 8
_MIN_LINES_FOR_EXTREMES = 30
_MIN_PLAIN_WORDS = 4
_END_PUNCTUATION = ":,.;!"
ROUTINE = 5  # a template with this many lines is routine

Counts = dict[int, int]  # for each line that no shape has claimed, how many lines share its template
Words = tuple[bytes, ...]
Pairs = frozenset[tuple[bytes, bytes]]  # the words that stand side by side


class LineTemplate:
    __slots__ = ("count", "members", "novelty", "pairs", "severity", "variants")

    def __init__(self, selection: LineSelection, severity: int, pairs: Pairs, wordings: list[list[int]]) -> None:
        self.severity = severity
        self.pairs = pairs
        self.variants = [members[0] for members in wordings]  # the first line of each wording
        self.members = sorted(chain.from_iterable(wordings))
        self.count = selection.count(self.members)
        self.novelty = 0.0

    @property
    def first(self) -> int:
        return self.variants[0]

    def take_in(self, others: list["LineTemplate"]) -> None:
        self.variants = sorted(chain(self.variants, *(other.variants for other in others)))
        self.members = sorted(chain(self.members, *(other.members for other in others)))
        self.count += sum(other.count for other in others)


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
        pairs = frozenset(zip((b"^", *form), (*form, b"$"), strict=True))
        if len(variants) >= _MIN_VARIANTS and _is_one_message(form, selection.lines[variants[0][1][0]]):
            found.append(LineTemplate(selection, level, pairs, [members for _, members in variants]))
        else:
            found += [LineTemplate(selection, level, pairs, [members]) for _, members in variants]
    found = _join_problems(selection, found)
    _rate_novelty(found)
    return sorted(found, key=lambda template: template.first)


def _is_one_message(form: Words, example: str) -> bool:
    """Do lines of this form agree in most of their words? Those of a logger's header do not count, since all do."""
    if form.count(_WILDCARD) > max(1, (len(form) - form.count(_NUMBER)) // 2):
        return False
    message = form[len(masked(example.removesuffix(message_of(example)))) :]
    words = [word for word in message if word == _WILDCARD or word.lower() != word.upper() or not word.isascii()]
    names = words.count(_WILDCARD)
    return not names or len(words) - names >= max(names, 2 if words[0] == _WILDCARD else 1)


def _join_problems(selection: LineSelection, found: list[LineTemplate]) -> list[LineTemplate]:
    """Errors or warnings with the same plain words and code are one kind, whatever paths and names they hold."""
    kinds: dict[object, list[LineTemplate]] = {}
    for template in found:
        line = selection.lines[template.first][:600]
        words = _plain_words(line) if template.severity else ()
        kind = (template.severity, words, *_CODE.findall(line)) if len(words) >= _MIN_PLAIN_WORDS else template
        kinds.setdefault(kind, []).append(template)
    for first, *others in kinds.values():
        if others:
            first.take_in(others)
    return [same[0] for same in kinds.values()]


def _plain_words(line: str) -> tuple[str, ...]:
    place = _PLACE.match(line)
    message = line[place.end() :] if place else message_of(line)
    return tuple(filter(str.isalpha, [word.rstrip(_END_PUNCTUATION) for word in message[:400].split()]))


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


def totals_by_status(selection: LineSelection) -> str:
    """If this is an access log, how many requests got each status."""
    if " HTTP/" not in selection.text or not selection.complete:
        return ""
    statuses = Counter(status for _, status in _REQUEST.findall(selection.text))
    if statuses.total() < _MIN_LINES_FOR_EXTREMES:
        return ""
    return "requests by status: " + ", ".join(f"{status} ×{count:,}" for status, count in sorted(statuses.items()))


def outliers(selection: LineSelection, members: list[int]) -> list[int]:
    """Those of a template's lines that have a rare value in a field, or a number far above the others'."""
    if len(members) < _MIN_LINES_FOR_RARE_VALUES:
        return []
    columns = selection.columns(members)
    if columns is None:  # compare the lines that have the same form
        by_key: dict[bytes, list[int]] = {}
        for index in members:
            by_key.setdefault(selection.keys[index], []).append(index)
        aligned = [same for same in by_key.values() if len(same) < len(members)]
        return [index for same in aligned for index in outliers(selection, same)]
    few_valued = sorted(selection.few_valued(members) or (), key=lambda field: len(field.counts))
    rows = [row for field in few_valued for row in field.rare_rows()]
    if len(members) >= _MIN_LINES_FOR_EXTREMES:
        rows += [row for column in columns for row in _extreme_rows(column)]
    return [members[row] for row in dict.fromkeys(rows)]


def _extreme_rows(column: list[str]) -> list[int]:
    label = column[0][: column[0].rfind("=") + 1]
    if not column[0][len(label) :][:1].isdigit():
        return []
    try:
        values = {cell: float(cell.removeprefix(label).rstrip("msBKMG%")) for cell in set(column)}
    except ValueError:
        return []
    ordered = sorted(column, key=values.__getitem__)
    usual = values[ordered[len(ordered) * 97 // 100 - 1]]
    return [column.index(ordered[-1])] if values[ordered[-1]] > 8 * usual > 0 else []
