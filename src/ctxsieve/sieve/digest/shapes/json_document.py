"""A JSON document: its shape, the key fields of each record, and the values that stand out."""

from __future__ import annotations

import json
from collections import deque

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.render import clip
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, VERDICT, LineSelection
from ctxsieve.sieve.digest.shapes.columns import Column, outliers
from ctxsieve.sieve.digest.shapes.json_records import NAMING, TELLING, Row, columns_of, is_link, rows_of

_MAX_LEAVES, _MAX_JUDGED, _MAX_TABLES = 120, 5000, 8
_PATH_WIDTH = 160
_TITLES, _AUTHORS = ("title", "name", "subject", "summary"), ("user.login", "author.login", "author", "in_reply_to_id")
_BUDGET, _PROSE_BUDGET, _PROSE_WIDTH = 1900, 12_000, 1500


def mark(sheet: LineSelection) -> bool:
    if not sheet.complete:
        return False
    text, decoder = sheet.text, json.JSONDecoder()
    top = text.count("\n", 0, len(text) - len(text.lstrip()))  # only the first line of all may be indented
    first = next((i for i, line in enumerate(sheet.lines[:40]) if _opens(line.lstrip() if i == top else line)), None)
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
        sheet.note(VERDICT, "the JSON is cut off or broken; this is its part up to the last whole object")
        sheet.claim(range(first, len(sheet.lines) - 3))
        sheet.budget = _BUDGET
        _describe(sheet, salvaged)
        return True
    if end - start < len(text) * 0.6:
        return False
    ends_line = end == len(text) or text[end - 1] == "\n"
    sheet.claim(range(first, first + text.count("\n", start, end - 1) + ends_line))
    if is_broken and _opens(text[end : end + 80]):
        sheet.note(VERDICT, f"the JSON is cut off or broken after {counted(len(values), 'whole value')}")
    pages = [item for page in values for item in (page if isinstance(page, list) else [page])]
    root = values[0] if len(values) == 1 else pages
    sheet.budget = _BUDGET
    _describe(sheet, root)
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
    return line[:1] in ("{", "[") and (
        line[1:].lstrip()[:1] in ('"', "{", "[", "") or line[1:].lstrip("-0123456789.")[:1] == ","
    )


def _describe(sheet: LineSelection, root: object) -> None:
    """Go through the document level by level. The biggest set of records gets a table."""
    queue: deque[tuple[str, object, int]] = deque([("", root, 0)])
    tables: list[tuple[str, list[Row]]] = []
    leaves, many_links = 0, sheet.text.count('"http') >= 8
    plain: dict[str, list[str]] = {"empty": [], "links": []}
    if isinstance(root, dict):
        sheet.note(VERDICT, f"JSON object with {counted(len(root), 'key')}")
    while queue:
        path, value, depth = queue.popleft()
        path = clip(path, _PATH_WIDTH)
        if rows := rows_of(value):
            tables.append((path, rows))
        elif isinstance(value, dict) and value:
            queue.extend((f"{path}.{key}", item, depth + 1) for key, item in value.items())
        elif isinstance(value, list) and any(isinstance(item, (dict, list)) for item in value):
            queue.extend((f"{path}[{at}]", item, depth + 1) for at, item in enumerate(value))
        elif depth and (
            value in (None, "", [], {}) or (is_link(value) and many_links and (depth > 1 or "html" not in path))
        ):
            plain["empty" if not value else "links"].append(path[1:])
        elif leaves >= _MAX_JUDGED or (depth > 1 and path.endswith(("node_id", "gravatar_id"))):
            sheet.unlisted["values"] = sheet.unlisted.get("values", 0) + 1
        else:
            leaves += 1
            size = f" ({counted(len(value), 'item')})" if isinstance(value, list) and len(value) > 5 else ""
            width = 1200 if depth <= 1 and isinstance(value, str) and not value.startswith("@@ ") else 140
            line = f"{path or 'JSON array'}{size}: {shorten(json.dumps(value, ensure_ascii=False), width)}"
            if value and severity.severity(line[:300].replace(".", " ")) >= severity.TROUBLE:
                sheet.note(FAILURE + 0.5 if leaves < 60 else DETAIL, line, kind="values")
            else:
                worth = depth * 0.25 + leaves * 0.01 + (not value)
                sheet.note(DETAIL + worth if leaves < _MAX_LEAVES else COMMON + 9, line, kind="values")
    for kind, names in plain.items():
        if names:
            sheet.note(FAILURE + 0.9, f"{kind} ({len(names):,}): {some(names, 120)}")
    tables.sort(key=lambda table: -len(table[1]) * len(table[1][0]))
    sheet.unlisted["lists of objects"] = len(tables[_MAX_TABLES:])
    for place, (path, rows) in enumerate(tables[:_MAX_TABLES]):
        _describe_rows(sheet, path or "JSON", rows, place * 0.5)


def _describe_rows(sheet: LineSelection, path: str, rows: list[Row], later: float) -> None:
    columns = columns_of(rows)
    keys = list(dict.fromkeys(key.partition(".")[0] for row in rows for key in row))
    if len(keys) <= 6:
        keys = list(dict.fromkeys(".".join(key.split(".")[:2]) for row in rows for key in row))
    sheet.note(VERDICT + later * 4, f"{path}: {len(rows):,} objects; keys: {some(keys, 420)}")
    if constant := [
        f"{c.name}={shorten(c.cells[0], 30)}" for c in columns if c.is_constant and c.cells[0][-1:] not in "…"
    ]:
        sheet.note(NOTABLE + 0.6 + later, f"same in all: {some(constant, 200)}")
    summarised = sorted(
        (c for c in columns if c.summary and "{…}" not in c.summary),
        key=lambda c: (not _role(c, TELLING), c.name.count(".")),
    )
    for place, column in enumerate(summarised[:10]):
        rank = DETAIL + 0.2 if _role(column, TELLING) and place < 3 else NOTABLE + 0.2 + place * 0.1
        sheet.note(rank + later, f"{column.name}: {column.summary}")
    shown = _key_columns(columns)
    # Comments and messages have no title to know them by: their text is what was asked for.
    prose = (
        [c for c in columns if _is_prose(c)][:1] if not later and not any(c.name in _TITLES for c in columns) else []
    )
    if prose:
        shown = [c for c in shown if c not in prose] + [c for c in columns if c.name in _AUTHORS and c not in shown]
        shown += prose
        sheet.budget = _PROSE_BUDGET
    sheet.note(FAILURE + later * 3, "[index] " + " | ".join(column.name for column in shown))
    odd = outliers(columns)
    striking = {row: place for place, row in enumerate(odd)}
    step = 0.03 if len(rows) <= 60 else 0.15
    width = 70 if len(rows) <= 12 else 0
    listed = sorted({*range(len(rows) if len(rows) <= 60 else 12), *list(odd)[:40]})
    sheet.unlisted[f"objects of {path}"] = len(rows) - len(listed)
    for at in listed:
        cells = [
            shorten(
                c.cells[at], _PROSE_WIDTH if c in prose else 90 if _role(c, NAMING) or c is shown[0] else width or 40
            )
            for c in shown
        ]
        extra = [f"{c.name}={shorten(c.cells[at], 100)}" for c in odd.get(at, ()) if c not in shown][:2]
        # A short list is wanted for its names, a long one for its outliers.
        extra = extra if striking.get(at, 99) < (3 if len(rows) <= 40 else 10) else []
        rank = DETAIL + 0.1 + striking[at] * 0.05 if extra or striking.get(at, 99) < 3 else DETAIL + 0.4 + at * step
        sheet.note(rank + later, f"[{at}] " + " | ".join(cells + extra), kind=f"objects of {path}")


def _is_prose(column: Column) -> bool:
    named = column.name.lower().endswith(("body", "text", "comment", "content"))
    return named and not column.is_constant and sum(cell.count(" ") for cell in column.cells) > 15 * len(column.cells)


def _role(column: Column, names: tuple[str, ...]) -> bool:
    last = column.name.rpartition(".")[2]
    return last in names or (names is NAMING and last.endswith(("_id", "Id", "_name", "Name")))


def _key_columns(columns: list[Column]) -> list[Column]:
    varying = sorted((c for c in columns if not c.is_constant), key=lambda c: c.name.count(".")) or columns
    distinct = [c for c in varying if len(c.counts) * 2 > len(c.cells)]
    naming = [c for name in NAMING for c in distinct if c.name == name][:2]
    naming = naming or [c for c in distinct if _role(c, NAMING)][:2] or (distinct or varying)[:1]
    few = len(columns[0].cells) <= 12 if columns else False
    telling = [c for c in varying if _role(c, TELLING) and c not in naming and (few or c.summary)]
    shown = naming + telling[: 3 if few else 1]
    return shown + [c for c in varying if c not in shown and len(varying) <= 5]
