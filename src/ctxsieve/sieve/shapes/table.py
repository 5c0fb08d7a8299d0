"""CSV and other tables: the header, a few rows, what each column holds, and the rows that stand out."""

from __future__ import annotations

from collections.abc import Callable

from ctxsieve.core.patterns import lazy
from ctxsieve.sieve.sheet import COMMON, DETAIL, FAILURE, NOTABLE, VERDICT, Sheet

_SEPARATORS = ("\t", "|", "│", ";", ",")
_RULE = lazy(r"[-=+|:─┼├┤ ]{6,}$")
_WIDE_SPACE = lazy(r"\s{2,}")
_TOTALS = ("total", "totals", "sum", "합계", "총계", "合計", "合计")
_TITLE_ROWS = 8
_Splitter = Callable[[str], list[str]]


def mark(sheet: Sheet) -> bool:
    found = _header(sheet) if sheet.complete else None
    if not found:
        return False
    header, split = found
    names = split(sheet.lines[header])
    rows, lines = {}, sheet.lines
    index = header + 1
    while index < len(lines):
        end = index + 1
        if lines[index].count('"') % 2:  # a quoted cell goes on over the next lines
            end = next((at + 1 for at in range(end, min(end + 30, len(lines))) if lines[at].count('"') % 2), end)
        cells = split(" ".join(lines[index:end]))
        if (
            len(cells) == len(names)
            and any(cells)
            and not _RULE.match(lines[index])
            and cells[0].lower() not in _TOTALS
        ):
            rows[index] = cells
            sheet.claim(range(index, end))
        index = end
    if len(rows) < 10:
        sheet.forget()
        return False
    from ctxsieve.sieve import records

    indexes = list(rows)
    sheet.claim([header])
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
    sample = [line for line in sheet.sample(24)[1:] if not _RULE.match(line) and not line.count('"') % 2]
    if len(sample) < 5:
        return None
    for index, line in enumerate(sheet.lines[: min(_TITLE_ROWS, len(sheet.lines) - 1)]):
        for split in _splitters(line, sheet.lines[index + 1]):
            names = split(line)
            named = [
                name for name in names if name and len(name) < 60 and not name[0].isdigit() and name[0] not in "*="
            ]
            if (
                len(names) < 2
                or len(set(named)) < max(2, len(names) - 1)
                or names[-1].startswith("***")
                or _RULE.match(line)
            ):
                continue
            rows = [cells for cells in map(split, sample) if len(cells) == len(names)]
            # The first line of a log has cells that come again below; a header has none.
            repeated = sum(
                any(a == b != "" for a, b in zip(cells, names, strict=True)) for cells in rows if cells != names
            )
            if len(rows) >= len(sample) * 0.75 and repeated <= 1 and sheet.keys.count(sheet.keys[index]) <= 3:
                return index, split
    return None


def _splitters(header: str, below: str) -> list[_Splitter]:
    found = [_delimited(separator) for separator in _SEPARATORS if separator in header]
    titles = header.split()
    titled = len(titles) > 2 and sum(word[0].isupper() for word in titles) >= len(titles) - 1 and "  " in header
    if ((header.isupper() or titled) and ":" not in header) or (_RULE.match(below) and " " in below.strip()):
        found.append(lambda line: line.split(None, len(titles) - 1))
        found.append(lambda line: line.split(None, len(titles) - 2))  # the last title has two words
        found.append(lambda line: _WIDE_SPACE.split(line.strip()))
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
