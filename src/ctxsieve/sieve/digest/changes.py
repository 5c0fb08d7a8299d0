"""A command that has been run before: what differs from last time."""

import json
from collections import Counter
from collections.abc import Iterator

from ctxsieve.core.formatting import counted, shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.redaction import MASK
from ctxsieve.sieve.digest import fields
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, SUMMARY, LineSelection

# What changes from run to run anyway: a date, a time, a duration, a Unix time, or an id in hex.
_VOLATILE = lazy(
    r"(?<![^\W_])(?:\d{4}[-/]\d\d[-/]\d\dT?(?:\d\d:\d\d[\d:.,]*+Z?)?|\d++:\d\d:\d\d(?:[.,]\d++)?"
    r"|(?:\d[\d.]*+ ?(?:[nuµm]?s|secs?|seconds?|[mhd](?=\d|\s|$)))++|1\d{9}(?:\d{3})?"
    r"|[\da-f]{8}-[\da-f-]{27}|0x[\da-f]{6,}+|(?=[a-f]*+\d)(?=\d*+[a-f])[\da-f]{7,}+)(?![^\W_])"
)
_SEPARATORS_TO_SPACES = bytes.maketrans(b",;|()[]{}<>", b" " * 11)
_CHANGE = FAILURE + 0.9  # the rank of a change that must be shown
_MAX_NAMED = 5
_MAX_QUOTED = 20
_MAX_FIELDS = 4
_MAX_STATES = 6
_MAX_JSON_BYTES = 1_000_000
_WIDTH = 140


def mark_changes(selection: LineSelection, before: LineSelection, unmasked_changes: list[int] | None) -> None:
    """`unmasked_changes` are the lines that differ from the last run's before secrets are masked, if that is known."""
    if not (selection.complete and before.complete):
        return
    has_masks = MASK in selection.text
    secret_changed = has_masks and _mark_masked_changes(selection, before, unmasked_changes or [])
    if selection.text != before.text:
        if not _mark_json_changes(selection, before):
            _mark_line_changes(selection, before)
    elif not has_masks or unmasked_changes == []:
        selection.note(SUMMARY, "the same output as the last run")
    elif not secret_changed:
        selection.note(SUMMARY, "as in the last run, except that masked values could not be compared")


def _mark_masked_changes(selection: LineSelection, before: LineSelection, changed: list[int]) -> bool:
    """A line that differs from last time, yet looks the same once it is masked, differs in its secret."""
    old = set(before.lines)
    lines = [selection.lines[index] for index in changed if index < len(selection.lines)]
    lines = [line for line in lines if MASK in line and line in old]
    for line in lines[:_MAX_NAMED]:
        selection.note(SUMMARY, f"a masked value changed since the last run: {shorten(line, _WIDTH)}")
    if len(lines) > _MAX_NAMED:
        selection.note(SUMMARY, f"masked values changed on {counted(len(lines) - _MAX_NAMED, 'more line')}")
    return bool(lines)


def _mark_line_changes(selection: LineSelection, before: LineSelection) -> None:
    old, new = _steady_forms(before.whole_lines, selection.whole_lines)
    gone, added = _surplus(old, new), _surplus(new, old)
    if old == new:
        selection.note(SUMMARY, "only times, durations, ids or spacing differ from the last run")
        return
    if not (gone or added):
        # Two records may have swapped a value that stands on a line of its own.
        gone = added = [index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
        if len(added) > _MAX_QUOTED or len(old) != len(new):
            selection.note(SUMMARY, "since the last run, times and ids aside: lines have changed places")
            return
    counts = f"{counted(len(added), 'line')} new, {len(gone):,} gone"
    selection.note(SUMMARY, f"since the last run, times and ids aside: {counts}")
    if len(gone) > _MAX_NAMED:
        for change in _field_changes(before.whole_lines, selection.whole_lines, gone)[:_MAX_FIELDS]:
            selection.note(_CHANGE, change)
    for index in sorted(gone, key=lambda index: -before.severity(index))[:_MAX_NAMED]:
        if before.is_problem(index) or len(gone) <= _MAX_NAMED:
            selection.note(_CHANGE, f"gone: {shorten(before.lines[index], _WIDTH)}")
    # Where numbers differ on many lines, a line with new words is the one to show.
    old_keys = set(before.keys)
    added.sort(key=lambda index: selection.keys[index] in old_keys)
    for position, index in enumerate(added[:_MAX_QUOTED] if len(added) <= _MAX_QUOTED else added[:2]):
        selection.keep(_CHANGE if position < _MAX_NAMED else DETAIL, index)


def _steady_forms(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Both runs' lines without what changes anyway. A line that both have is left as it is, which saves time."""
    old_counts, new_counts = Counter(old), Counter(new)
    differing = list(dict(old_counts.items() ^ new_counts.items()))
    steady = _VOLATILE.sub("~", "\n".join(differing)).split("\n")
    forms = {line: " ".join(form.split()) for line, form in zip(differing, steady, strict=False)}
    return [forms.get(line, line) for line in old], [forms.get(line, line) for line in new]


def _surplus(lines: list[str], others: list[str]) -> list[int]:
    """The indexes of the lines that `others` lacks, or has fewer of. Those that are not in their place come first."""
    surplus = Counter(lines) - Counter(others)
    candidates = [index for index, line in enumerate(lines) if line in surplus and line.strip()]
    found = []
    for index in sorted(candidates, key=lambda index: others[index : index + 1] == [lines[index]]):
        if surplus[lines[index]]:
            surplus[lines[index]] -= 1
            found.append(index)
    return sorted(found)


def _field_changes(old: list[str], new: list[str], gone: list[int]) -> list[str]:
    """For the commonest forms of line that have changed, each field whose few values are spread differently."""
    old_widths, new_widths = _field_counts(old), _field_counts(new)
    changes = []
    for width, _ in Counter(old_widths[index] for index in gone).most_common(2):
        old_lines = [line for line, its_width in zip(old, old_widths, strict=True) if its_width == width]
        new_lines = [line for line, its_width in zip(new, new_widths, strict=True) if its_width == width]
        if not new_lines:
            continue
        for field in fields.few_valued(old_lines + new_lines) or ():
            then = fields.Field(field.position, "", field.values[: len(old_lines)])
            now = fields.Field(field.position, "", field.values[len(old_lines) :])
            is_one_field = len(field.counts) <= _MAX_STATES  # lines of one length need not have one form
            if is_one_field and then.counts != now.counts and not _VOLATILE.fullmatch(field.values[0]):
                changes.append(f"changed: {field.label} {then} in the last run; now {now}".replace("  ", " "))
    return changes


def _field_counts(lines: list[str]) -> list[int]:
    text = "\n".join(lines).encode(errors="replace").translate(_SEPARATORS_TO_SPACES, b"\"'").decode()
    return [len(line.split()) for line in text.split("\n")]


def _mark_json_changes(selection: LineSelection, before: LineSelection) -> bool:
    """Compare two JSON documents value by value, however they are laid out. False if either is not one."""
    texts = (before.text, selection.text)
    if not all(text.lstrip()[:1] in ("{", "[") and len(text) <= _MAX_JSON_BYTES for text in texts):
        return False
    try:
        old, new = (dict(_values(json.loads(text), "")) for text in texts)
    except (ValueError, RecursionError):
        return False
    # Each kind of change, as the key and its two values, with the paths that have it.
    kinds: dict[tuple[str, str, str], list[str]] = {}
    for path in {**old, **new}:
        then, now = old.get(path, "(absent)"), new.get(path, "(absent)")
        if then != now and _VOLATILE.sub("~", then) != _VOLATILE.sub("~", now):
            kinds.setdefault((path.rpartition(".")[2], then, now), []).append(path)
    if not kinds:
        selection.note(SUMMARY, "only times, durations, ids or layout differ from the last run")
        return True
    total = sum(map(len, kinds.values()))
    selection.note(SUMMARY, f"since the last run, times and ids aside: {counted(total, 'value')} changed")
    # A key that changes in many ways is a measurement, so it comes last.
    ways = Counter(key for key, _, _ in kinds)
    for key, then, now in sorted(kinds, key=lambda kind: (ways[kind[0]], -len(kinds[kind])))[: _MAX_NAMED + 3]:
        first, *others = kinds[key, then, now]
        more = f", and likewise in {counted(len(others), 'more place')}" if others else ""
        selection.note(_CHANGE, f"changed: {shorten(first, 80)} from {shorten(then, 60)} to {shorten(now, 60)}{more}")
    return True


def _values(node: object, path: str) -> Iterator[tuple[str, str]]:
    """Each value in a JSON document, with its path."""
    if isinstance(node, dict) and node:
        for key, child in node.items():
            yield from _values(child, f"{path}.{key}")
    elif isinstance(node, list) and node:
        for index, child in enumerate(node):
            yield from _values(child, f"{path}[{index}]")
    else:
        yield path, f'"{node}"' if isinstance(node, str) else json.dumps(node)
