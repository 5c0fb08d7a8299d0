"""Logs, and any lines that no other shape claims: count what repeats, and keep the summary, errors and rare lines."""

from bisect import bisect

from ctxsieve.core.lazy_regex import lazy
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
)
from ctxsieve.sieve.digest.shapes import log_errors
from ctxsieve.sieve.digest.templates import ROUTINE, Counts, LineTemplate

_COUNT_PHRASES = (
    "0 passed|0 failed|0 error|0 warning|0 problem|0 test|0 file|0 package|0 upgraded|0 added|0 to add|0 vulnerab"
    "|tests passed|tests: |tests run: |passed: 0"
).split("|")
# What a service says when its state changes.
_MILESTONES = (
    "ready to |ready for |listening on|started in |] started|server started|startup complete|became leader|elected "
    "|status changed|transition to |shutting down|shutdown complete|terminated|exiting|compiled successfully"
).split("|")
_SUMMARY_PHRASES = _COUNT_PHRASES + (
    " total| summary| result| success| finished| complete| done| verdict| plan:| found 0| built in| exit| build fail"
    "| pass"
).split("|")
# A pattern that starts with a digit is searched for far faster than one that starts by looking behind.
_SLOW = lazy(r"([0-9](?<![\d.].)\d{3,11}+)(?:\.\d+)? ?ms\b")
# Punctuation becomes two spaces, so that `[done` matches " done" but `v10.passed` does not match "0 passed".
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys("\t\"'(*,-./=>[|", "  "))
_CJK_SUMMARY_WORDS = ("완료", "종료", "결과", "합계", "完了", "終了", "合計", "完成", "总计")
_LAST_LINES = 20
_LINES_BEFORE_FAILURE = 25
_MAX_RARE = 60
_NEAR = 10  # lines
_MAX_TOTALS = 8
_MAX_MILESTONES = 10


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
    log_errors.mark(selection, [template for template in found if template.severity], counts)
    _mark_outliers(selection, found)
    if totals := templates.totals_by_status(selection):
        selection.note(FAILURE, totals)
    text = severity.normalized(selection.text)
    _mark_totals(selection, _templates_with(text, _COUNT_PHRASES, found))
    _mark_milestones(selection, _templates_with(text, _MILESTONES, found))
    ordinary = [template for template in found if not template.severity]
    problems = sorted(template.first for template in found if template.severity >= severity.PROBLEM)
    _mark_rare(selection, [template for template in ordinary if template.count < ROUTINE], problems)
    if any(sign in text for sign in ("0000ms", "0000 ms", "0000.0")):
        _mark_slowest(selection)
    if not selection.explained:
        _mark_routine(selection, [template for template in ordinary if template.count >= ROUTINE])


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
        elif _is_summary(lines[index]) and counts[index] < 2 * ROUTINE:
            selection.keep(FAILURE if from_end < 5 else DETAIL, index, width=240)
        elif counts[index] < ROUTINE:
            selection.keep(DETAIL + 0.4 + from_end * 0.035, index)
        elif counts[index] < 40:
            selection.keep(NOTABLE + 0.4 + from_end * 0.03, index)


def _mark_first_lines(selection: LineSelection, unclaimed: list[int], counts: Counts) -> None:
    for from_start, index in enumerate(i for i in unclaimed[:3] if has_text(selection.lines[i])):
        if from_start == 0 or counts[index] < ROUTINE:
            is_title = index == 0 and counts[index] < ROUTINE
            selection.keep(DETAIL if is_title else DETAIL + 0.5 + from_start * 0.1, index)


def _mark_lead_up(selection: LineSelection, point: int, counts: Counts) -> None:
    """What was printed before a run gave up, whether or not it has an error word. Of routine lines, the last few."""
    selection.keep(FAILURE, point, width=300)
    before = [i for i in range(point - 1, max(-1, point - 200), -1) if i in counts and has_text(selection.lines[i])]
    telling = [index for distance, index in enumerate(before) if counts[index] < 3 * ROUTINE or distance < 3]
    for distance, index in enumerate(telling[:_LINES_BEFORE_FAILURE]):
        rank = DETAIL + 0.3 if selection.explained else FAILURE + 0.7
        selection.keep(rank + distance * 0.04, index, width=260)


def _templates_with(text: str, phrases: list[str], found: list[LineTemplate]) -> list[LineTemplate]:
    """The templates whose first line has one of the phrases. `text` is the whole output, normalized."""
    present = [phrase for phrase in phrases if phrase in text]
    lines = text.split("\n") if present else []
    return [template for template in found if present and any(map(lines[template.first][:300].__contains__, present))]


def _mark_totals(selection: LineSelection, likely: list[LineTemplate]) -> None:
    """Counts of tests, warnings and the like, wherever they stand: each step or module may print its own."""
    totals = [template for template in likely if _has_phrase(selection.lines[template.first], _COUNT_PHRASES)]
    totals.sort(key=lambda template: (template.count >= 4 * ROUTINE, -template.members[-1]))
    for position, template in enumerate(totals[:_MAX_TOTALS]):
        is_essential = position < 4 and template.count < 4 * ROUTINE
        rank = FAILURE + 0.75 if is_essential else DETAIL + 0.3
        last = template.members[-1]
        selection.keep(rank, last, group=template.members if template.count > 2 else (), width=240)
        distinct = {selection.lines[index]: index for index in template.members}
        for index in distinct.values() if len(distinct) <= _MAX_TOTALS else ():
            selection.keep(DETAIL + 0.55 + position * 0.05, index)


def _mark_milestones(selection: LineSelection, milestones: list[LineTemplate]) -> None:
    """Of each phrase, the first line and the last, since a log may tell of a start and of an end."""
    rare = [template for template in milestones if template.count < 4 * ROUTINE]
    texts = [severity.normalized(selection.lines[template.first][:300]) for template in rare]
    by_phrase = [[t for t, text in zip(rare, texts, strict=True) if phrase in text] for phrase in _MILESTONES]
    ends = [same[end] for end in (-1, 0) for same in by_phrase if same]
    for template in list(dict.fromkeys(ends))[:_MAX_MILESTONES]:
        selection.keep(DETAIL + 0.45, template.first, group=template.members if template.count > 1 else ())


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
    """Lines unlike the others, above all what happened shortly before a problem."""
    lines = selection.lines

    def novelty(template: LineTemplate) -> float:
        is_near = bisect(problems, template.first) < bisect(problems, template.first + _NEAR)
        return template.novelty + (1.5 if is_near else 0)

    best = sorted(rare, key=novelty, reverse=True)[: _MAX_RARE * 2]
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
        is_common = template.count * 20 > len(selection.lines) and position < 4
        rank = DETAIL - 0.1 if is_bulk else DETAIL + 0.6 if is_common else NOTABLE + position * 0.06
        selection.keep(rank, template.first, group=template.members, width=140)
        if position < 6:
            # Where a series ends, such as the last epoch, says more than where it began.
            last = template.members[-1]
            rank = NOTABLE + 0.2 if last > len(selection.lines) - 4 else COMMON - 0.4
            selection.keep(rank + position * 0.1, last, width=140)
    for position, template in enumerate(sorted(by_size[20:], key=lambda template: -template.novelty)[:10]):
        selection.keep(FILL + position, template.first, group=template.members, width=140)
