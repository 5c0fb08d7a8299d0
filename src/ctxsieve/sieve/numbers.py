"""Reading a column's cells as numbers, whichever marks it uses for thousands and decimals."""

from __future__ import annotations

from collections.abc import Collection

_SIGNS = str.maketrans("−\xa0\u202f'’", "-    ", "%$€£₩¥₹원円")
_MAX_CHARACTERS = 40


def readings(cells: Collection[str]) -> list[dict[str, float]]:
    """The cells that are numbers, with their values. There are two readings if `1,234` or `1.234` fits both."""
    by_point = _read(cells, ".", ",")
    text = "".join(cells)
    if "," not in text and "." not in text:
        return [by_point]
    by_comma = _read(cells, ",", ".")
    return [by_point, by_comma] if len(by_point) == len(by_comma) else [max(by_point, by_comma, key=len)]


def _read(cells: Collection[str], point: str, comma: str) -> dict[str, float]:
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
    return float("".join([first, *groups, "." * bool(fraction), fraction]))
