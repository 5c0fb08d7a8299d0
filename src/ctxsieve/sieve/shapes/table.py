"""CSV and other tables: the header, a few rows, what each column holds, and the rows that stand out."""

from __future__ import annotations

from ctxsieve.core.units import counted, shorten
from ctxsieve.sieve import table_rows
from ctxsieve.sieve.sheet import COMMON, DETAIL, FAILURE, NOTABLE, VERDICT, Sheet
from ctxsieve.sieve.table_rows import Row

_TOTALS = frozenset(["total", "totals", "subtotal", "grand total", "sum", "합계", "총계", "소계", "合計", "合计"])
_ROW_LINES = 3  # of a row with line breaks in its cells


def mark(sheet: Sheet) -> bool:
    for header, below in table_rows.tables(sheet.whole_lines) if sheet.complete else ():
        if sheet.keys.count(sheet.keys[header[0].start]) > 3:
            continue
        names, found = header[1], list(below)
        rows = [row for row in found if len(row[1]) == len(names) and row[1] != names and not _is_total(row[1])]
        if len(rows) < max(10, len(found) * 0.7):
            return False
        _mark(sheet, header, rows, len(found) - len(rows))
        return True
    return False


def _is_total(cells: list[str]) -> bool:
    return next(filter(None, cells)).lower().rstrip(":") in _TOTALS


def _mark(sheet: Sheet, header: Row, rows: list[Row], others: int) -> None:
    from ctxsieve.sieve import records

    sheet.claim(index for lines, _ in (header, *rows) for index in lines)
    pairs = zip(header[1], zip(*(cells for _, cells in rows), strict=True), strict=True)
    columns = [records.Column(shorten(name, 60), cells) for name, cells in pairs if name or any(cells)]
    # Whether the first line is a header is a guess, so the count says where it starts.
    size = f"table of {len(rows):,} rows after line {header[0].stop}, {len(columns)} columns"
    sheet.note(VERDICT, size + f"; not counted: {counted(others, 'line')} of totals or of another form" * bool(others))
    quoted = [lines[:_ROW_LINES] for lines, _ in rows]
    sheet.keep(VERDICT, *header[0][:_ROW_LINES], width=700)
    sheet.keep(FAILURE, *quoted[0], width=300)
    for place, column in enumerate(column for column in columns if column.summary):
        sheet.note(DETAIL + 0.5 + place * 0.08 - bool(column.outliers) * 0.4, f"{column.name}: {column.summary}")
    for place, row in enumerate(records.outliers(columns)):
        sheet.keep(FAILURE + 0.5 if place < 4 else DETAIL + place * 0.1, *quoted[row], width=300)
    sheet.keep(NOTABLE, *quoted[-1])
    for place, lines in enumerate(quoted[1:4]):
        sheet.keep(COMMON - 0.8 + place * 0.4, *lines)
