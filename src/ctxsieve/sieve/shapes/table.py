"""CSV and other tables: the header, a few rows, what each column holds, and the rows that stand out."""

from __future__ import annotations

from collections.abc import Callable

from ctxsieve.core.patterns import lazy
from ctxsieve.sieve.sheet import COMMON, DETAIL, FAILURE, NOTABLE, VERDICT, Sheet

_SEPARATORS = ("\t", "|", "│", ";", ",")
_RULE = lazy(r"[-=+|:─┼├┤ ]{6,}$")
_WIDE_SPACE = lazy(r"\s{2,}")
_TITLE_ROWS = 8
_Splitter = Callable[[str], list[str]]


def mark(sheet: Sheet) -> bool:
    found = _header(sheet) if sheet.complete else None
    if not found:
        return False
    header, split = found
    names = split(sheet.lines[header])
    rows = {}
    for index in range(header + 1, len(sheet.lines)):
        cells = split(sheet.lines[index])
        if len(cells) == len(names) and any(cells) and not _RULE.match(sheet.lines[index]):
            rows[index] = cells
    if len(rows) < 10:
        return False
    from ctxsieve.sieve import records

    indexes = list(rows)
    sheet.claim([header, *indexes])
    columns = [records.Column(*pair) for pair in zip(names, zip(*rows.values(), strict=True), strict=True)]
    sheet.note(VERDICT, f"table of {len(rows):,} rows, {len(names)} columns")
    sheet.keep(VERDICT, header, width=700)
    sheet.keep(FAILURE, indexes[0], width=300)
    for place, column in enumerate(column for column in columns if column.summary):
        sheet.note(DETAIL + 0.5 + place * 0.08 - bool(column.outliers) * 0.4, f"{column.name}: {column.summary}")
    for place, row in enumerate(records.outliers(columns)):
        sheet.keep(FAILURE + 0.5 if place < 4 else DETAIL + place * 0.1, indexes[row], width=300)
    sheet.keep(NOTABLE, indexes[-1])
    for place, index in enumerate(indexes[1:4]):
        sheet.keep(COMMON - 0.8 + place * 0.4, index)
    return True


def _header(sheet: Sheet) -> tuple[int, _Splitter] | None:
    """The header's line, past any title rows, and how to split a row."""
    sample = [line for line in sheet.sample(24)[1:] if not _RULE.match(line)]
    if len(sample) < 5:
        return None
    for index, line in enumerate(sheet.lines[: min(_TITLE_ROWS, len(sheet.lines) - 1)]):
        for split in _splitters(line, sheet.lines[index + 1]):
            names = split(line)
            named = [name for name in names if name and len(name) < 60 and not name[0].isdigit()]
            if len(names) < 2 or len(set(named)) < max(2, len(names) - 1) or _RULE.match(line):
                continue
            rows = [cells for cells in map(split, sample) if len(cells) == len(names)]
            # The first line of a log has cells that come again below; a header has none.
            repeated = sum(any(map(str.__eq__, cells, names)) for cells in rows if cells != names)
            if len(rows) >= len(sample) * 0.75 and repeated <= 1 and sheet.keys.count(sheet.keys[index]) <= 3:
                return index, split
    return None


def _splitters(header: str, below: str) -> list[_Splitter]:
    found = [_delimited(separator) for separator in _SEPARATORS if separator in header]
    if (header.isupper() and ":" not in header) or (_RULE.match(below) and " " in below.strip()):
        found.append(lambda line: _WIDE_SPACE.split(line.strip()))
        found.append(lambda line: line.split(None, len(header.split()) - 1))
    return found


def _delimited(separator: str) -> _Splitter:
    def split(line: str) -> list[str]:
        if separator in "|│":
            return [
                cell.strip() for cell in line.strip().removeprefix(separator).removesuffix(separator).split(separator)
            ]
        if '"' not in line:
            return [cell.strip() for cell in line.split(separator)]
        import csv

        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]

    return split
