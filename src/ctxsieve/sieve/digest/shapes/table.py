"""Finding the tables in an output, however their cells are separated."""

from collections.abc import Callable, Iterator
from itertools import islice

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import FAILURE, LineSelection
from ctxsieve.sieve.digest.shapes.testrun import is_test_run

_SEPARATORS = "\t|│;,"
_COLUMN_GAP = lazy(r"\s{2,}")
_TITLE_LINES = 12
_SAMPLE = 24
_MIN_ROWS = 10
_MAX_TABLES = 30

Row = tuple[range, list[str]]  # its lines and its cells
_Reader = Callable[[list[str], int], Iterator[Row]]
_TOTALS = frozenset(["total", "totals", "subtotal", "grand total", "sum", "합계", "총계", "소계", "合計", "合计"])


class Table:
    """`others` is how many lines among the rows are totals or have another form."""

    def __init__(self, header: range, names: list[str], rows: list[Row], others: int) -> None:
        self.header = header
        self.names = names
        self.rows = rows
        self.others = others


def mark(selection: LineSelection) -> bool:
    if not selection.complete:
        return False
    lines = selection.whole_lines
    parts = _parts(lines)
    tables = [_find(selection, part) for part in parts] if 1 < len(parts) <= _MAX_TABLES else []
    small = [part for part in parts if len(part) < _MIN_ROWS + 5]
    covered = sum(len(table.rows) for table in tables if table) + sum(map(len, small))
    if not any(tables) or covered < len(lines) * 0.6:
        whole = _find(selection, range(len(lines))) or _without_header(selection)
        if not whole:
            return False
        tables, small = [whole], []
    from ctxsieve.sieve.digest.shapes import table_notes

    for table in filter(None, tables):
        table_notes.describe(selection, table.header, table.names, table.rows, table.others)
    for part in small:
        filled = [index for index in part if lines[index].strip() and not _is_rule(lines[index])]
        selection.keep(FAILURE + 0.9, *filled, width=300)
    return True


def _parts(lines: list[str]) -> list[range]:
    """The output, split before each line that looks like the header of another table."""
    starts = [0]
    header = ""
    for index, line in enumerate(lines[:-1]):
        above = lines[index - 2 if index > 1 and lines[index - 1][:2] == "+-" else index - 1]
        if (not index or not above or line.isupper()) and line != header and _could_be_header(line, lines[index + 1]):
            starts += [index] if header or index >= _TITLE_LINES else []
            header = line
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True)]


def _could_be_header(line: str, below: str) -> bool:
    return any(map(str.isalpha, line)) and not any(map(str.isdigit, line)) and any(_readers(line, below))


def _find(selection: LineSelection, part: range) -> Table | None:
    lines = selection.whole_lines[: part.stop]
    for (header, names), below in islice(_readings(lines, part.start), 3):
        if selection.keys[part.start : part.stop].count(selection.keys[header.start]) > 3:
            continue
        found = list(below)
        rows = [row for row in found if len(row[1]) == len(names) and row[1] != names and not _is_total(row[1])]
        ragged = [row for row in found if len(row[1]) > len(names) and "," in lines[header.start]]
        if rows and ragged and _overflow_is_last(rows, ragged):
            last = len(names) - 1
            rows += [(span, [*cells[:last], ", ".join(cells[last:])]) for span, cells in ragged]
            rows.sort(key=lambda row: row[0].start)
        if len(rows) >= max(_MIN_ROWS, len(found) * 0.7):
            return Table(header, names, rows, len(found) - len(rows))
    return None


def _overflow_is_last(rows: list[Row], ragged: list[Row]) -> bool:
    """Do the rows with too many cells fit every column but the last, so that the commas must be in that one?"""
    for column in range(len(rows[0][1])):
        known = {cells[column] for _, cells in rows}
        kinds = {cell[:1].isdigit() for cell in known}
        cells = [cells[column] for _, cells in ragged]
        if len(known) * 3 <= len(rows) and kinds == {False} and column < len(rows[0][1]) - 1:
            fitting = sum(cell in known for cell in cells)
        else:
            fitting = sum(cell[:1].isdigit() in kinds for cell in cells)
        if fitting < len(cells) * 0.8:
            return False
    return kinds != {True}


def _without_header(selection: LineSelection) -> Table | None:
    """A table whose first line is a row. Nearly every line must have the same number of cells, or it is a log."""
    lines = selection.whole_lines
    sample = selection.sample(_SAMPLE)
    for separator in "\t,;":
        width = lines[0].count(separator) + 1
        if width < 4 or sum(line.count(separator) + 1 == width for line in sample) < len(sample) * 0.9:
            continue
        if separator != "\t" and any(f"{separator} " in line for line in sample[:3]):
            continue  # punctuation
        found = list(_non_empty(_delimited(separator)(lines, 0), lines))
        rows = [row for row in found if len(row[1]) == width]
        ends_in_message = sum(cells[-1].count(" ") for _, cells in rows) > 2 * len(rows)
        if len(rows) >= max(_MIN_ROWS, len(found) * 0.95) and not ends_in_message and not is_test_run(selection):
            return Table(range(0), [f"column {n + 1}" for n in range(width)], rows, len(found) - len(rows))
    return None


def _is_total(cells: list[str]) -> bool:
    return next(filter(None, cells)).lower().rstrip(":") in _TOTALS


def _readings(lines: list[str], start: int) -> Iterator[tuple[Row, Iterator[Row]]]:
    """Each way to read a table near line `start`: its header, and all the rows below that."""
    for index, line in enumerate(lines[start : min(start + _TITLE_LINES, len(lines) - 1)], start):
        for read in _readers(line, lines[index + 1]):
            rows = _non_empty(read(lines, index), lines)
            if (header := next(rows, None)) and header[0].start == index and _is_header(header[1], rows, "," in line):
                yield header, _non_empty(read(lines, header[0].stop), lines)


def _non_empty(rows: Iterator[Row], lines: list[str]) -> Iterator[Row]:
    return (row for row in rows if any(row[1]) and not _is_rule(lines[row[0].start]))


def _is_rule(line: str) -> bool:
    return len(line) >= 6 and not line.strip("-=+|:─┼├┤ ")


def _is_header(names: list[str], below: Iterator[Row], may_be_ragged: bool) -> bool:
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
    fitting = len(rows) + (sum(len(cells) > len(names) for cells in sample) if len(names) > 2 and may_be_ragged else 0)
    is_regular = len(rows) >= 5 and fitting >= len(sample) * 0.75
    return is_regular and len(named) >= used - 1 - names.count("#") and repeated <= 1


def _is_name(cell: str) -> bool:
    return (
        len(cell) < 60
        and any(map(str.isalpha, cell))
        and not cell[0].isdigit()
        and cell[0] != "*"
        and not any(map(cell.__contains__, ("=", ": ")))
    )


def _is_all_names(cells: list[str]) -> bool:
    return all(map(_is_name, filter(None, cells)))


def _readers(header: str, below: str) -> Iterator[_Reader]:
    has_tabs = header.strip().count("\t") == below.strip().count("\t") > 1  # then a comma is part of a cell
    for separator in "\t" if has_tabs else filter(header.__contains__, _SEPARATORS):
        is_boxed = separator in "|│" and (header.lstrip()[0] == separator or f" {separator} " in header)
        yield _boxed(separator) if is_boxed else _delimited(separator)
    titles = header.split()
    titled = len(titles) > 2 and sum(word[0].isupper() for word in titles) >= len(titles) - 1
    is_spaced = "  " in header.strip() and ":" not in header and ("  " in below or _is_rule(below))
    if ((header.isupper() or titled) and is_spaced) or (_is_rule(below) and " " in below.strip()):
        yield _aligned(header)
        yield _by_line(lambda line: line.split(None, len(titles) - 1))
        yield _by_line(lambda line: line.split(None, len(titles) - 2))  # the last title has two words
        yield _by_line(lambda line: _COLUMN_GAP.split(line.strip()))


def _by_line(split: Callable[[str], list[str]]) -> _Reader:
    return lambda lines, start: ((range(index, index + 1), split(lines[index])) for index in range(start, len(lines)))


def _aligned(header: str) -> _Reader:
    """Cells that start right under their titles, and so may be empty or hold spaces."""
    starts = [0, *(gap.end() for gap in _COLUMN_GAP.finditer(header.rstrip()))]
    spans = [slice(start, stop) for start, stop in zip(starts, [*starts[1:], None], strict=True)]

    def split(line: str) -> list[str]:
        cells = [line[span] for span in spans]
        is_cut = any(line[start - 1 : start].strip() for start in starts[1:])
        return [line] if is_cut or any(cell[:1] == " " and cell.strip() for cell in cells) else _stripped(cells)

    return _by_line(split)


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
