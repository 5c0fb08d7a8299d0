"""JSON Lines: what the fields hold, one record of each kind of event, and those that stand out."""

from __future__ import annotations

import json

from ctxsieve.core.units import counted, some
from ctxsieve.sieve import records, signals
from ctxsieve.sieve.json_rows import Row, columns_of, flat
from ctxsieve.sieve.sheet import DETAIL, FAILURE, NOTABLE, VERDICT, Sheet

_LEVELS = ("level", "severity", "lvl", "levelname", "log.level")
_MESSAGES = ("msg", "message", "event")
_NO_DIGITS = dict.fromkeys(range(48, 58))
_NUMBERED_LEVELS = {"40": "WARN", "50": "ERROR", "60": "FATAL"}  # pino and bunyan


def mark(sheet: Sheet) -> bool:
    sample = sheet.sample(20)
    if len(sheet.lines) < 8 or sum(line[:1] == "{" and line.rstrip()[-1] == "}" for line in sample) < len(sample) * 0.7:
        return False
    parsed: dict[int, Row] = {}
    for index, line in enumerate(sheet.whole_lines):
        try:
            if line.lstrip()[:1] == "{":
                parsed[index] = flat(json.loads(line))
        except (ValueError, RecursionError):
            continue
    if len(parsed) < 5:
        return False
    sheet.claim(parsed)
    rows, indexes = list(parsed.values()), list(parsed)
    columns = columns_of(rows)
    if sheet.complete:
        keys = some([column.name for column in columns], 300)
        others = f" and {counted(len(rest), 'other line')}" if (rest := sheet.free()) else ""
        sheet.note(VERDICT, f"JSON Lines, {len(rows):,} records{others}; keys: {keys}")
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
