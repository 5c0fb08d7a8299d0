"""What a set of records holds, column by column, and which records stand out. For tables and JSON alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ctxsieve.core.units import shorten
from ctxsieve.sieve import signals

_MAX_CATEGORIES = 12
_EMPTY = frozenset(["", "null", "[]", "{}"])


class Column:
    """`summary` says what the cells hold, and `outliers` are (row, how alarming) pairs."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, self.cells = name, cells
        self.counts = Counter(cells)
        self.summary = ""
        self.outliers: list[tuple[int, int]] = []
        self.is_constant = len(self.counts) == 1
        if self.is_constant:
            return
        rows, commonest = len(cells), self.counts.most_common(1)[0][1]
        numbers = _numbers(self.counts)
        if len(self.counts) <= min(_MAX_CATEGORIES, max(2, rows // 3)) or commonest >= rows * 0.8:
            self._describe_categories()
        elif len(numbers) >= len(self.counts) * 0.9:
            self._describe_numbers(numbers)
        else:
            self._describe_text()

    def _describe_categories(self) -> None:
        common = self.counts.most_common()
        shown = common if len(common) <= 7 else common[:4] + common[-2:]
        more = f", {len(common) - len(shown)} more" if len(shown) < len(common) else ""
        self.summary = ", ".join(f"{shorten(value, 28) or '(empty)'} {count:,}" for value, count in shown) + more
        for value, count in common[:0:-1][:40]:
            level = signals.severity(value[:300])
            if level >= signals.TROUBLE or count <= max(1, len(self.cells) // 100) or count * 8 < common[0][1] < 100:
                self._flag(value, level, 3 if count <= 3 or level else 1)

    def _describe_numbers(self, numbers: dict[str, float]) -> None:
        ordered = sorted((cell for cell in self.cells if cell in numbers), key=numbers.__getitem__)
        self.summary = f"{ordered[0]} to {ordered[-1]}"
        low, high = (numbers[ordered[(len(ordered) - 1) * share // 100]] for share in (5, 95))
        for value in dict.fromkeys([*ordered[:-4:-1], *ordered[:3]]):
            number, reach = numbers[value], 3 * (high - low)
            if (
                number > high + reach
                or number < low - reach
                or number < 0 < low
                or (value.endswith("%") and number >= 90 > numbers[ordered[len(ordered) // 2]])
            ):
                self._flag(value, signals.WARNING, 1)
        for value in self.counts.keys() - numbers.keys():
            if self.counts[value] <= 3:
                self._flag(value, signals.WARNING, 1)

    def _describe_text(self) -> None:
        if all(cell[:4].isdigit() and cell[4:5] in ("-", "/") for cell in self.counts if cell not in _EMPTY):
            dates = sorted(self.counts.keys() - _EMPTY)
            self.summary = f"{dates[0][:16]} to {dates[-1][:16]}" if dates else ""
        elif " " in self.cells[0] or " " in self.cells[-1]:
            text = "\n".join(self.counts).lower().encode(errors="replace")
            alarming = len(self.counts) < 300 or any(stem in text for stem in signals.STEMS)
            levels = {value: signals.severity(value[:200]) for value in self.counts if alarming}
            for value in sorted(filter(levels.get, levels), key=lambda value: -levels[value])[:3]:
                self._flag(value, levels[value] - 1, 1)

    def _flag(self, value: str, level: int, most: int) -> None:
        at = -1
        for _ in range(min(most, self.counts[value])):
            at = self.cells.index(value, at + 1)
            self.outliers.append((at, level))


def outliers(columns: Sequence[Column]) -> dict[int, list[Column]]:
    """The rows that stand out and the columns in which they do, the most striking row first."""
    reasons: dict[int, list[Column]] = {}
    weight: dict[int, float] = {}
    for column in columns:
        for row, level in column.outliers:
            reasons.setdefault(row, []).append(column)
            weight[row] = weight.get(row, 0) + level + 1 / len(column.outliers)
    return {row: reasons[row] for row in sorted(reasons, key=lambda row: (-weight[row], row))}


def _numbers(values: Counter[str]) -> dict[str, float]:
    numbers, misses = {}, 0
    for value in values:
        # A comma marks thousands before three digits, and decimals otherwise.
        plain = value.replace(",", "" if value[-4:-3] == "," or "." in value else ".").strip("%$€£₩¥ ")
        try:
            if plain[-1:].isdigit():
                numbers[value] = float(plain)
                continue
        except ValueError:
            pass
        if (misses := misses + 1) > 10 + len(values) // 10:
            return {}
    return numbers
