"""JSON Lines; and JSON values as flat records with named columns, which `json_document` uses too."""

import json
from collections import Counter

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes.columns import Column, outliers

# Keys whose values identify a record, and keys whose values say the most about it.
NAME_KEYS = tuple("number name key title login path filename id _id sha summary subject".split())
DESCRIPTIVE_KEYS = tuple("state status conclusion type kind version line message description body".split())
_STATES = ("state", "status", "conclusion", "result", "outcome", "level", "severity", "phase", "reason")
_SUCCESSES = ("ok", "passed", "success", "healthy", "ready", "valid")
_ERRORS = ("error", "failed", "exception")
_MAX_DEPTH = 3
_MAX_KEY = 100
_MAX_CELLS = 3_000_000
_LEVELS = ("level", "severity", "lvl", "levelname", "log.level")
_MESSAGES = ("msg", "message", "event")
_NO_DIGITS = str.maketrans("", "", "0123456789")
_NUMBERED_LEVELS = {"40": "WARN", "50": "ERROR", "60": "FATAL"}  # pino and bunyan

Row = dict[str, str]


def rows_of(value: object) -> list[Row]:
    """`value` as flat records, if it is a list of objects or an object of like objects."""
    if isinstance(value, list) and len(value) >= 3 and all(isinstance(item, dict) for item in value):
        return [_flatten(item) for item in value]
    if isinstance(value, dict) and len(value) >= 8 and all(isinstance(item, dict) for item in value.values()):
        keys = Counter(key for item in value.values() for key in item)
        if keys and keys.most_common(1)[0][1] >= len(value) * 0.7:
            return [_flatten(item) | {"key": key} for key, item in value.items()]
    return []


def _flatten(record: dict[str, object], prefix: str = "", depth: int = 1) -> Row:
    row: Row = {}
    for key, value in record.items():
        if isinstance(value, str):
            row[prefix + key] = value
        elif type(value) in (int, float):
            row[prefix + key] = repr(value)
        elif isinstance(value, dict) and value and depth < _MAX_DEPTH:
            row |= _flatten(value, f"{prefix}{key[:_MAX_KEY]}.", depth + 1)
        elif isinstance(value, (list, dict)) and value:
            items = value if isinstance(value, list) else [value]
            nested = len(items) > 8 or any(isinstance(item, (dict, list)) for item in items)
            failure = f" ({found})" if nested and (found := _first_failure(value)) else ""
            row[prefix + key] = f"{failure} {', '.join(map(_name_of, items[:8]))}{'…' if nested else ''}".strip()
        else:
            row[prefix + key] = _name_of(value)
    return row


def _name_of(value: object) -> str:
    if isinstance(value, dict) and value:
        return next(
            (str(value[key]) for key in (*NAME_KEYS[1:], "code", "reason", *DESCRIPTIVE_KEYS) if key in value), "{…}"
        )
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _first_failure(value: object, key: str = "", depth: int = 0) -> str:
    """The first value that reports a failure, in a part that is too deep to have columns of its own."""
    if isinstance(value, (dict, list)):
        pairs = value.items() if isinstance(value, dict) else ((key, item) for item in value)
        return next(filter(None, (_first_failure(item, name, depth + 1) for name, item in pairs if depth < 20)), "")
    if (value is False and key in _SUCCESSES) or (value and (key in _ERRORS or _is_failure(key, value))):
        return f"{key}={shorten(_name_of(value), 60)}"
    return ""


def _is_failure(key: str, value: object) -> bool:
    return isinstance(value, str) and key in _STATES and severity.severity(value[:100]) >= severity.PROBLEM


def is_link(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))


def columns_of(rows: list[Row]) -> list[Column]:
    uses = Counter(key for row in rows for key in row)
    # A nested key that few records have is content, such as a schema's property, rather than a column.
    names = [key for key, count in uses.items() if count * 2 >= len(rows) or "." not in key or len(uses) < 60]
    cells = {name: [row.get(name, "") for row in rows] for name in names[: min(150, _MAX_CELLS // len(rows))]}
    return [Column(name, column) for name, column in cells.items() if not is_link(column[0])]


def mark(selection: LineSelection) -> bool:
    sample = selection.sample(20)
    if (
        len(selection.lines) < 8
        or sum(line[:1] == "{" and line.rstrip()[-1] == "}" for line in sample) < len(sample) * 0.7
    ):
        return False
    parsed: dict[int, Row] = {}
    for index, line in enumerate(selection.whole_lines):
        try:
            if line.lstrip()[:1] == "{":
                parsed[index] = _flatten(json.loads(line))
        except (ValueError, RecursionError):
            continue
    if len(parsed) < 5:
        return False
    selection.claim(parsed)
    rows = list(parsed.values())
    indexes = list(parsed)
    columns = columns_of(rows)
    if selection.complete:
        keys = some([column.name for column in columns], 300)
        others = f" and {counted(len(rest), 'other line')}" if (rest := selection.unclaimed()) else ""
        selection.note(SUMMARY, f"JSON Lines, {len(rows):,} records{others}; keys: {keys}")
        for position, column in enumerate(c for c in columns if c.summary and c.name not in _MESSAGES):
            mostly_empty = column.counts[""] * 2 > len(rows)
            selection.note(
                DETAIL + 0.3 + position * 0.1 + (1 if mostly_empty else 0), f"{column.name}: {column.summary}"
            )
    selection.keep(DETAIL + 0.5, indexes[0], width=300)
    selection.keep(DETAIL + 0.8, indexes[-1], width=300)
    _mark_events(selection, parsed)
    for position, row in enumerate(outliers(columns)):
        selection.keep(DETAIL + 0.4 + position * 0.1, indexes[row], width=300)
    return True


def _mark_events(selection: LineSelection, parsed: dict[int, Row]) -> None:
    """If the records are a log, keep one of each level and message, the worst and the rarest first."""
    events: dict[tuple[str, str], list[int]] = {}
    for index, row in parsed.items():
        level = next((row[key] for key in _LEVELS if key in row), "")
        message = next((row[key] for key in _MESSAGES if key in row), "")
        events.setdefault((level, message.translate(_NO_DIGITS)[:60]), []).append(index)
    levels = {
        (level, message): severity.severity(_NUMBERED_LEVELS.get(level, level.upper()) or message)
        for level, message in events
    }
    for position, event in enumerate(sorted(events, key=lambda e: (-levels[e], len(events[e])))[:60]):
        same = events[event]
        count = len(same) + sum(selection.repeats.get(index, 0) for index in same)
        if levels[event] >= severity.ERROR:
            rank: float = FAILURE
        elif levels[event] and position < 6:
            rank = FAILURE + 0.9
        else:
            rank = (NOTABLE + 0.5 if count > 5 else DETAIL + 0.6) + position * 0.02
        selection.keep(rank, same[0], count=count if any(event) else 1, width=340)
