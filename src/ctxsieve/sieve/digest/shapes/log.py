"""Logs, and any lines that no other shape claims: count what repeats, and keep the summary, errors and rare lines."""

from collections import Counter

from ctxsieve.sieve.digest import severity, templates
from ctxsieve.sieve.digest.selection import (
    COMMON,
    DETAIL,
    FAILURE,
    FILL,
    NOTABLE,
    SUMMARY,
    LineSelection,
    has_text,
    indent_of,
)
from ctxsieve.sieve.digest.templates import LineTemplate

_SUMMARY_PHRASES = (
    " total| summary| result| success| finished| complete| done| verdict| plan:| found 0| built in| exit"
    "|0 passed|0 failed|0 error|0 warning|0 problem|0 test|0 file|0 package|0 upgraded|0 added|0 to add"
).split("|")
# Punctuation becomes two spaces, so that `[done` matches " done" but `v10.passed` does not match "0 passed".
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys("\t\"'(*,-./=>[|", "  "))
_CJK_SUMMARY_WORDS = ("완료", "종료", "결과", "합계", "完了", "終了", "合計", "完成", "总计")
_LAST_LINES = 14
_ROUTINE = 5  # a template with this many lines is routine
_MAX_RARE = 40


def mark(selection: LineSelection) -> None:
    unclaimed = selection.unclaimed()
    if not unclaimed:
        return
    found = templates.find_templates(selection, unclaimed)
    counts = {index: template.count for template in found for index in template.members}
    _mark_ends(selection, unclaimed, counts)
    _mark_errors(selection, [template for template in found if template.severity], counts)
    _mark_outliers(selection, found)
    ordinary = [template for template in found if not template.severity]
    _mark_rare(selection, [template for template in ordinary if template.count < _ROUTINE])
    if not selection.explained:
        _mark_routine(selection, [template for template in ordinary if template.count >= _ROUTINE])
        # Any space that is left goes to lines near the end, where reports are printed; the least usual first.
        rest = [index for index in unclaimed[-40:] if counts[index] < 40 and has_text(selection.lines[index])]
        forms = Counter(templates.masked(selection.lines[index])[-3:] for index in rest)
        rest.sort(key=lambda index: (forms[templates.masked(selection.lines[index])[-3:]], -index))
        for position, index in enumerate(rest):
            selection.keep(COMMON + position * 0.02, index)


def _is_summary(line: str) -> bool:
    words = severity.normalized(f" {line[:200]}").translate(_PUNCTUATION_TO_SPACES)
    is_cjk_summary = not line.isascii() and any(word in line for word in _CJK_SUMMARY_WORDS)
    return is_cjk_summary or any(map(words.__contains__, _SUMMARY_PHRASES))


def _mark_ends(selection: LineSelection, unclaimed: list[int], counts: dict[int, int]) -> None:
    lines = selection.lines
    ending = [index for index in unclaimed[-_LAST_LINES:] if index >= len(lines) - 2 * _LAST_LINES][::-1]
    for from_end, index in enumerate(i for i in ending if has_text(lines[i])):
        if from_end == 0:
            selection.keep(SUMMARY, index, width=1200 if len(lines) < 4 else 500)
        elif _is_summary(lines[index]) and selection.keys.count(selection.keys[index]) < _ROUTINE:
            selection.keep(FAILURE if from_end < 5 else DETAIL, index, width=240)
        elif counts[index] < _ROUTINE:
            selection.keep(DETAIL + 0.6 + from_end * 0.12, index)
    if unclaimed[0] < 5:
        for from_start, index in enumerate(i for i in unclaimed[:3] if has_text(lines[i])):
            if from_start == 0 or counts[index] < _ROUTINE:
                is_title = index == 0 and counts[index] < _ROUTINE
                selection.keep(DETAIL if is_title else DETAIL + 0.7 + from_start * 0.3, index)


def _mark_errors(selection: LineSelection, errors: list[LineTemplate], counts: dict[int, int]) -> None:
    """Each kind of error or warning once, the worst and rarest first; then other wordings of the same kind."""
    seen: Counter[int] = Counter()
    forms: Counter[object] = Counter()
    for template in sorted(errors, key=lambda t: (-t.severity, min(t.count, 50) // 10, -round(t.novelty))):
        level = template.severity
        is_error = level >= severity.ERROR
        seen[level] += 1
        rank = _error_rank(level, seen[level], forms[level, template.pairs], selection.failed)
        forms[level, template.pairs] += 1
        kind = "kinds of error line" if is_error else ""
        selection.keep(rank, template.first, group=template.members, width=260, kind=kind)
        few = is_error and len(template.variants) <= 12
        for position, index in enumerate(template.variants[1:12]):
            selection.keep(FAILURE + 0.8 if few else rank + 1.2 + position * 0.3, index, width=260)
        if is_error and seen[level] <= 5:
            _mark_distinct(selection, sorted(template.members)[:2000])
        if seen[level] <= 10:
            _mark_context(selection, template.first, rank + (0.55 if is_error else 1), counts)


def _error_rank(level: int, nth: int, alike: int, failed: bool) -> float:
    """Past the first few of a level, error lines compete with the rest, or a noisy output would fill its digest."""
    if level >= severity.ERROR:
        return FAILURE + 0.2 - level * 0.01 + min(alike, 3) * 0.1 if nth <= 20 else DETAIL + 0.9
    if level == severity.PROBLEM:
        return FAILURE + 0.6 if nth <= (6 if failed else 3) else DETAIL + nth * 0.1
    return DETAIL + 0.1 if nth <= 3 else DETAIL + 0.4 + nth * 0.1


def _mark_distinct(selection: LineSelection, members: list[int]) -> None:
    """Lines that differ in a name with a number in it, or only in numbers, are still different errors."""
    named = {selection.keys[index]: index for index in reversed(members)}.values()
    for index in named if len(named) <= 8 else ():
        selection.keep(FAILURE + 0.85, index, width=260)
    distinct = sorted({selection.lines[index]: index for index in reversed(members)}.values())
    for position, index in enumerate(distinct if len(distinct) <= 40 else ()):
        selection.keep(DETAIL + 0.3 if len(distinct) <= 6 else NOTABLE + 0.3 + position * 0.03, index, width=260)


def _mark_context(selection: LineSelection, index: int, rank: float, counts: dict[int, int]) -> None:
    """The lines that go with an error line: those indented under it, and unusual ones right beside it."""
    lines = selection.lines
    taken = 0
    for after in range(index + 1, min(index + 8, len(lines))):
        if selection.claimed[after] or selection.numbers[after] - selection.numbers[index] != after - index:
            break
        if has_text(lines[after]):
            if counts[after] >= _ROUTINE and indent_of(lines[after]) <= indent_of(lines[index]):
                break
            selection.keep(rank + taken * 0.3, after)
            taken += 1
    for before in range(index - 1, max(-1, index - 4), -1):
        if counts.get(before, _ROUTINE) < _ROUTINE or indent_of(lines[before]) < indent_of(lines[index]):
            if has_text(lines[before]) and not selection.claimed[before]:
                selection.keep(rank + 0.5, before)
            break


def _mark_outliers(selection: LineSelection, found: list[LineTemplate]) -> None:
    """In each template, the lines with an odd value. One odd line among very many matters most."""
    by_size = sorted(found, key=lambda template: -template.count)
    for position, template in enumerate(by_size[:_MAX_RARE]):
        odd = templates.outliers(selection, template.members)
        rank = DETAIL - 0.1 if len(odd) <= 2 and position < 6 else DETAIL + 0.5 + position * 0.05
        for nth, index in enumerate(odd[:12]):
            selection.keep(rank + nth * 0.05, index)


def _mark_rare(selection: LineSelection, rare: list[LineTemplate]) -> None:
    lines = selection.lines
    best = sorted(rare, key=lambda template: -template.novelty)[: _MAX_RARE * 3]
    covered: set[tuple[bytes, bytes]] = set()
    scored = []
    for template in best:
        if has_text(line := lines[template.first]):
            fresh = len(template.pairs - covered) / len(template.pairs)
            covered |= template.pairs
            score = template.novelty * (0.6 + 0.4 * fresh) + (1.5 if _is_summary(line) else 0)
            if any(word.isupper() and word.isalpha() and len(word) > 4 for word in line.split()[:12]):
                score += 0.5
            scored.append((score, template))
    scored.sort(key=lambda pair: -pair[0])
    for position, (_, template) in enumerate(scored[: 3 if selection.explained else _MAX_RARE]):
        selection.keep(DETAIL + 0.75 + position * 0.06, template.first, group=template.members)


def _mark_routine(selection: LineSelection, routine: list[LineTemplate]) -> None:
    routine = [template for template in routine if has_text(selection.lines[template.first])]
    by_size = sorted(routine, key=lambda template: -template.count)
    for position, template in enumerate(by_size[:20]):
        selection.keep(NOTABLE + position * 0.15, template.first, group=template.members, width=140)
        if position < 6:
            # Where a series ends, such as the last epoch, says more than where it began.
            last = max(template.members)
            rank = NOTABLE + 0.2 if last > len(selection.lines) - 4 else COMMON + 0.5
            selection.keep(rank + position * 0.1, last, width=140)
    for position, template in enumerate(sorted(by_size[20:], key=lambda template: -template.novelty)[:10]):
        selection.keep(FILL + position, template.first, group=template.members, width=140)
