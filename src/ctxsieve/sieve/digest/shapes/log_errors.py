"""The errors and warnings of a log: every kind once, before a second example of any."""

from collections import Counter

from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.overflow import message_of
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, FULL_WIDTH, LineSelection, has_text, indent_of
from ctxsieve.sieve.digest.templates import ROUTINE, Counts, LineTemplate

_FEW_LINES = 8  # so many lines of one kind of error are each shown
_MANY_KINDS = 14  # with more, lines are cut shorter and further examples wait
_COMMONEST = 3
_LATE = 0.85  # the share of a log after which its errors are the recent ones
_BYTES_PER_RANK = 700  # each further example of one error ranks lower, by the space that the earlier ones took


def mark(selection: LineSelection, errors: list[LineTemplate], counts: Counts) -> None:
    errors = [template for template in errors if not _continues(selection, template.first)]
    is_crowded = sum(template.severity >= severity.PROBLEM for template in errors) > _MANY_KINDS
    seen: Counter[int] = Counter()
    spent: Counter[object] = Counter()  # the bytes proposed so far for errors of each form
    for template in _in_order(selection, errors):
        level = template.severity
        is_error = level >= severity.ERROR
        seen[level] += 1
        rank = _rank(level, seen[level], selection.failed) + min(spent[template.pairs] / _BYTES_PER_RANK, 0.9)
        spent[template.pairs] += min(len(selection.lines[template.first]), 260)
        group = template.members if template.count > 2 or not is_error else ()
        width = 170 if is_crowded and seen[level] > 4 else 260
        kind = "lines with an error word" if is_error else "lines that may warn of something"
        selection.keep(rank, template.first, group=group, width=width, kind=kind, brief="")
        if level >= severity.PROBLEM:
            selection.keep(rank + (1.2 if is_crowded else 0.7), template.first, width=FULL_WIDTH)
        if seen[level] <= 12:
            _mark_context(selection, template.first, rank + (0.55 if is_error else 1), counts)
        if seen[level] <= 20:
            _mark_examples(selection, template, rank + (0.5 if is_error else 0.9) + (1 if is_crowded else 0), counts)


def _continues(selection: LineSelection, index: int) -> bool:
    """A logger may put its level before every line of a traceback. Is this an indented one that says no more?"""
    line = selection.lines[index]
    if not ("   " in line or " \t" in line):
        return False
    message = message_of(line)
    header = line.removesuffix(message)
    if not (severity.severity(header) and message.startswith(("   ", " \t"))):
        return False
    has_same_header = any(above.startswith(header) for above in selection.lines[max(0, index - 2) : index])
    return has_same_header and severity.severity(message) < severity.ERROR


def _in_order(selection: LineSelection, errors: list[LineTemplate]) -> list[LineTemplate]:
    """The worst first. Of one level: the few commonest, those that their logger marks, the recent, the rarest."""
    commonest = [template for template in sorted(errors, key=lambda t: -t.count)[:_COMMONEST] if template.count >= 20]
    late = len(selection.lines) * _LATE

    def order(template: LineTemplate) -> tuple[int, ...]:
        rarity = (min(template.count, 50) // 10, -round(template.novelty))
        is_unlabelled = template.severity < severity.ERROR and "WARN" not in selection.lines[template.first]
        return -template.severity, template not in commonest, is_unlabelled, template.first < late, *rarity

    return sorted(errors, key=order)


def _rank(level: int, nth: int, failed: bool) -> float:
    """Past the first few of a level, error lines compete with the rest, or a noisy output would fill its digest."""
    if level >= severity.ERROR:
        return FAILURE + 0.2 - level * 0.01 if nth <= 20 else DETAIL + 0.5
    if level == severity.PROBLEM:
        return FAILURE + 0.6 if nth <= (6 if failed else 4) else DETAIL + nth * 0.05
    return DETAIL + 0.1 if nth <= 3 else DETAIL + 0.4 + nth * 0.06


def _mark_examples(selection: LineSelection, template: LineTemplate, rank: float, counts: Counts) -> None:
    size = min(len(selection.lines[template.first]), 260)
    for position, index in enumerate(_other_examples(selection, template)):
        example_rank = rank + position * size / _BYTES_PER_RANK
        selection.keep(example_rank, index, width=260)
        if template.count <= _FEW_LINES and template.severity >= severity.PROBLEM:
            selection.keep(example_rank + 1, index, width=FULL_WIDTH)
            _mark_context(selection, index, example_rank + 0.6, counts)


def _other_examples(selection: LineSelection, template: LineTemplate) -> list[int]:
    """Lines that differ only in a name, a number or what they stand under are still different errors."""
    members = template.members[:2000]
    if template.severity < severity.PROBLEM:
        return template.variants[1:6]
    if len(members) <= _FEW_LINES:
        return members[1:]
    distinct = sorted({selection.lines[index]: index for index in reversed(members)}.values())
    return list(dict.fromkeys([*template.variants[:40], *(distinct if len(distinct) <= 40 else distinct[-1:])]))[1:]


def _mark_context(selection: LineSelection, index: int, rank: float, counts: Counts) -> None:
    """The lines that go with an error line: those under it or in its indented block, and unusual ones beside it."""
    lines = selection.lines
    indent = indent_of(lines[index])
    taken = 0
    if lines[index].rstrip().endswith((":", " '", ' "')) and index + 1 < len(lines):  # the message is on the next line
        selection.keep(min(rank, DETAIL + 0.15), index + 1, width=300)
    for after in range(index + 1, min(index + 12, len(lines))):
        if selection.claimed[after] or selection.numbers[after] - selection.numbers[index] != after - index:
            break
        if has_text(lines[after]):
            is_in_block = indent_of(lines[after]) > indent or (indent_of(lines[after]) == indent > 0 and taken < 3)
            if counts[after] >= ROUTINE and not is_in_block:
                break
            selection.keep(rank + taken * 0.2, after, width=300)
            taken += 1
    for distance, before in enumerate(i for i in range(index - 1, max(-1, index - 5), -1) if has_text(lines[i])):
        if counts.get(before, ROUTINE) >= ROUTINE:
            break
        selection.keep(rank + 0.5 + distance * 0.5, before)
