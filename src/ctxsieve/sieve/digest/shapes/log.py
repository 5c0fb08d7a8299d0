"""Logs, and any lines that no other shape claims: count what repeats, and keep the summary, errors and rare lines."""

from bisect import bisect
from collections import Counter

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity, templates
from ctxsieve.sieve.digest.selection import (
    COMMON,
    DETAIL,
    FAILURE,
    FILL,
    FULL_WIDTH,
    NOTABLE,
    SUMMARY,
    LineSelection,
    has_text,
    indent_of,
)
from ctxsieve.sieve.digest.templates import LineTemplate

_COUNT_PHRASES = (
    "0 passed|0 failed|0 error|0 warning|0 problem|0 test|0 file|0 package|0 upgraded|0 added|0 to add|0 vulnerab"
).split("|")
_SUMMARY_PHRASES = _COUNT_PHRASES + (
    " total| summary| result| success| finished| complete| done| verdict| plan:| found 0| built in| exit| build fail"
).split("|")
_SLOW = lazy(r"(?<![\d.])(\d{4,12})(?:\.\d+)? ?ms\b")
# Punctuation becomes two spaces, so that `[done` matches " done" but `v10.passed` does not match "0 passed".
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys("\t\"'(*,-./=>[|", "  "))
_CJK_SUMMARY_WORDS = ("완료", "종료", "결과", "합계", "完了", "終了", "合計", "完成", "总计")
_LAST_LINES = 20
_LINES_BEFORE_FAILURE = 25
_ROUTINE = 5  # a template with this many lines is routine
_FEW_LINES = 8  # so many lines of one kind of error are each shown
_MAX_RARE = 60
_NEAR = 10  # lines
_BYTES_PER_RANK = 700  # each further example of one error ranks lower, by the space that the earlier ones took

Counts = dict[int, int]  # for each line that no shape has claimed, how many lines share its template


def mark(selection: LineSelection) -> None:
    unclaimed = selection.unclaimed()
    if not unclaimed:
        return
    found = templates.find_templates(selection, unclaimed)
    counts = {index: template.count for template in found for index in template.members}
    _mark_last_lines(selection, unclaimed, counts)
    if unclaimed[0] < 5:
        _mark_first_lines(selection, unclaimed, counts)
    for point in selection.failure_points or ([len(selection.lines) - 1] if selection.failed else []):
        _mark_lead_up(selection, point, counts)
    _mark_errors(selection, [template for template in found if template.severity], counts)
    _mark_outliers(selection, found)
    if totals := templates.totals_by_status(selection):
        selection.note(FAILURE, totals)
    ordinary = [template for template in found if not template.severity]
    problems = sorted(template.first for template in found if template.severity >= severity.PROBLEM)
    _mark_rare(selection, [template for template in ordinary if template.count < _ROUTINE], problems)
    _mark_slowest(selection)
    if not selection.explained:
        _mark_routine(selection, [template for template in ordinary if template.count >= _ROUTINE])


def _has_phrase(line: str, phrases: list[str]) -> bool:
    return any(map(severity.normalized(f" {line[:200]}").translate(_PUNCTUATION_TO_SPACES).__contains__, phrases))


def _is_summary(line: str) -> bool:
    is_cjk_summary = not line.isascii() and any(word in line for word in _CJK_SUMMARY_WORDS)
    return is_cjk_summary or _has_phrase(line, _SUMMARY_PHRASES)


def _mark_last_lines(selection: LineSelection, unclaimed: list[int], counts: Counts) -> None:
    """Reports are printed last."""
    lines = selection.lines
    ending = [index for index in unclaimed[-2 * _LAST_LINES :] if index >= len(lines) - 3 * _LAST_LINES][::-1]
    for from_end, index in enumerate(i for i in ending if has_text(lines[i])):
        if from_end == 0:
            selection.keep(SUMMARY, index, width=1200 if len(lines) < 4 else 500)
        elif _is_summary(lines[index]) and counts[index] < 2 * _ROUTINE:
            selection.keep(FAILURE if from_end < 5 else DETAIL, index, width=240)
        elif counts[index] < _ROUTINE:
            selection.keep(DETAIL + 0.4 + from_end * 0.035, index)
        elif counts[index] < 40:
            selection.keep(NOTABLE + 0.4 + from_end * 0.03, index)


def _mark_first_lines(selection: LineSelection, unclaimed: list[int], counts: Counts) -> None:
    for from_start, index in enumerate(i for i in unclaimed[:3] if has_text(selection.lines[i])):
        if from_start == 0 or counts[index] < _ROUTINE:
            is_title = index == 0 and counts[index] < _ROUTINE
            selection.keep(DETAIL if is_title else DETAIL + 0.7 + from_start * 0.3, index)


def _mark_lead_up(selection: LineSelection, point: int, counts: Counts) -> None:
    """What was printed before a run gave up, whether or not it has an error word. Of routine lines, the last few."""
    selection.keep(FAILURE, point, width=300)
    before = [i for i in range(point - 1, max(-1, point - 200), -1) if i in counts and has_text(selection.lines[i])]
    telling = [index for distance, index in enumerate(before) if counts[index] < 3 * _ROUTINE or distance < 3]
    for distance, index in enumerate(telling[:_LINES_BEFORE_FAILURE]):
        rank = DETAIL + 0.3 if selection.explained else FAILURE + 0.7
        selection.keep(rank + distance * 0.04, index, width=260)


def _mark_errors(selection: LineSelection, errors: list[LineTemplate], counts: Counts) -> None:
    """Each kind of error or warning once, the worst and rarest first; then other wordings of the same kind."""
    seen: Counter[int] = Counter()
    spent: Counter[object] = Counter()  # the bytes proposed so far for errors of each form
    for template in sorted(errors, key=lambda t: (-t.severity, min(t.count, 50) // 10, -round(t.novelty))):
        level = template.severity
        is_error = level >= severity.ERROR
        seen[level] += 1
        size = min(len(selection.lines[template.first]), 260)
        rank = _error_rank(level, seen[level], selection.failed) + min(spent[template.pairs] / _BYTES_PER_RANK, 0.9)
        spent[template.pairs] += size
        group = template.members if template.count > 2 or not is_error else ()
        selection.keep(rank, template.first, group=group, width=260, kind="kinds of error line" if is_error else "")
        if level >= severity.PROBLEM:
            selection.keep(rank + 0.7, template.first, width=FULL_WIDTH)
        if seen[level] <= 12:
            _mark_context(selection, template.first, rank + (0.55 if is_error else 1), counts)
        for position, index in enumerate(_other_examples(selection, template) if seen[level] <= 20 else ()):
            example_rank = rank + (0.5 if is_error else 0.9) + position * size / _BYTES_PER_RANK
            selection.keep(example_rank, index, width=260)
            if template.count <= _FEW_LINES and level >= severity.PROBLEM:
                selection.keep(example_rank + 1, index, width=FULL_WIDTH)
                _mark_context(selection, index, example_rank + 0.6, counts)


def _error_rank(level: int, nth: int, failed: bool) -> float:
    """Past the first few of a level, error lines compete with the rest, or a noisy output would fill its digest."""
    if level >= severity.ERROR:
        return FAILURE + 0.2 - level * 0.01 if nth <= 20 else DETAIL + 0.7
    if level == severity.PROBLEM:
        return FAILURE + 0.6 if nth <= (6 if failed else 4) else DETAIL + nth * 0.05
    return DETAIL + 0.1 if nth <= 3 else DETAIL + 0.4 + nth * 0.06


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
    for after in range(index + 1, min(index + 12, len(lines))):
        if selection.claimed[after] or selection.numbers[after] - selection.numbers[index] != after - index:
            break
        if has_text(lines[after]):
            is_in_block = indent_of(lines[after]) > indent or (indent_of(lines[after]) == indent > 0 and taken < 3)
            if counts[after] >= _ROUTINE and not is_in_block:
                break
            selection.keep(rank + taken * 0.2, after, width=300)
            taken += 1
    for distance, before in enumerate(i for i in range(index - 1, max(-1, index - 5), -1) if has_text(lines[i])):
        if counts.get(before, _ROUTINE) >= _ROUTINE:
            break
        selection.keep(rank + 0.5 + distance * 0.5, before)


def _mark_outliers(selection: LineSelection, found: list[LineTemplate]) -> None:
    """In each template, the lines with an odd value. One odd line among very many matters most."""
    by_size = sorted(found, key=lambda template: -template.count)
    for position, template in enumerate(by_size[:_MAX_RARE]):
        odd = templates.outliers(selection, template.members)
        for nth, index in enumerate(odd[:12]):
            rank = DETAIL - 0.1 if nth < 2 and position < 6 and len(odd) <= 4 else NOTABLE - 0.1 + position * 0.03
            selection.keep(rank + nth * 0.04, index)


def _mark_slowest(selection: LineSelection) -> None:
    if "ms" in selection.text and (
        slowest := max(_SLOW.finditer(selection.text), key=lambda m: int(m[1]), default=None)
    ):
        index = selection.text.count("\n", 0, slowest.start())
        if not selection.claimed[index]:
            selection.keep(DETAIL + 0.5, index)


def _mark_rare(selection: LineSelection, rare: list[LineTemplate], problems: list[int]) -> None:
    """Lines unlike the others; above all totals, and what happened shortly before a problem."""
    lines = selection.lines

    def novelty(template: LineTemplate) -> float:
        is_near = bisect(problems, template.first) < bisect(problems, template.first + _NEAR)
        return template.novelty + (1.5 if is_near else 0)

    best = sorted(rare, key=novelty, reverse=True)[: _MAX_RARE * 2]
    totals = [template.members[-1] for template in best if _has_phrase(lines[template.first], _COUNT_PHRASES)]
    for index in sorted(totals)[-4:]:
        selection.keep(FAILURE + 0.75, index, width=240)
    covered: set[tuple[bytes, bytes]] = set()
    scored = []
    for template in best:
        if has_text(line := lines[template.first]):
            fresh = len(template.pairs - covered) / len(template.pairs)
            covered |= template.pairs
            score = novelty(template) * (0.6 + 0.4 * fresh) + (1.5 if _is_summary(line) else 0)
            if any(word.isupper() and word.isalpha() and len(word) > 4 for word in line.split()[:12]):
                score += 0.5
            scored.append((score, template))
    scored.sort(key=lambda pair: -pair[0])
    for position, (_, template) in enumerate(scored[: 8 if selection.explained else _MAX_RARE]):
        selection.keep(
            DETAIL + 0.75 + position * 0.02, template.first, group=template.members if template.count > 2 else ()
        )


def _mark_routine(selection: LineSelection, routine: list[LineTemplate]) -> None:
    routine = [template for template in routine if has_text(selection.lines[template.first])]
    by_size = sorted(routine, key=lambda template: -template.count)
    for position, template in enumerate(by_size[:20]):
        is_bulk = template.count * 4 > len(selection.lines)  # what most of the output says is always said
        rank = DETAIL - 0.1 if is_bulk else NOTABLE + position * 0.06
        selection.keep(rank, template.first, group=template.members, width=140)
        if position < 6:
            # Where a series ends, such as the last epoch, says more than where it began.
            last = template.members[-1]
            rank = NOTABLE + 0.2 if last > len(selection.lines) - 4 else COMMON - 0.4
            selection.keep(rank + position * 0.1, last, width=140)
    for position, template in enumerate(sorted(by_size[20:], key=lambda template: -template.novelty)[:10]):
        selection.keep(FILL + position, template.first, group=template.members, width=140)
