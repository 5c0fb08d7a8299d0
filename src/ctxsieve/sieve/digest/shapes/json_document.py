"""A JSON document: its shape, the key fields of each record, and the values that stand out."""

import json
from collections import deque

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.render import clip
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes.columns import Column, outliers
from ctxsieve.sieve.digest.shapes.json_records import DESCRIPTIVE_KEYS, NAME_KEYS, Row, columns_of, is_link, rows_of

_MAX_LEAVES = 120
_MAX_JUDGED = 5000
_MAX_TABLES = 8
_PATH_WIDTH = 160
_TITLES = ("title", "name", "subject", "summary")
_AUTHORS = ("user.login", "author.login", "author", "in_reply_to_id")
_BUDGET = 1900
_PROSE_BUDGET = 12_000
_PROSE_WIDTH = 1500

_Node = tuple[str, object, int]  # a value with its path and depth


def mark(selection: LineSelection) -> bool:
    if not selection.complete:
        return False
    text = selection.text
    decoder = json.JSONDecoder()
    top = text.count("\n", 0, len(text) - len(text.lstrip()))  # only the first line of all may be indented
    first = next(
        (i for i, line in enumerate(selection.lines[:40]) if _opens(line.lstrip() if i == top else line)), None
    )
    if first is None:
        return False
    start = end = len(text) - len(text.split("\n", first)[-1].lstrip())
    values: list[object] = []
    is_broken = False
    try:
        while text[end : end + 1] in ("{", "["):  # paginated replies follow one another
            value, end = decoder.raw_decode(text, end)
            values.append(value)
            end += len(text[end : end + 80]) - len(text[end : end + 80].lstrip())
    except (ValueError, RecursionError):
        is_broken = True
    if not values and (salvaged := _salvage(text[start:])) is not None:
        selection.note(SUMMARY, "the JSON is cut off or broken; this is its part up to the last whole object")
        selection.claim(range(first, len(selection.lines) - 3))
        _describe(selection, salvaged)
        return True
    if end - start < len(text) * 0.6:
        return False
    ends_line = end == len(text) or text[end - 1] == "\n"
    selection.claim(range(first, first + text.count("\n", start, end - 1) + (1 if ends_line else 0)))
    if is_broken and _opens(text[end : end + 80]):
        selection.note(SUMMARY, f"the JSON is cut off or broken after {counted(len(values), 'whole value')}")
    pages = [item for page in values for item in (page if isinstance(page, list) else [page])]
    _describe(selection, values[0] if len(values) == 1 else pages)
    return True


def _salvage(text: str) -> object:
    cut = len(text)
    for _ in range(4):
        if (cut := text.rfind("},", 0, cut)) < len(text) * 0.6:
            break
        for closing in ("]", "]}", "}", "]}}"):
            try:
                return json.loads(text[: cut + 1] + closing)
            except (ValueError, RecursionError):
                continue
    return None


def _opens(line: str) -> bool:
    rest = line[1:]
    return line[:1] in ("{", "[") and (
        rest.lstrip()[:1] in ('"', "{", "[", "") or rest.lstrip("-0123456789.")[:1] == ","
    )


def _describe(selection: LineSelection, root: object) -> None:
    """Note the document's values, the outer ones first. Its biggest sets of records each get a table."""
    selection.budget = _BUDGET
    if isinstance(root, dict):
        selection.note(SUMMARY, f"JSON object with {counted(len(root), 'key')}")
    leaves, tables = _walk(root)
    _note_leaves(selection, leaves)
    tables.sort(key=lambda table: -len(table[1]) * len(table[1][0]))
    selection.unlisted["lists of objects"] = len(tables[_MAX_TABLES:])
    for position, (path, rows) in enumerate(tables[:_MAX_TABLES]):
        _describe_rows(selection, path or "JSON", rows, position * 0.5)


def _walk(root: object) -> tuple[list[_Node], list[tuple[str, list[Row]]]]:
    """The plain values and the sets of records in a document, level by level."""
    queue: deque[_Node] = deque([("", root, 0)])
    leaves = []
    tables = []
    while queue:
        path, value, depth = queue.popleft()
        path = clip(path, _PATH_WIDTH)
        if rows := rows_of(value):
            tables.append((path, rows))
        elif isinstance(value, dict) and value:
            queue.extend((f"{path}.{key}", item, depth + 1) for key, item in value.items())
        elif isinstance(value, list) and any(isinstance(item, (dict, list)) for item in value):
            queue.extend((f"{path}[{index}]", item, depth + 1) for index, item in enumerate(value))
        else:
            leaves.append((path, value, depth))
    return leaves, tables


def _note_leaves(selection: LineSelection, leaves: list[_Node]) -> None:
    many_links = selection.text.count('"http') >= 8
    named_only: dict[str, list[str]] = {"empty": [], "links": []}
    count = 0
    for path, value, depth in leaves:
        if depth and value in (None, "", [], {}):
            named_only["empty"].append(path[1:])
        elif depth and is_link(value) and many_links and (depth > 1 or "html" not in path):
            named_only["links"].append(path[1:])
        elif count >= _MAX_JUDGED or (depth > 1 and path.endswith(("node_id", "gravatar_id"))):
            selection.unlisted["values"] = selection.unlisted.get("values", 0) + 1
        else:
            count += 1
            _note_value(selection, path, value, depth, count)
    for kind, paths in named_only.items():
        if paths:
            selection.note(FAILURE + 0.9, f"{kind} ({len(paths):,}): {some(paths, 120)}")


def _note_value(selection: LineSelection, path: str, value: object, depth: int, nth: int) -> None:
    size = f" ({counted(len(value), 'item')})" if isinstance(value, list) and len(value) > 5 else ""
    width = 1200 if depth <= 1 and isinstance(value, str) and not value.startswith("@@ ") else 140
    line = f"{path or 'JSON array'}{size}: {shorten(json.dumps(value, ensure_ascii=False), width)}"
    if value and severity.severity(line[:300].replace(".", " ")) >= severity.PROBLEM:
        selection.note(FAILURE + 0.5 if nth < 60 else DETAIL, line, kind="values")
    else:
        penalty = depth * 0.25 + nth * 0.01 + (0 if value else 1)
        selection.note(DETAIL + penalty if nth < _MAX_LEAVES else COMMON + 9, line, kind="values")


def _describe_rows(selection: LineSelection, path: str, rows: list[Row], penalty: float) -> None:
    """`penalty` is added to the ranks. It is 0 for the document's main table."""
    columns = columns_of(rows)
    keys = list(dict.fromkeys(key.partition(".")[0] for row in rows for key in row))
    if len(keys) <= 6:
        keys = list(dict.fromkeys(".".join(key.split(".")[:2]) for row in rows for key in row))
    selection.note(SUMMARY + penalty * 4, f"{path}: {len(rows):,} objects; keys: {some(keys, 420)}")
    _note_columns(selection, columns, penalty)
    shown = _key_columns(columns)
    prose = None if penalty else _prose_column(columns)
    if prose:
        shown = [c for c in shown if c is not prose] + [c for c in columns if c.name in _AUTHORS and c not in shown]
        shown.append(prose)
        selection.budget = _PROSE_BUDGET
    selection.note(FAILURE + penalty * 3, "[index] " + " | ".join(column.name for column in shown))
    widths = {c: _PROSE_WIDTH if c is prose else _cell_width(c, c is shown[0]) for c in shown}
    _note_rows(selection, f"objects of {path}", len(rows), columns, widths, penalty)


def _note_columns(selection: LineSelection, columns: list[Column], penalty: float) -> None:
    constant = [c for c in columns if c.is_constant and c.cells[0] and not c.cells[0].endswith("…")]
    if pairs := [f"{c.name}={shorten(c.cells[0], 30)}" for c in constant]:
        selection.note(NOTABLE + 0.6 + penalty, f"same in all: {some(pairs, 200)}")
    summarised = [c for c in columns if c.summary and "{…}" not in c.summary]
    summarised.sort(key=lambda c: (not _describes(c), c.name.count(".")))
    for position, column in enumerate(summarised[:10]):
        rank = DETAIL + 0.2 if _describes(column) and position < 3 else NOTABLE + 0.2 + position * 0.1
        selection.note(rank + penalty, f"{column.name}: {column.summary}")


def _note_rows(
    selection: LineSelection, kind: str, count: int, columns: list[Column], widths: dict[Column, int], penalty: float
) -> None:
    """List the first of `count` records and those that stand out, each by its cells in the columns of `widths`."""
    odd = outliers(columns)
    order = {row: position for position, row in enumerate(odd)}
    step = 0.03 if count <= 60 else 0.15
    listed = sorted({*range(count if count <= 60 else 12), *list(odd)[:40]})
    selection.unlisted[kind] = count - len(listed)
    for row in listed:
        cells = [shorten(column.cells[row], width) for column, width in widths.items()]
        position = order.get(row, 99)
        extra = []
        if position < (3 if count <= 40 else 10):  # a short list is wanted for its names, a long one for its outliers
            extra = [f"{c.name}={shorten(c.cells[row], 100)}" for c in odd[row] if c not in widths][:2]
        rank = DETAIL + 0.1 + position * 0.05 if extra or position < 3 else DETAIL + 0.4 + row * step
        selection.note(rank + penalty, f"[{row}] " + " | ".join(cells + extra), kind=kind)


def _cell_width(column: Column, is_first: bool) -> int:
    if is_first or _identifies(column):
        return 90
    return 70 if len(column.cells) <= 12 else 40


def _prose_column(columns: list[Column]) -> Column | None:
    """Comments and messages have no title to know them by: their text is what was asked for."""
    return None if any(c.name in _TITLES for c in columns) else next(filter(_is_prose, columns), None)


def _is_prose(column: Column) -> bool:
    named = column.name.lower().endswith(("body", "text", "comment", "content"))
    return named and not column.is_constant and sum(cell.count(" ") for cell in column.cells) > 15 * len(column.cells)


def _identifies(column: Column) -> bool:
    return column.name.rpartition(".")[2] in NAME_KEYS or column.name.endswith(("_id", "Id", "_name", "Name"))


def _describes(column: Column) -> bool:
    return column.name.rpartition(".")[2] in DESCRIPTIVE_KEYS


def _key_columns(columns: list[Column]) -> list[Column]:
    varying = sorted((c for c in columns if not c.is_constant), key=lambda c: c.name.count(".")) or columns
    shown = _name_columns(varying)
    few = bool(columns) and len(columns[0].cells) <= 12
    shown += [c for c in varying if _describes(c) and c not in shown and (few or c.summary)][: 3 if few else 1]
    return shown + [c for c in varying if c not in shown and len(varying) <= 5]


def _name_columns(columns: list[Column]) -> list[Column]:
    distinct = [c for c in columns if len(c.counts) * 2 > len(c.cells)]
    named = [c for name in NAME_KEYS for c in distinct if c.name == name] or list(filter(_identifies, distinct))
    return named[:2] or (distinct or columns)[:1]
