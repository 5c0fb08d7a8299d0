"""What a set of records holds, column by column, and which records stand out. For tables and JSON alike."""

from collections import Counter
from collections.abc import Collection, Sequence

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.shapes import roles

_SIGNS = str.maketrans("−\xa0\u202f'’", "-    ", "%$€£₩¥₹원円")
_MAX_CHARACTERS = 40
_MAX_CATEGORIES = 12
_MAX_STATES = 30
_MAX_FLAGGED = 40
_DATE = lazy(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")
_ZEROS = str.maketrans("123456789", "0" * 9)


class Column:
    """`summary` says what the cells hold, and `outliers` are (row, severity) pairs."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name = name
        self.cells = cells
        self.counts = Counter(cells)
        self.summary = ""
        self.outliers: list[tuple[int, int]] = []
        self.is_constant = len(self.counts) == 1
        self.is_category = False  # it takes few values
        self.is_state = False  # and they say how each record fares
        if self.is_constant:
            return
        rows = len(cells)
        self._is_judged = roles.can_report_trouble(name) and roles.role(name) != roles.MESSAGE
        most = _MAX_STATES if roles.role(name) == roles.STATE and not cells[0][:1].isdigit() else _MAX_CATEGORIES
        if len(self.counts) <= min(most, max(2, rows // 3)) or max(self.counts.values()) >= rows * 0.8:
            self._describe_categories(most)
        elif len((numbers := _readings(self.counts))[0]) >= len(self.counts) * 0.9:
            self._describe_numbers(numbers[0], numbers[-1])
        else:
            self._describe_text()

    def _describe_categories(self, most: int) -> None:
        common = self.counts.most_common()
        levels = {value: self._level(value) for value, _ in common[:most] + common[most:][-_MAX_FLAGGED:]}
        shown = common if len(common) <= most else common[:4] + [p for p in common[4:] if levels.get(p[0])][:6]
        self.is_category = all(len(value) <= 60 for value, _ in shown)
        self.is_state = self.is_category and (self._is_judged or max(levels.values()) >= severity.PROBLEM)
        if self.is_category or 1 < len(shown) <= 4:
            more = f", {len(common) - len(shown):,} more" if len(shown) < len(common) else ""
            self.summary = ", ".join(f"{shorten(value, 60) or '(empty)'} {count:,}" for value, count in shown) + more
        for value, count in common[::-1][:_MAX_FLAGGED]:
            level = levels.get(value, severity.INFO)
            is_rare = count <= max(3, len(self.cells) // 20) and count * 8 <= common[0][1]
            is_rare = is_rare or (count == 1 and len(self.cells) >= 8 * len(common))
            if level or is_rare or (self.is_state and count <= 5 and count * 4 <= common[0][1]):
                is_each_wanted = count <= (_MAX_FLAGGED if level >= severity.PROBLEM else 5)
                self._flag(value, level, count if is_each_wanted else 1 + level)

    def _level(self, value: str) -> int:
        if self._is_judged:
            return roles.trouble(self.name, value)
        if value[:1].isdigit() and " " not in value:
            return severity.INFO
        return severity.severity(value[:300])

    def _describe_numbers(self, numbers: dict[str, float], alternative: dict[str, float]) -> None:
        ordered = sorted(filter(numbers.__contains__, self.cells), key=numbers.__getitem__)
        self.summary = f"{ordered[0]} to {ordered[-1]}"
        if alternative is not numbers:
            span = " to ".join(end(alternative, key=alternative.__getitem__) for end in (min, max))
            if span != self.summary:
                self.summary += f" if the decimal mark is a point, else {span}"
        others = [value for value in self.counts if value not in numbers]
        if unread := sum(self.counts[value] for value in others if value not in roles.EMPTY):
            self.summary += f", and {unread:,} not read as numbers"
        low, high = (numbers[ordered[(len(ordered) - 1) * share // 100]] for share in (5, 95))
        reach = 3 * (high - low)
        for value in dict.fromkeys([*ordered[:-4:-1], *ordered[:3]]):
            number = numbers[value]
            is_nearly_full = value.endswith("%") and number >= 90 > numbers[ordered[len(ordered) // 2]]
            if number > high + reach or number < low - reach or number < 0 < low or is_nearly_full:
                self._flag(value, severity.WARNING, 1)
        for value in [value for value in others if self.counts[value] <= 3][:_MAX_FLAGGED]:
            self._flag(value, severity.WARNING, 1)

    def _describe_text(self) -> None:
        if all(cell[:4].isdigit() and cell[4:5] in ("-", "/") for cell in self.counts if cell not in roles.EMPTY):
            self.summary = _date_range([cell for cell in self.counts if cell not in roles.EMPTY])
            return
        if len(self.counts) * 2 <= len(self.cells) and len(max(self.counts, key=len)) <= 120:
            common = self.counts.most_common(_MAX_CATEGORIES // 2)
            self.summary = ", ".join(f"{shorten(value, 60) or '(empty)'} {count:,}" for value, count in common)
            self.summary += f", {rest:,} more" if (rest := len(self.counts) - len(common)) else ""
        if " " in self.cells[0] or " " in self.cells[-1]:
            text = "\n".join(self.counts).lower().encode(errors="replace")
            may_have_errors = len(self.counts) < 300 or any(stem in text for stem in severity.STEMS)
            kinds = {value[:200].translate(_ZEROS): value for value in reversed(self.counts) if may_have_errors}
            levels = {value: severity.severity(value[:200]) for value in reversed(kinds.values())}
            for value in sorted(filter(levels.get, levels), key=lambda value: -levels[value])[:8]:
                self._flag(value, levels[value] - 1, 1)

    def _flag(self, value: str, level: int, max_rows: int) -> None:
        row = -1
        for _ in range(min(max_rows, self.counts[value])):
            row = self.cells.index(value, row + 1)
            self.outliers.append((row, level))


def outliers(columns: Sequence[Column]) -> dict[int, list[Column]]:
    """The rows that stand out and the columns in which they do: the most unusual first, and one of each value early."""
    reasons: dict[int, list[Column]] = {}
    weight: dict[int, float] = {}
    for column in columns:
        seen: Counter[str] = Counter()
        for row, level in column.outliers:
            seen[column.cells[row]] += 1
            reasons.setdefault(row, []).append(column)
            weight[row] = weight.get(row, 0) + (level + 1 / len(column.outliers)) / seen[column.cells[row]]
    return {row: reasons[row] for row in sorted(reasons, key=lambda row: (-weight[row], row))}


def _date_range(cells: list[str]) -> str:
    """The first and last of these dates. Unless all are spelt alike, their text does not sort, so only days count."""
    if len({cell[:19].translate(_ZEROS) for cell in cells}) == 1 and not any("M" in cell.upper() for cell in cells):
        return f"{min(cells)[:16]} to {max(cells)[:16]}"
    days = [(*map(int, found.groups()), found[0]) for found in map(_DATE.match, cells) if found]
    return f"{min(days)[-1]} to {max(days)[-1]}" if days and len(days) == len(cells) else ""


def _readings(cells: Collection[str]) -> list[dict[str, float]]:
    """The cells that are numbers, with their values. There are two readings if `1,234` or `1.234` fits both."""
    by_point = _read_numbers(cells, ".", ",")
    text = "".join(cells)
    if "," not in text and "." not in text:
        return [by_point]
    by_comma = _read_numbers(cells, ",", ".")
    return [by_point, by_comma] if len(by_point) == len(by_comma) else [max(by_point, by_comma, key=len)]


def _read_numbers(cells: Collection[str], point: str, comma: str) -> dict[str, float]:
    numbers: dict[str, float] = {}
    misses = 10 + len(cells) // 10
    for cell in cells:
        try:
            numbers[cell] = _number(cell, point, comma)
        except ValueError:
            if (misses := misses - 1) < 0:
                return {}
    return numbers


def _number(cell: str, point: str, comma: str) -> float:
    if len(cell) > _MAX_CHARACTERS:
        raise ValueError
    if cell.isdigit():
        return int(cell)  # a long id is more exact than a float
    if cell.replace(point, "", 1).isdigit():
        return float(cell.replace(point, "."))
    plain = cell.translate(_SIGNS).strip()
    if plain[:1] + plain[-1:] == "()":  # a ledger's negative
        plain = "-" + plain[1:-1].strip()
    whole, _, fraction = plain.partition(point)
    first, *groups = whole.replace(" ", comma).split(comma)
    grouped = not groups or (len(groups[-1]) == 3 and 0 < len(first.lstrip("+-0")) <= 3 and min(map(len, groups)) > 1)
    if not (grouped and plain[-1:].isdigit()) or "_" in plain:
        raise ValueError
    return float("".join([first, *groups, "." if fraction else "", fraction]))
