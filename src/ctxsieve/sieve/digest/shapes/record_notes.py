"""What a digest says of a tree of records: its own values, what each set's fields hold, and the records to know."""

from ctxsieve.core.formatting import byte_size, counted, shorten, some
from ctxsieve.sieve.digest import fields, severity
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes import record_failures, roles
from ctxsieve.sieve.digest.shapes.columns import Column, outliers
from ctxsieve.sieve.digest.shapes.records import NESTED, Record, RecordSet, Syntax, is_link, is_opaque

_MAX_SETS = 12  # that are described in full; of the others, only states and records that stand out
_MAX_VALUES = 3000
_MAX_LISTED = 150
_LINE = 260
_PROSE_BUDGET = 12_000
_PROSE_WIDTH = 1500
_TITLES = ("title", "name", "subject", "summary")
_AUTHORS = ("user.login", "author.login", "author", "in_reply_to_id")
_DESCRIPTIVE = ("kind", "version", "line", "message", "description", "body")


def describe(selection: LineSelection, document: RecordSet, syntax: Syntax) -> None:
    _note_values(selection, document, 0, syntax, 0)
    sets = [records for records in document.everything[1:] if _has_values(records)]
    shown = record_failures.mark(selection, sets, syntax)
    selection.unlisted["fields, too deep or too many to read"] = sum(s.unread for s in document.everything)
    large = sorted((records for records in sets if len(records) >= 3), key=_importance)
    for position, records in enumerate(large):
        penalty = min(position, _MAX_SETS) * 0.15
        _note_set(selection, records, penalty, shown)
        is_listed = all((records, row) in shown for row in range(len(records)))
        if position < _MAX_SETS and not is_listed and not _importance(records)[0]:
            _note_rows(selection, records, penalty, is_main=not penalty and not shown)
        elif position < _MAX_SETS and not is_listed and records.name_keys:
            _note_names(selection, records, penalty)
    for records in sets:
        for row in range(len(records)) if len(records) < 3 else ():
            if (records, row) not in shown or records.below(row):
                _note_values(selection, records, row, syntax, 1 if (records, row) in shown else 0.3)


def _has_values(records: RecordSet) -> bool:
    """Some documents hold whole trees of keys with nothing in them."""
    return not records.values or any(
        value not in (None, "", [], {}) for values in records.values.values() for value in values
    )


def _importance(records: RecordSet) -> tuple[int, int]:
    """A set comes before those under it, and then the biggest come first."""
    above = sum(len(owner) >= 3 and not _is_wrapper(owner) for owner, _ in records.lineage(0)[1:])
    return above, -len(records) * len(records.keys)


def _is_wrapper(records: RecordSet) -> bool:
    """Do these records have little but an id and the records under them?"""
    has_name = records.is_map or any(roles.naming_rank(key, as_id=False) for key in records.name_keys)
    return len(records.values) <= 4 and not has_name


def _note_values(selection: LineSelection, records: RecordSet, row: int, syntax: Syntax, penalty: float) -> None:
    """Note the fields of one record, a line or more for each object in it. Totals and trouble come first."""
    many_links = sum(is_link(values[row]) for values in records.values.values()) >= 8
    named_only: dict[str, list[str]] = {"empty": [], "links": []}
    objects: dict[str, list[tuple[str, str, int]]] = {}
    for key, values in list(records.values.items())[:_MAX_VALUES]:
        value = values[row]
        path, _, last = key.rpartition(".")
        if records.parent and key in records.name_keys and not is_link(value):
            continue
        if value == NESTED:
            continue
        if value in (None, "", [], {}) and not roles.is_error_key(key):
            named_only["empty"].append(key)
        elif many_links and is_link(value) and (path or "html" not in key):
            named_only["links"].append(key)
        else:
            cell = records.cells[key][row]
            level = roles.trouble(key, cell) or severity.severity(cell[:200])
            width = 1200 if not path and not cell.startswith("@@ ") else 400 if level else 140
            objects.setdefault(path, []).append((key, syntax.field(last, value, width), level))
    selection.unlisted["values"] = selection.unlisted.get("values", 0) + max(0, len(records.values) - _MAX_VALUES)
    owner = records.full_label(row) + (f" {records.step}" if records.parent and records.parent.parent else "")
    for nth, (path, members) in enumerate(objects.items()):
        title = shorten(f"{owner} .{path}" if path else owner, 300)
        for part, line in enumerate(_packed(members)):
            rank = DETAIL + penalty + path.count(".") * 0.2 + part * 0.15 + nth * 0.02
            has_verdict = any(level >= severity.PROBLEM or roles.role(key) == roles.ERROR for key, _, level in line)
            if penalty < 1 and (has_verdict or (not records.parent and nth < 3 and not part)):
                rank = FAILURE + (0.1 if nth < 12 and part < 4 and not records.parent else 0.8)
            elif any(_is_state(key) for key, _, _ in line) and len(records.lineage(row)) <= 1:
                rank = DETAIL - 0.05
            text = syntax.separator.join(field for _, field, _ in line)
            selection.note(rank, f"{title}: {text}" if title else text, kind="lines of values")
    for kind, keys in named_only.items():
        if keys and not records.parent:
            selection.note(DETAIL + 0.3, f"{kind} ({len(keys):,}): {some(keys, 120)}")


def _is_state(key: str) -> bool:
    """Is this the very state of its record? `type` and `value` may hold one too, but seldom do."""
    return roles.role(key) == roles.STATE and roles.words_of(key)[-1] not in ("type", "value")


def _packed(members: list[tuple[str, str, int]]) -> list[list[tuple[str, str, int]]]:
    lines: list[list[tuple[str, str, int]]] = []
    used = _LINE
    for member in members:
        if used + len(member[1]) > _LINE:
            lines.append([])
            used = 0
        lines[-1].append(member)
        used += len(member[1])
    return lines


def _note_set(selection: LineSelection, records: RecordSet, penalty: float, shown: set[Record]) -> None:
    """`penalty` is added to the ranks. It is 0 for the document's main set."""
    title = records.title
    size = counted(len(records), "object" if records.has_objects else "value")
    if any(owner.is_recursive for owner, _ in records.lineage(0)):
        size += " at any depth"
    keys = [key for key in records.keys if "." not in key]
    if len(keys) <= 4:
        keys = [key for key in records.keys if key.count(".") <= 1]
    if records.has_objects and keys:
        size += f"; keys: {some(keys, 120 if penalty else 420)}"
    selection.note(DETAIL + penalty if penalty else SUMMARY, f"{shorten(records.path, 160) or title}: {size}")
    has_failures = sum(owner is records for owner, _ in shown) > 20  # which would leave no room for the counts
    note_columns(selection, records.columns, f"{title}[]." if penalty else "", penalty, has_failures)
    prose = None if penalty else _prose_column(records.columns)  # which is listed in full
    compared = [column for column in records.columns if column is not prose]
    odd = [(row, found) for row, found in outliers(compared).items() if (records, row) not in shown]
    selection.unlisted["unusual records"] = selection.unlisted.get("unusual records", 0) + max(0, len(odd) - 40)
    for position, (row, reasons) in enumerate(odd[:40]):
        columns = [c for c in reasons if c.name not in records.name_keys]
        if columns:
            values = ", ".join(f"{c.name}={shorten(c.cells[row], 220) or '(empty)'}" for c in columns[:4])
            is_rare_state = any(c.is_category and len(c.outliers) <= 6 for c in columns) and len(records) >= 20
            is_urgent = is_rare_state or any((row, severity.PROBLEM) in column.outliers for column in columns)
            rank = FAILURE + 0.85 + penalty * 0.01 if is_urgent and position < 8 else DETAIL + 0.2 + penalty
            name = records.label(row) if records.name_keys or records.is_map else _nameless(records, row)
            selection.note(rank + position * 0.01, f"{title} {name}: {values}", kind="unusual records")


def _nameless(records: RecordSet, row: int) -> str:
    """A record without a name is known by its owners, and by its first field that tells it from the others."""
    telling = [c for c in records.columns if len(c.counts) * 2 > len(c.cells)][:1]
    return " ".join([records.label(row), *(f"({c.name}={shorten(c.cells[row], 80)})" for c in telling)])


def note_columns(
    selection: LineSelection, columns: list[Column], prefix: str, penalty: float, is_urgent: bool = False
) -> None:
    """Say what each field holds. The counts of states come first, and with `is_urgent` all counts do."""
    constant = [c for c in columns if c.is_constant and c.cells[0] not in roles.EMPTY]
    constant.sort(key=lambda column: not roles.can_report_trouble(column.name))
    if pairs := [f"{c.name}={shorten(c.cells[0], 40)}" for c in constant]:
        rank = DETAIL if roles.can_report_trouble(constant[0].name) else DETAIL + 0.9
        selection.note(rank + penalty, f"same in all{' of ' + prefix[:-3] if prefix else ''}: {some(pairs, 200)}")
    columns = [c for c in columns if roles.role(c.name) != roles.MESSAGE or c.counts[""] * 2 < len(c.cells)]
    columns = [c for c in columns if c.summary and not roles.EMPTY.issuperset(c.counts)]
    summarised = sorted(columns, key=lambda c: (not c.is_state, not c.is_category, c.counts[""]))
    for position, column in enumerate(summarised):
        is_sparse = column.counts[""] * 2 > len(column.cells) and not any(level for _, level in column.outliers)
        if (column.is_state or (is_urgent and column.is_category)) and position < 6 and not is_sparse:
            rank = FAILURE + 0.15 + min(penalty, 3) * 0.2
        elif column.counts[""] * 2 > len(column.cells) or len(column.cells) < 8:
            rank = COMMON + penalty
        elif column.is_category:
            rank = DETAIL + 0.1 + penalty + position * 0.02
        else:
            rank = NOTABLE + penalty + position * 0.1
        kind = "fields' counts" if rank < NOTABLE else ""
        selection.note(rank, f"{prefix}{column.name}: {column.summary}", kind=kind)


def _note_rows(selection: LineSelection, records: RecordSet, penalty: float, is_main: bool) -> None:
    """List the records from the first, each by its name and its most telling fields."""
    varying = [c for c in records.columns if not c.is_constant and c.name not in records.name_keys]
    varying.sort(key=lambda column: column.name.count("."))
    few = len(records) <= 12
    telling = [c for c in varying if (c.is_state or _is_state(c.name)) and c.counts[""] * 2 < len(records)]
    telling += [c for c in varying if few and roles.plain(c.name) in _DESCRIPTIVE]
    filled = [c for c in varying if c.counts[""] * 2 < len(records) and c.cells[0] not in records.name(0)]
    filled = [c for c in filled if c.is_category or not (is_opaque(c.cells[0]) or _is_second_id(records, c))]
    columns = filled if len(filled) <= 5 else telling[: 3 if few else 1]
    if not records.name_keys and not records.is_map:
        columns = list(dict.fromkeys([*varying[:3], *columns]))
    widths = dict.fromkeys(columns, 70 if few or len(columns) <= 2 else 40)
    dates = [c for c in varying if c not in widths and fields.is_time(c.cells[0][:30]) and len(c.cells[0]) < 40]
    widths |= dict.fromkeys(dates[:1] if is_main else (), 40)
    room = max(1200, min(4000, len(selection.text) // 7)) if len(records) <= _MAX_LISTED else 1200
    if not penalty and (prose := _prose_column(records.columns)):
        widths |= {c: 40 for c in records.columns if c.name in _AUTHORS}
        widths.pop(prose, None)
        widths[prose] = _PROSE_WIDTH
        selection.budget = _PROSE_BUDGET
        room = _PROSE_BUDGET * 3 // 4
    elif not is_main:
        room = 400
    listed: list[str] = []
    for row in range(len(records)):
        line = " | ".join([records.label(row), *(shorten(c.cells[row], width) for c, width in widths.items())])
        if (room := room - byte_size(line) - 2) < 0 and listed:
            break
        listed.append(line)
    heading = " | ".join([" ".join(records.name_keys) or "key", *(column.name for column in widths)])
    which = "all" if len(listed) == len(records) else f"the first {len(listed):,}"
    rank = FAILURE + 0.95 if is_main else DETAIL + 0.3 + penalty
    selection.note(rank, f"{records.title}, {which} ({heading}): {'; '.join(listed)}")


def _note_names(selection: LineSelection, records: RecordSet, penalty: float) -> None:
    """Of records that stand under others, only the names, each once."""
    key = records.name_keys[-1]
    values = [value for value in dict.fromkeys(records.cells[key]) if value]
    if names := [value for value in values if not is_opaque(value)]:
        ids = f", and {len(values) - len(names):,} more that look like ids" if len(names) < len(values) else ""
        selection.note(DETAIL + 0.1 + penalty / 2, f"{records.title}[].{key}: {some(names, 400)}{ids}")


def _is_second_id(records: RecordSet, column: Column) -> bool:
    return len(records.name_keys) == 2 and roles.words_of(column.name)[-1] in ("id", "uid", "uuid")


def _prose_column(columns: list[Column]) -> Column | None:
    """Comments and messages have no title to know them by: their text is what was asked for."""
    return None if any(c.name.lower() in _TITLES for c in columns) else next(filter(_is_prose, columns), None)


def _is_prose(column: Column) -> bool:
    named = column.name.lower().endswith(("body", "text", "comment", "content"))
    return named and not column.is_constant and sum(cell.count(" ") for cell in column.cells) > 15 * len(column.cells)
