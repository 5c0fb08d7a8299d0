"""What a digest says of a table: its header, a summary of each column, and the rows that stand out."""

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes import roles
from ctxsieve.sieve.digest.shapes.columns import Column, outliers

_ROW_LINES = 3  # of a row with line breaks in its cells
_QUOTED_ROWS = 8  # that stand out, and are quoted before all else


def describe(
    selection: LineSelection, header: range, names: list[str], rows: list[tuple[range, list[str]]], others: int
) -> None:
    """Each row is its lines and its cells. `others` is how many lines among them were not counted."""
    selection.claim(header)
    selection.claim(index for lines, _ in rows for index in lines)
    pairs = zip(names, zip(*(cells for _, cells in rows), strict=True), strict=True)
    columns = [Column(shorten(name, 60), cells) for name, cells in pairs if name or any(cells)]
    # Whether the first line is a header is a guess, so the count says where it starts.
    start = f"after line {selection.numbers[header[-1]]}" if header else "with no header"
    uncounted = f"; not counted: {counted(others, 'line')} of totals or of another form" if others else ""
    selection.note(SUMMARY, f"table of {len(rows):,} rows {start}, {len(columns)} columns{uncounted}")
    quoted = [lines[:_ROW_LINES] for lines, _ in rows]
    if header:
        selection.keep(SUMMARY, *header[:_ROW_LINES], width=700)
    selection.keep(FAILURE, *quoted[0], width=300)
    for position, column in enumerate(column for column in columns if column.summary):
        rank = FAILURE + 0.1 if column.is_state else FAILURE + 0.6 if column.is_category else DETAIL
        selection.note(rank + min(position, 30) * 0.01, f"{column.name}: {column.summary}", kind="columns' summaries")
    if constant := [f"{c.name}={shorten(c.cells[0], 40)}" for c in columns if c.is_constant and c.cells[0]]:
        selection.note(DETAIL, f"same in all: {some(constant, 200)}")
    odd = outliers(columns)
    is_wide = any(len(selection.lines[quoted[row][0]]) > 300 for row in odd)
    if len(odd) > _QUOTED_ROWS or is_wide:
        _name_odd_rows(selection, quoted, columns)
    for position, row in enumerate(odd):
        rank = FAILURE + 0.7 + position * 0.01 if position < _QUOTED_ROWS else DETAIL + position * 0.02
        selection.keep(rank, *quoted[row], width=300, kind="unusual rows")
    selection.keep(NOTABLE, *quoted[-1])
    for position, lines in enumerate(quoted[1:10]):  # a sorted table has its answer at the top
        selection.keep(NOTABLE + 0.2 + position * 0.2, *lines)


def _name_odd_rows(selection: LineSelection, quoted: list[range], columns: list[Column]) -> None:
    """For each odd value, the names of the rows that have it. That takes far less room than quoting them."""
    distinct = [c for c in columns if len(c.counts) * 2 > len(c.cells)]
    names = next((c for c in distinct if roles.naming_rank(c.name, as_id=False)), distinct[0] if distinct else None)
    for column in columns:
        by_value: dict[str, list[str]] = {}
        for row, _ in column.outliers if column is not names else ():
            name = shorten(names.cells[row], 80) if names else f"line {selection.numbers[quoted[row][0]]}"
            by_value.setdefault(column.cells[row], []).append(name)
        for position, (value, found) in enumerate(by_value.items()):
            more = f" +{rest:,} more" if (rest := column.counts[value] - len(found[:12])) else ""
            rank = FAILURE + 0.5 if column.is_state and position < 12 else DETAIL + position * 0.05
            selection.note(rank, f"{column.name}={shorten(value, 80) or '(empty)'}: {', '.join(found[:12])}{more}")
