"""The records that report a failure or a finding, each with its name, its message and its place."""

from collections import Counter
from collections.abc import Callable

from ctxsieve.core.formatting import shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, LineSelection, has_text
from ctxsieve.sieve.digest.shapes import roles
from ctxsieve.sieve.digest.shapes.records import NESTED, Record, RecordSet, Syntax, is_opaque

_FINDINGS = frozenset("warnings vulnerabilities violations findings diagnostics problems offenses advisories".split())
_FINE_STATES = frozenset("passed pass success ok inactive resolved fixed dismissed suppressed closed".split())
_KIND = "records that report a problem"
_MAX_READ = 200  # failures whose messages are compared
_MAX_NOTES = 60
_FEW = 8
_MAX_PARTS = 6  # a record with more failures under it than this is a suite, not a test
_ROOM = 4200  # characters, shared by the failures
_COLOUR = lazy(r"\x1b\[[\d;]*m")
_FRAME = lazy(r"at \S.*[\d)]$|File \"|#\d+ |\S+:\d+:in |\S+ \d+:\d+ |\S+:\d+ \+0x")
_LIBRARY_SIGNS = (
    *"node_modules node: site-packages /gems/ /rustc/ <anonymous>) package:test package:matcher dart:".split(),
    *(f"at {name}." for name in "java jdk sun kotlin System Microsoft NUnit.Framework Xunit".split()),
    *(f"at org.{name}." for name in "junit testng gradle assertj hamcrest".split()),
)
_CAUSE_STARTS = ("e  ", ">", "caused by", "expected", "actual", "received", "but ", "got", "left", "right")
_PLACE = lazy(r"\S+\.\w+:\d")


def mark(
    selection: LineSelection, sets: list[RecordSet], syntax: Syntax, wanted: Callable[[Record], bool] | None = None
) -> set[Record]:
    """Note the failures, the worst first and those that say the same together. Returns the records dealt with."""
    levels = {(records, row): level for records in sets for row, level in _levels(records).items()}
    failures = _failures(levels, wanted)
    selection.unlisted[_KIND] = max(0, len(failures) - _MAX_READ)
    groups = _grouped(failures[:_MAX_READ])
    selection.unlisted[_KIND] += sum(map(len, groups[_MAX_NOTES:]))
    room = max(170, min(900, _ROOM // max(1, len(groups))))
    for position, (first, *others) in enumerate(groups[:_MAX_NOTES]):
        is_urgent = first.level >= severity.PROBLEM or position < 20
        rank = (FAILURE + 0.2 if is_urgent else DETAIL) + position * 0.008
        text = first.describe(syntax, max(room, 450) if position < 3 else room, is_crowded=len(groups) > _FEW)
        if others:
            names = some([other.brief(first) for other in others], room * 2, "; ")
            same = "state and message" if first.messages else "state"
            text += f"; the same {same} in at least {len(others):,} more: {names}"
        selection.note(rank, text, kind=_KIND, brief=first.title())
    left_out = {failure for group in groups[_MAX_NOTES:] for failure in group}
    dealt_with = {part for failure in failures[:_MAX_READ] if failure not in left_out for part in failure.parts}
    return dealt_with | {owner for records, row in dealt_with for owner in records.lineage(row) if owner in levels}


def _levels(records: RecordSet) -> dict[int, int]:
    """The severity of each record that has one."""
    floor = severity.INFO
    if roles.role(records.step) == roles.ERROR and not records.is_map:
        floor = severity.ERROR
    elif not _FINDINGS.isdisjoint(records.step.lower().split(".")) or _are_findings(records):
        floor = severity.WARNING
    levels = dict.fromkeys(range(len(records)), floor) if floor else {}
    failing: set[int] = set()  # by more than a severity, which only says how bad it would be
    for key in filter(roles.can_report_trouble, records.values):
        cells = records.cells[key]
        distinct = set(cells)
        is_setting = roles.plain(key) == "value" and records.has_objects
        if is_setting or (len(distinct) > 60 and not roles.is_error_key(key)):
            continue
        if bad := {cell: level for cell in distinct if (level := roles.trouble(key, cell))}:
            for row, cell in enumerate(cells):
                if cell in bad:
                    levels[row] = max(levels.get(row, 0), bad[cell])
                    failing.update([] if "severity" in key.lower() else [row])
    states = [records.cells[key] for key in records.values if roles.plain(key) in ("state", "status")]
    fine = {row for cells in states for row, cell in enumerate(cells) if cell.lower() in _FINE_STATES}
    return {row: level for row, level in levels.items() if row in failing or row not in fine}


def _are_findings(records: RecordSet) -> bool:
    """Records that all have a message and a line, and no outcome, are what a scanner found."""
    words = {roles.words_of(key)[-1] for key in records.values}
    is_placed = not words.isdisjoint(("line", "row"))
    return is_placed and not words.isdisjoint(("message", "text")) and words.isdisjoint(("status", "outcome", "result"))


def _failures(levels: dict[Record, int], wanted: Callable[[Record], bool] | None) -> list["_Failure"]:
    """The records to show, the worst first. A suite gives way to its tests, and a test takes in its nameless parts."""
    under: dict[Record, list[Record]] = {}
    for record in levels:
        for owner in record[0].lineage(record[1])[1:]:
            if owner in levels:
                under.setdefault(owner, []).append(record)
    suites = {
        owner
        for owner, below in under.items()
        if len(below) > _MAX_PARTS
        or any(records.name(row) and levels[records, row] >= min(levels[owner], 2) for records, row in below)
    }
    parts = {part for owner in under.keys() - suites for part in under[owner] if not part[0].name(part[1])}
    shown = [record for record in levels if record not in suites and record not in parts]
    failures = [_Failure(record, under.get(record, []), levels) for record in filter(wanted, shown)]
    return sorted(failures, key=lambda failure: -failure.level)


def _grouped(failures: list["_Failure"]) -> list[list["_Failure"]]:
    """Failures with the same state and message, the worst first, and one of each name and wording before a second."""
    groups: dict[object, list[_Failure]] = {}
    listed: dict[object, RecordSet] = {}
    for failure in failures:
        failure.read()
        records, row = failure.record
        messages = tuple(text for _, text in failure.messages)
        # A report may list a test twice, among all tests and among the failures.
        if not messages or listed.setdefault((records.label(row), messages), records) is records:
            states = tuple((key, str(value)) for key, value in failure.states)
            groups.setdefault((records, states, messages), []).append(failure)
    seen: Counter[str] = Counter()
    order = {}
    for key, (first, *_) in groups.items():
        name = first.record[0].name(first.record[1])
        wording = "".join(filter(str.isalpha, first.messages[0][1][:40])) if first.messages else name
        seen.update({name, wording})
        has_failed = any(roles.plain(field) in ("state", "status") for field, _ in first.states)
        order[key] = (
            first.level < severity.PROBLEM,
            max(seen[name], min(seen[wording], 2)),
            not has_failed,
            -first.level,
        )
    return [groups[key] for key in sorted(groups, key=order.__getitem__)]


class _Failure:
    def __init__(self, record: Record, below: list[Record], levels: dict[Record, int]) -> None:
        self.record = record
        self.parts = [record, *(part for part in below if not part[0].name(part[1]))]
        self.level = max(levels[part] for part in self.parts)
        self.states: list[tuple[str, object]] = []
        self.messages: list[tuple[str, str]] = []
        self.places: list[tuple[str, object]] = []
        self.others: list[tuple[str, object]] = []

    def read(self) -> None:
        """Sort the fields of the record, and of the first few nameless ones under it, by what they are for."""
        for records, row in self.parts:  # which grows
            below = [part for part in records.below(row)[:_MAX_PARTS] if part not in self.parts]
            self.parts += [part for part in below if not part[0].name_keys and not part[0].is_map][:2]
            if len(self.parts) > 2 * _MAX_PARTS:
                break
        for part in self.parts:
            self._read_fields(*part)
        self.messages.sort(key=lambda pair: not (roles.is_error_key(pair[0]) or "message" in pair[0].lower()))
        self.others.sort(key=lambda pair: (pair[0].count("."), not roles.naming_rank(pair[0], as_id=False)))

    def _read_fields(self, records: RecordSet, row: int) -> None:
        is_own = (records, row) == self.record
        position = f"[{records.positions[row]}]" if sum(part[0] is records for part in self.parts) > 1 else ""
        for key, cells in records.cells.items():
            cell = cells[row]
            if cell in roles.EMPTY or cell == NESTED or (is_own and key in records.name_keys):
                continue
            role = roles.role(key)
            value = records.values[key][row]
            name = key if is_own else f"{records.step[1:]}{position}.{key}"
            is_text = " " in cell and (role in (roles.ERROR, roles.STATE) or roles.is_error_key(records.step))
            is_text = is_text or (cell.count(" ") >= 4 and key not in records.constants)  # whatever its key
            if role == roles.PLACE:
                self.places.append((name, value))
            elif role == roles.MESSAGE or (is_text and len(cell) > 25):
                self.messages.append((name, cell))
            elif role != roles.OTHER and roles.trouble(key, cell):
                self.states.append((name, value))
            elif is_own and key not in records.constants and len(cell) <= 80 and not is_opaque(cell):
                self.others.append((name, value))

    def title(self) -> str:
        """The record in a few words: its name, or its message if the name is made up by a program."""
        records, row = self.record
        names = [records.cells[key][row] for key in reversed(records.name_keys)]
        readable = [name for name in names if sum(map(str.isdigit, name)) < 8 and not is_opaque(name)]
        return next(filter(None, [*readable, *(text for _, text in self.messages)]), records.label(row))

    def brief(self, first: "_Failure") -> str:
        """The name and place, and what else tells this from `first`, which says the same."""
        records, row = self.record
        label = records.label(row)
        differences = [pair for pair in self.others if pair not in first.others and not _is_measure(pair[1])]
        values = [str(value) for _, value in self.places[:2] + differences[:2]]
        return " ".join([label, *(shorten(value, 100) for value in values if value not in label)])

    def describe(self, syntax: Syntax, room: int, is_crowded: bool) -> str:
        """One line, in which the messages take about `room` characters."""
        records, row = self.record
        shown = list(dict.fromkeys(syntax.field(key, value, 80) for key, value in self.states))[:4]
        said = ""
        for key, text in self.messages:
            share = min(room, 200) if roles.plain(key) == "description" else room  # it is seldom about this case
            if excerpt := _excerpt(text, share - len(said), said):
                shown.append(syntax.field(key, excerpt, len(excerpt)))
                said += excerpt
        places = {str(value): key for key, value in reversed(self.places[:4])}
        shown += [syntax.field(key, value, 160) for key, value in self.places[:4] if places[str(value)] == key]
        left = min(60 if is_crowded else 240, max(room // 4, room - len(said)))
        for key, value in sorted(self.others, key=lambda pair: _is_measure(pair[1])):
            if (left := left - len(field := syntax.field(key, value, 80))) < 0:
                break
            shown.append(field)
        return f"{records.full_label(row)}: {syntax.separator.join(shown)}"


def _is_measure(value: object) -> bool:
    return not isinstance(value, (str, list)) or str(value).replace(".", "", 1).isdigit()


def _tells_cause(line: str) -> bool:
    is_marked = line.lower().startswith(_CAUSE_STARTS) or bool(_PLACE.match(line))
    return is_marked or severity.severity(line) >= severity.PROBLEM


def _excerpt(text: str, room: int, said: str) -> str:
    """The lines of a message that tell the most and are not `said` yet. Frames in the user's code need no room."""
    if len(text) <= room and text.isprintable():
        return "" if text in said else text
    every = _COLOUR.sub("", text).splitlines()
    lines = [line.strip() for line in (every if len(every) <= 200 else every[:140] + every[-60:])]
    ranks: dict[int, int] = {}
    frames = []
    for index, line in enumerate(lines):
        if not has_text(line) or shorten(line, 100)[:-1] in said or severity.passed(line) or lines.index(line) < index:
            continue
        if _FRAME.match(line):
            frames += [] if any(sign in line for sign in _LIBRARY_SIGNS) else [index]
        elif room > 40:
            ranks[index] = 0 if not ranks or _tells_cause(line[:300]) else 1
    chosen = {index: shorten(lines[index], 260) for index in frames[: 2 if room > 250 else 1]}
    for index in sorted(ranks, key=ranks.__getitem__):
        if room > 40:
            chosen[index] = shorten(lines[index], room)
            room -= len(chosen[index]) + 1
    pieces = []
    previous = -1
    for index in sorted(chosen):
        pieces += ["…"] if any(map(has_text, lines[previous + 1 : index])) else []
        pieces.append(chosen[index])
        previous = index
    return " ".join(pieces + (["…"] if pieces and any(map(has_text, lines[previous + 1 :])) else []))
