"""JSON and JSON Lines: the shape, the key fields of each record, and the values that stand out."""

from __future__ import annotations

import json
from collections import Counter, deque

from ctxsieve.core.units import counted, shorten, some
from ctxsieve.sieve import records, signals
from ctxsieve.sieve.sheet import COMMON, DETAIL, FAILURE, NOTABLE, VERDICT, Sheet

_NAMING = (
    "number",
    "name",
    "key",
    "title",
    "login",
    "path",
    "filename",
    "id",
    "_id",
    "sha",
    "summary",
    "subject",
)
_TELLING = (
    "state",
    "status",
    "conclusion",
    "type",
    "kind",
    "version",
    "line",
    "message",
    "description",
    "body",
)
_STATES = ("state", "status", "conclusion", "result", "outcome", "level", "severity", "phase", "reason")
_SUCCESSES, _FAULTS = ("ok", "passed", "success", "healthy", "ready", "valid"), ("error", "failed", "exception")
_LEVELS = ("level", "severity", "lvl", "levelname", "log.level")
_MESSAGES = ("msg", "message", "event")
_MAX_DEPTH = 3
_MAX_LEAVES = 120
_TITLES, _AUTHORS = ("title", "name", "subject", "summary"), ("user.login", "author.login", "author", "in_reply_to_id")
_BUDGET, _PROSE_BUDGET, _PROSE_WIDTH = 1900, 12_000, 1500

Row = dict[str, str]


def mark(sheet: Sheet) -> bool:
    return _mark_lines(sheet) or (sheet.complete and _mark_document(sheet))


def _mark_document(sheet: Sheet) -> bool:
    text, decoder = sheet.text, json.JSONDecoder()
    first = next((i for i, line in enumerate(sheet.lines[:40]) if line[:1] in ("{", "[") and _opens(line)), None)
    if first is None:
        return False
    start = end = len(text) - len(text.split("\n", first)[-1])
    values: list[object] = []
    try:
        while text[end : end + 1] in ("{", "["):  # paginated replies follow one another
            value, end = decoder.raw_decode(text, end)
            values.append(value)
            end += len(text[end : end + 8]) - len(text[end : end + 8].lstrip())
    except (ValueError, RecursionError):
        pass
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
    pages = [item for page in values if isinstance(page, list) for item in page]
    root = values[0] if len(values) == 1 else pages or values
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
    return line[1:].lstrip()[:1] in ('"', "{", "[", "") or line[1:].lstrip("-0123456789.")[:1] == ","


def _describe(sheet: Sheet, root: object) -> None:
    """Go through the document level by level. The biggest set of records gets a table."""
    queue: deque[tuple[str, object, int]] = deque([("", root, 0)])
    tables: list[tuple[str, list[Row]]] = []
    leaves, many_links = 0, sheet.text.count('"http') >= 8
    plain: dict[str, list[str]] = {"empty": [], "links": []}
    if isinstance(root, dict):
        sheet.note(VERDICT, f"JSON object with {counted(len(root), 'key')}")
    while queue:
        path, value, depth = queue.popleft()
        if rows := _rows(value):
            tables.append((path, rows))
        elif isinstance(value, dict) and value:
            queue.extend((f"{path}.{key}", item, depth + 1) for key, item in value.items())
        elif isinstance(value, list) and any(isinstance(item, (dict, list)) for item in value):
            queue.extend((f"{path}[{at}]", item, depth + 1) for at, item in enumerate(value))
        elif depth and (
            value in (None, "", [], {}) or (_is_link(value) and many_links and (depth > 1 or "html" not in path))
        ):
            plain["empty" if not value else "links"].append(path[1:])
        elif depth > 1 and path.endswith(("node_id", "gravatar_id")):
            sheet.unlisted["values"] = sheet.unlisted.get("values", 0) + 1
        else:
            leaves += 1
            size = f" ({counted(len(value), 'item')})" if isinstance(value, list) and len(value) > 5 else ""
            width = 1200 if depth <= 1 and isinstance(value, str) and not value.startswith("@@ ") else 140
            line = f"{path or 'JSON array'}{size}: {shorten(json.dumps(value, ensure_ascii=False), width)}"
            if value and leaves < 5000 and signals.severity(line[:300].replace(".", " ")) >= signals.TROUBLE:
                sheet.note(FAILURE + 0.5 if leaves < 60 else DETAIL, line, kind="values")
            else:
                worth = depth * 0.25 + leaves * 0.01 + (not value)
                sheet.note(DETAIL + worth if leaves < _MAX_LEAVES else COMMON + 9, line, kind="values")
    for kind, names in plain.items():
        if names:
            sheet.note(FAILURE + 0.9, f"{kind} ({len(names):,}): {some(names, 120)}")
    tables.sort(key=lambda table: -len(table[1]) * len(table[1][0]))
    for place, (path, rows) in enumerate(tables[:8]):
        _describe_rows(sheet, path or "JSON", rows, place * 0.5)


def _rows(value: object) -> list[Row]:
    """`value` as flat records, if it is a list of objects or an object of like objects."""
    if isinstance(value, list) and len(value) >= 3 and all(isinstance(item, dict) for item in value):
        return [_flat(item) for item in value]
    if isinstance(value, dict) and len(value) >= 8 and all(isinstance(item, dict) for item in value.values()):
        keys = Counter(key for item in value.values() for key in item)
        if keys and keys.most_common(1)[0][1] >= len(value) * 0.7:
            return [_flat(item) | {"key": key} for key, item in value.items()]
    return []


def _flat(record: dict[str, object], prefix: str = "", depth: int = 1) -> Row:
    row: Row = {}
    for key, value in record.items():
        if isinstance(value, str):
            row[prefix + key] = value
        elif isinstance(value, dict) and value and depth < _MAX_DEPTH:
            row |= _flat(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, (list, dict)) and value:
            items = value if isinstance(value, list) else [value]
            nested = len(items) > 8 or any(isinstance(item, (dict, list)) for item in items)
            trouble = f" ({found})" if nested and (found := _trouble(value)) else ""
            row[prefix + key] = (trouble + " " + ", ".join(map(_name_of, items[:8])) + "…" * nested).strip()
        else:
            row[prefix + key] = _name_of(value)
    return row


def _name_of(value: object) -> str:
    if isinstance(value, dict) and value:
        return next((str(value[key]) for key in (*_NAMING[1:], "code", "reason", *_TELLING) if key in value), "{…}")
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _trouble(value: object, key: str = "", depth: int = 0) -> str:
    """The first value that reports a failure, in a part that is too deep to have columns of its own."""
    if isinstance(value, (dict, list)):
        pairs = value.items() if isinstance(value, dict) else ((key, item) for item in value)
        return next(filter(None, (_trouble(item, name, depth + 1) for name, item in pairs if depth < 20)), "")
    if (value is False and key in _SUCCESSES) or (value and (key in _FAULTS or _is_failure(key, value))):
        return f"{key}={shorten(_name_of(value), 60)}"
    return ""


def _is_failure(key: str, value: object) -> bool:
    return isinstance(value, str) and key in _STATES and signals.severity(value[:100]) >= signals.TROUBLE


def _is_link(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))


def _columns(rows: list[Row]) -> list[records.Column]:
    uses = Counter(key for row in rows for key in row)
    # A nested key that few records have is content, such as a schema's property, rather than a column.
    names = [key for key, count in uses.items() if count * 2 >= len(rows) or "." not in key or len(uses) < 60]
    cells = {name: [row.get(name, "") for row in rows] for name in names[:150]}
    return [records.Column(name, column) for name, column in cells.items() if not _is_link(column[0])]


def _describe_rows(sheet: Sheet, path: str, rows: list[Row], later: float) -> None:
    columns = _columns(rows)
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
        key=lambda c: (not _role(c, _TELLING), c.name.count(".")),
    )
    for place, column in enumerate(summarised[:10]):
        rank = DETAIL + 0.2 if _role(column, _TELLING) and place < 3 else NOTABLE + 0.2 + place * 0.1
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
    odd = records.outliers(columns)
    striking = {row: place for place, row in enumerate(odd)}
    step = 0.03 if len(rows) <= 60 else 0.15
    width = 70 if len(rows) <= 12 else 0
    listed = sorted({*range(len(rows) if len(rows) <= 60 else 12), *list(odd)[:40]})
    sheet.unlisted[f"objects of {path}"] = len(rows) - len(listed)
    for at in listed:
        cells = [
            shorten(
                c.cells[at], _PROSE_WIDTH if c in prose else 90 if _role(c, _NAMING) or c is shown[0] else width or 40
            )
            for c in shown
        ]
        extra = [f"{c.name}={shorten(c.cells[at], 100)}" for c in odd.get(at, ()) if c not in shown][:2]
        # A short list is wanted for its names, a long one for its outliers.
        extra = extra if striking.get(at, 99) < (3 if len(rows) <= 40 else 10) else []
        rank = DETAIL + 0.1 + striking[at] * 0.05 if extra or striking.get(at, 99) < 3 else DETAIL + 0.4 + at * step
        sheet.note(rank + later, f"[{at}] " + " | ".join(cells + extra), kind=f"objects of {path}")


def _is_prose(column: records.Column) -> bool:
    named = column.name.lower().endswith(("body", "text", "comment", "content"))
    return named and not column.is_constant and sum(cell.count(" ") for cell in column.cells) > 15 * len(column.cells)


def _role(column: records.Column, names: tuple[str, ...]) -> bool:
    last = column.name.rpartition(".")[2]
    return last in names or (names is _NAMING and last.endswith(("_id", "Id", "_name", "Name")))


def _key_columns(columns: list[records.Column]) -> list[records.Column]:
    varying = sorted((c for c in columns if not c.is_constant), key=lambda c: c.name.count(".")) or columns
    distinct = [c for c in varying if len(c.counts) * 2 > len(c.cells)]
    naming = [c for name in _NAMING for c in distinct if c.name == name][:2]
    naming = naming or [c for c in distinct if _role(c, _NAMING)][:2] or (distinct or varying)[:1]
    few = len(columns[0].cells) <= 12 if columns else False
    telling = [c for c in varying if _role(c, _TELLING) and c not in naming and (few or c.summary)]
    shown = naming + telling[: 3 if few else 1]
    return shown + [c for c in varying if c not in shown and len(varying) <= 5]


def _mark_lines(sheet: Sheet) -> bool:
    sample = sheet.sample(20)
    if len(sheet.lines) < 8 or sum(line[:2] == '{"' and line[-1] == "}" for line in sample) < len(sample) * 0.7:
        return False
    parsed: dict[int, Row] = {}
    for index, line in enumerate(sheet.lines):
        try:
            if line[:1] == "{":
                parsed[index] = _flat(json.loads(line))
        except (ValueError, RecursionError):
            continue
    if len(parsed) < 5:
        return False
    sheet.claim(parsed)
    rows, indexes = list(parsed.values()), list(parsed)
    columns = _columns(rows)
    if sheet.complete:
        keys = some([column.name for column in columns], 300)
        sheet.note(VERDICT, f"JSON Lines, {len(rows):,} records; keys: {keys}")
        for place, column in enumerate(c for c in columns if c.summary and c.name not in _MESSAGES):
            mostly_empty = column.counts[""] * 2 > len(rows)
            sheet.note(DETAIL + 0.3 + place * 0.1 + mostly_empty, f"{column.name}: {column.summary}")
    sheet.keep(DETAIL + 0.5, indexes[0], width=300)
    sheet.keep(DETAIL + 0.8, indexes[-1], width=300)
    _mark_events(sheet, parsed)
    for place, row in enumerate(records.outliers(columns)):
        sheet.keep(DETAIL + 0.4 + place * 0.1, indexes[row], width=300)
    return True


def _mark_events(sheet: Sheet, parsed: dict[int, Row]) -> None:
    """If the records are a log, keep one of each level and message, the worst and the rarest first."""
    events: dict[tuple[str, str], list[int]] = {}
    for index, row in parsed.items():
        level = next((row[key] for key in _LEVELS if key in row), "")
        message = next((row[key] for key in _MESSAGES if key in row), "")
        events.setdefault((level, message.translate(_NO_DIGITS)[:60]), []).append(index)
    levels = {
        (level, message): signals.severity(_NUMBERED_LEVELS.get(level, level.upper()) or message)
        for level, message in events
    }
    for place, event in enumerate(sorted(events, key=lambda e: (-levels[e], len(events[e])))[:60]):
        same = events[event]
        count = len(same) + sum(sheet.repeats.get(index, 0) for index in same)
        rank = FAILURE if levels[event] >= signals.ERROR else FAILURE + 0.9 if levels[event] and place < 6 else 0
        routine = NOTABLE + 0.5 if count > 5 else DETAIL + 0.6
        sheet.keep(rank or routine + place * 0.02, same[0], count=count if any(event) else 1, width=340)


_NO_DIGITS = dict.fromkeys(range(48, 58))
_NUMBERED_LEVELS = {"40": "WARN", "50": "ERROR", "60": "FATAL"}  # pino and bunyan
