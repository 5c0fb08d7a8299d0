"""Tables, however their cells are separated: the header, a summary of each column, and the rows that stand out."""

from collections.abc import Callable, Iterator
from itertools import islice

from ctxsieve.core.formatting import counted, shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection

_SEPARATORS = "\t|│;,"
_COLUMN_GAP = lazy(r"\s{2,}")
_TITLE_LINES = 12
_SAMPLE = 24

Row = tuple[range, list[str]]  # its lines and its cells
_Reader = Callable[[list[str], int], Iterator[Row]]
_TOTALS = frozenset(["total", "totals", "subtotal", "grand total", "sum", "합계", "총계", "소계", "合計", "合计"])
_ROW_LINES = 3  # of a row with line breaks in its cells


def mark(selection: LineSelection) -> bool:
    for header, below in _readings(selection.whole_lines) if selection.complete else ():
        if selection.keys.count(selection.keys[header[0].start]) > 3:
            continue
        names = header[1]
        found = list(below)
        rows = [row for row in found if len(row[1]) == len(names) and row[1] != names and not _is_total(row[1])]
        if len(rows) < max(10, len(found) * 0.7):
            return False
        _mark_table(selection, header, rows, len(found) - len(rows))
        return True
    return False


def _is_total(cells: list[str]) -> bool:
    return next(filter(None, cells)).lower().rstrip(":") in _TOTALS


def _mark_table(selection: LineSelection, header: Row, rows: list[Row], others: int) -> None:
    from ctxsieve.sieve.digest.shapes.columns import Column, outliers

    selection.claim(index for lines, _ in (header, *rows) for index in lines)
    pairs = zip(header[1], zip(*(cells for _, cells in rows), strict=True), strict=True)
    columns = [Column(shorten(name, 60), cells) for name, cells in pairs if name or any(cells)]
    # Whether the first line is a header is a guess, so the count says where it starts.
    size = f"table of {len(rows):,} rows after line {header[0].stop}, {len(columns)} columns"
    uncounted = f"; not counted: {counted(others, 'line')} of totals or of another form" if others else ""
    selection.note(SUMMARY, size + uncounted)
    quoted = [lines[:_ROW_LINES] for lines, _ in rows]
    selection.keep(SUMMARY, *header[0][:_ROW_LINES], width=700)
    selection.keep(FAILURE, *quoted[0], width=300)
    for position, column in enumerate(column for column in columns if column.summary):
        rank = DETAIL + 0.5 + position * 0.08 - (0.4 if column.outliers else 0)
        selection.note(rank, f"{column.name}: {column.summary}")
    for position, row in enumerate(outliers(columns)):
        selection.keep(FAILURE + 0.5 if position < 4 else DETAIL + position * 0.1, *quoted[row], width=300)
    selection.keep(NOTABLE, *quoted[-1])
    for position, lines in enumerate(quoted[1:4]):
        selection.keep(COMMON - 0.8 + position * 0.4, *lines)


def _readings(lines: list[str]) -> Iterator[tuple[Row, Iterator[Row]]]:
    """Each way to read a table near the start of `lines`: its header, and all the rows below that."""
    for index, line in enumerate(lines[: min(_TITLE_LINES, len(lines) - 1)]):
        for read in _readers(line, lines[index + 1]):
            rows = _non_empty(read(lines, index), lines)
            if (header := next(rows, None)) and header[0].start == index and _is_header(header[1], rows):
                yield header, _non_empty(read(lines, header[0].stop), lines)


def _non_empty(rows: Iterator[Row], lines: list[str]) -> Iterator[Row]:
    return (row for row in rows if any(row[1]) and not _is_rule(lines[row[0].start]))


def _is_rule(line: str) -> bool:
    return len(line) >= 6 and not line.strip("-=+|:─┼├┤ ")


def _is_header(names: list[str], below: Iterator[Row]) -> bool:
    named = {name for name in names if _is_name(name)}
    if len(named) < 2 or names[-1].startswith("***"):
        return False
    sample = [cells for _, cells in islice(below, _SAMPLE)]
    rows = [cells for cells in sample if len(cells) == len(names)]
    if rows and _is_all_names(rows[0]) and not _is_all_names(rows[-1]) and rows[0].count("") < names.count(""):
        return False  # a title, with the header below it
    used = sum(map(any, zip(names, *rows, strict=True)))  # a spreadsheet pads its rows with empty cells
    # The first line of a log has cells that come again below; a header has none.
    repeated = sum(any(a == b != "" for a, b in zip(cells, names, strict=True)) for cells in rows if cells != names)
    return len(rows) >= max(5, len(sample) * 0.75) and len(named) >= used - 1 - names.count("#") and repeated <= 1


def _is_name(cell: str) -> bool:
    return len(cell) < 60 and any(map(str.isalpha, cell)) and not cell[0].isdigit() and cell[0] not in "*="


def _is_all_names(cells: list[str]) -> bool:
    return all(map(_is_name, filter(None, cells)))


def _readers(header: str, below: str) -> Iterator[_Reader]:
    for separator in filter(header.__contains__, _SEPARATORS):
        is_boxed = separator in "|│" and (header.lstrip()[0] == separator or f" {separator} " in header)
        yield _boxed(separator) if is_boxed else _delimited(separator)
    titles = header.split()
    titled = len(titles) > 2 and sum(word[0].isupper() for word in titles) >= len(titles) - 1
    is_spaced = "  " in header.strip() and ":" not in header
    if ((header.isupper() or titled) and is_spaced) or (_is_rule(below) and " " in below.strip()):
        yield _by_line(lambda line: line.split(None, len(titles) - 1))
        yield _by_line(lambda line: line.split(None, len(titles) - 2))  # the last title has two words
        yield _by_line(lambda line: _COLUMN_GAP.split(line.strip()))


def _by_line(split: Callable[[str], list[str]]) -> _Reader:
    return lambda lines, start: ((range(index, index + 1), split(lines[index])) for index in range(start, len(lines)))


def _boxed(bar: str) -> _Reader:
    return _by_line(lambda line: _stripped(line.strip().removeprefix(bar).removesuffix(bar).split(bar)))


def _delimited(separator: str) -> _Reader:
    def read(lines: list[str], index: int) -> Iterator[Row]:
        literal_until = 0
        while index < len(lines):
            count = 1
            cells = None
            if '"' in lines[index] and index >= literal_until:
                count, cells = _quoted(lines, index, separator)
            if cells is None:  # in these lines, a quote is just a character
                literal_until = max(literal_until, index + count - 1)
                count = 1
                cells = lines[index].split(separator)
            yield range(index, index + count), _stripped(cells)
            index += count

    return read


def _quoted(lines: list[str], start: int, separator: str) -> tuple[int, list[str] | None]:
    """How many lines the row at `start` takes, and its cells unless its quoting is broken."""
    import csv

    rest = (lines[index] + "\n" for index in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        cells = None
    return reader.line_num, cells


def _stripped(cells: list[str]) -> list[str]:
    return list(map(str.strip, cells))
