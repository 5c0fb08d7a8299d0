"""JSON Lines: a log, a stream of test events, or plain records."""

import json

from ctxsieve.core.formatting import counted, some
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes import record_failures, record_notes, records, roles
from ctxsieve.sieve.digest.shapes.columns import outliers
from ctxsieve.sieve.digest.shapes.records import Item, RecordSet, Syntax

_LEVELS = ("level", "severity", "lvl", "levelname", "@level", "log.level")
_MESSAGES = ("msg", "message", "@message", "event")
_NO_DIGITS = str.maketrans("", "", "0123456789")
_WIDTH = 400
_FEW_KINDS = 10
# The keys by which an event says which test it is about, and which package that is in.
_TEST_KEYS = ("test", "testid", "nodeid")
_SCOPE_KEYS = ("package", "importpath")


def mark(selection: LineSelection) -> bool:
    sample = selection.sample(20)
    if (
        len(selection.lines) < 8
        or sum(line[:1] == "{" and line.rstrip()[-1] == "}" for line in sample) < len(sample) * 0.7
    ):
        return False
    parsed: dict[int, Item] = {}
    for index, line in enumerate(selection.whole_lines):
        try:
            if line.lstrip()[:1] == "{":
                parsed[index] = json.loads(line)
        except (ValueError, RecursionError):
            continue
    if len(parsed) < 5:
        return False
    selection.claim(parsed)
    indexes = list(parsed)
    document = records.read(list(parsed.values()))
    lines = document.children[0]
    syntax = Syntax.of_json(selection.lines[indexes[0]])
    if selection.complete:
        others = f" and {counted(len(rest), 'other line')}" if (rest := selection.unclaimed()) else ""
        selection.note(SUMMARY, f"JSON Lines, {len(lines):,} records{others}; keys: {some(lines.keys, 300)}")
    selection.keep(DETAIL + 0.5, indexes[0], width=300)
    selection.keep(DETAIL + 0.1, indexes[-1], width=300)
    if joined := _joined_events(lines, list(parsed.values())):
        _mark_tests(selection, records.read(joined), syntax)
        return True
    if selection.complete:
        record_notes.note_columns(selection, [c for c in lines.columns if c.name not in _MESSAGES], "", 0)
    is_log = _mark_log(selection, lines, indexes)

    def is_wanted(record: records.Record) -> bool:  # a log's errors are quoted, unless they are too long for that
        return not is_log or len(selection.lines[indexes[record[0].lineage(record[1])[-1][1]]]) > _WIDTH

    shown = record_failures.mark(selection, document.everything[1:], syntax, is_wanted)
    for position, (row, columns) in enumerate(outliers(lines.columns).items()):
        if (lines, row) not in shown:
            is_rare_state = position < 8 and any(c.is_category and len(c.outliers) <= 6 for c in columns)
            selection.keep(FAILURE + 0.85 if is_rare_state else DETAIL + 0.4 + position * 0.1, indexes[row], width=300)
    return True


def _joined_events(lines: RecordSet, events: list[Item]) -> dict[str, list[Item]]:
    """If several events tell of each test, one record for each test, and for each package. Later values win."""
    test_keys = [key for key in lines.values if "".join(map(roles.plain, key.split("."))) in _TEST_KEYS]
    tests = _first_of(lines, test_keys)
    if tests.count("") * 2 > len(tests) or len(set(tests)) * 1.5 > len(tests):
        return {}
    scopes = _first_of(lines, [key for key in lines.values if roles.plain(key) in _SCOPE_KEYS])
    texts = [key for key in lines.values if roles.role(key) in (roles.MESSAGE, roles.ERROR) and "." not in key]
    histories: dict[tuple[str, str], list[Item]] = {}
    for scope, test, event in zip(scopes, tests, events, strict=True):
        histories.setdefault((scope, test or ("" if scope else f"#{len(histories)}")), []).append(event)
    joined: dict[str, list[Item]] = {"tests": [], "others": []}
    for (_, test), history in histories.items():
        record = {key: value for event in history for key, value in event.items()}
        for key in texts:
            if parts := [text.rstrip("\n") for event in history if isinstance(text := event.get(key), str)]:
                record[key] = "\n".join(parts)
        joined["tests" if test and not test.startswith("#") else "others"].append(record)
    return joined


def _first_of(lines: RecordSet, keys: list[str]) -> list[str]:
    """For each record, the first of these fields that it has."""
    found = [""] * len(lines)
    for key in keys:
        found = [known or cell for known, cell in zip(found, lines.cells[key], strict=True)]
    return found


def _mark_tests(selection: LineSelection, document: RecordSet, syntax: Syntax) -> None:
    for tests in document.children:
        if tests.step == ".tests" and selection.complete:
            selection.note(SUMMARY, f"the events of {counted(len(tests), 'test')}, joined; the last value of each:")
            states = [column for column in tests.columns if roles.role(column.name) in (roles.STATE, roles.FLAG)]
            record_notes.note_columns(selection, states, "", 0)
    record_failures.mark(selection, document.everything[1:], syntax)


def _mark_log(selection: LineSelection, lines: RecordSet, indexes: list[int]) -> bool:
    """If the records are a log, keep one of each level and message, the worst and the rarest first."""
    labels = _first_of(lines, [key for key in _LEVELS if key in lines.values])
    messages = _first_of(lines, [key for key in _MESSAGES if key in lines.values])
    if not any(messages) or (not any(labels) and "event" in lines.values):
        return False
    events: dict[tuple[str, str], list[int]] = {}
    for index, label, message in zip(indexes, labels, messages, strict=True):
        events.setdefault((label, message[:90].translate(_NO_DIGITS)[:60]), []).append(index)
    levels = {
        (label, message): roles.trouble("level", label) if label else severity.severity(message)
        for label, message in events
    }
    if selection.complete and len(events) > _FEW_KINDS:
        from ctxsieve.sieve.digest.shapes import embedded_text

        embedded_text.note_messages(selection, dict(zip(indexes, messages, strict=True)))
    for position, event in enumerate(sorted(events, key=lambda e: (-levels[e], len(events[e])))[:60]):
        same = events[event]
        if levels[event] >= severity.ERROR:
            rank: float = FAILURE
        elif levels[event] and position < 6:
            rank = FAILURE + 0.9
        else:
            rank = (NOTABLE + 0.5 if len(same) > 5 else DETAIL + 0.6) + position * 0.02
        selection.keep(rank, same[0], group=same, width=_WIDTH)
    return True
