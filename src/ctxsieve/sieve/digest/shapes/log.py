"""Any lines at all, logs among them: fold what repeats; keep the verdict, the alarming and the rare."""

from __future__ import annotations

from collections import Counter

from ctxsieve.sieve.digest import severity, templates
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, FILL, NOTABLE, VERDICT, LineSelection, indent_of
from ctxsieve.sieve.digest.templates import LineTemplate

_TALLY = (
    " total| summary| result| success| finished| complete| done| verdict| plan:| found 0| built in| exit"
    "|0 passed|0 failed|0 error|0 warning|0 problem|0 test|0 file|0 package|0 upgraded|0 added|0 to add"
).split("|")
# Two spaces, so that a word may start after one of these but no count runs across it.
_APART = str.maketrans(dict.fromkeys("\t\"'(*,-./=>[|", "  "))
_TALLY_WORDS = ("완료", "종료", "결과", "합계", "完了", "終了", "合計", "完成", "总计")
_ENDING = 14
_FOLDED = 5  # a family of this many lines is routine
_MAX_RARE = 40


def mark(sheet: LineSelection) -> None:
    free = sheet.free()
    if not free:
        return
    found = templates.families(sheet, free)
    counts = {index: family.count for family in found for index in family.members}
    _mark_ends(sheet, free, counts)
    _mark_alarms(sheet, [family for family in found if family.severity], counts)
    calm = [family for family in found if not family.severity]
    _mark_rare(sheet, [family for family in calm if family.count < _FOLDED])
    if not sheet.explained:
        _mark_routine(sheet, [family for family in calm if family.count >= _FOLDED])
        # Room that is left goes to short runs near the end, where reports stand; the least usual rows first.
        rest = [index for index in free[-40:] if counts[index] < 40 and _says_something(sheet.lines[index])]
        forms = Counter(templates.masked(sheet.lines[index])[-3:] for index in rest)
        rest.sort(key=lambda index: (forms[templates.masked(sheet.lines[index])[-3:]], -index))
        for place, index in enumerate(rest):
            sheet.keep(COMMON + place * 0.02, index)


def _is_tally(line: str) -> bool:
    words = severity.sketch(f" {line[:200]}").translate(_APART)
    return any(map(words.__contains__, _TALLY)) or (not line.isascii() and any(w in line for w in _TALLY_WORDS))


def _says_something(line: str) -> bool:
    return any(map(str.isalnum, line))


def _mark_ends(sheet: LineSelection, free: list[int], counts: dict[int, int]) -> None:
    lines = sheet.lines
    ending = [index for index in free[-_ENDING:] if index >= len(lines) - 2 * _ENDING][::-1]
    for back, index in enumerate(filter(lambda i: _says_something(lines[i]), ending)):
        if back == 0:
            sheet.keep(VERDICT, index, width=1200 if len(lines) < 4 else 500)
        elif _is_tally(lines[index]) and sheet.keys.count(sheet.keys[index]) < _FOLDED:
            sheet.keep(FAILURE if back < 5 else DETAIL, index, width=240)
        elif counts[index] < _FOLDED:
            sheet.keep(DETAIL + 0.6 + back * 0.12, index)
    if free[0] < 5:
        for ahead, index in enumerate(filter(lambda i: _says_something(lines[i]), free[:3])):
            if ahead == 0 or counts[index] < _FOLDED:
                titles = index == 0 and counts[index] < _FOLDED
                sheet.keep(DETAIL if titles else DETAIL + 0.7 + ahead * 0.3, index)


def _mark_alarms(sheet: LineSelection, alarms: list[LineTemplate], counts: dict[int, int]) -> None:
    """Each kind of alarm once, the worst and rarest first; then other wordings of the same kind."""
    seen: Counter[int] = Counter()
    shapes: Counter[object] = Counter()
    for family in sorted(alarms, key=lambda f: (-f.severity, min(f.count, 50) // 10, -round(f.novelty))):
        level = family.severity
        alike = shapes[level, family.pairs]
        shapes[level, family.pairs] += 1
        seen[level] += 1
        # Beyond the first few, alarms compete with everything else, or a noisy output would fill its digest.
        if level >= severity.ERROR:
            rank = FAILURE + 0.2 - level * 0.01 + min(alike, 3) * 0.1 if seen[level] <= 20 else DETAIL + 0.9
        elif level == severity.TROUBLE:
            rank = FAILURE + 0.6 if seen[level] <= (6 if sheet.failed else 3) else DETAIL + seen[level] * 0.1
        else:
            rank = DETAIL + 0.1 if seen[level] <= 3 else DETAIL + 0.4 + seen[level] * 0.1
        kind = "kinds of error line" if level >= severity.ERROR else ""
        sheet.keep(rank, family.first, count=family.count, width=260, kind=kind)
        for later, index in enumerate(family.variants[1:12]):
            few = level >= severity.ERROR and len(family.variants) <= 12
            sheet.keep(FAILURE + 0.8 if few else rank + 1.2 + later * 0.3, index, width=260)
        if level >= severity.ERROR and seen[level] <= 5:
            # Lines that differ in a name with a number in it, or only in numbers, are still different errors.
            members = sorted(family.members)[:2000]
            named = list({sheet.keys[index]: index for index in reversed(members)}.values())
            for index in named if len(named) <= 8 else ():
                sheet.keep(FAILURE + 0.85, index, width=260)
            distinct = sorted({sheet.lines[index]: index for index in reversed(members)}.values())
            for later, index in enumerate(distinct if len(distinct) <= 40 else ()):
                sheet.keep(DETAIL + 0.3 if len(distinct) <= 6 else NOTABLE + 0.3 + later * 0.03, index, width=260)
        if seen[level] <= 10:
            _mark_context(sheet, family.first, rank + (0.55 if level >= severity.ERROR else 1), counts)


def _mark_context(sheet: LineSelection, index: int, rank: float, counts: dict[int, int]) -> None:
    """The lines that go with an alarm: those indented under it, and unusual ones right beside it."""
    lines, taken = sheet.lines, 0
    for after in range(index + 1, min(index + 8, len(lines))):
        if sheet.claimed[after] or sheet.numbers[after] - sheet.numbers[index] != after - index:
            break
        if _says_something(lines[after]):
            if counts[after] >= _FOLDED and indent_of(lines[after]) <= indent_of(lines[index]):
                break
            sheet.keep(rank + taken * 0.3, after)
            taken += 1
    for before in range(index - 1, max(-1, index - 4), -1):
        if counts.get(before, _FOLDED) < _FOLDED or indent_of(lines[before]) < indent_of(lines[index]):
            if _says_something(lines[before]) and not sheet.claimed[before]:
                sheet.keep(rank + 0.5, before)
            break


def _mark_rare(sheet: LineSelection, rare: list[LineTemplate]) -> None:
    lines = sheet.lines
    best = sorted(rare, key=lambda family: -family.novelty)[: _MAX_RARE * 3]
    covered: set[tuple[bytes, bytes]] = set()
    scored = []
    for family in best:
        if _says_something(line := lines[family.first]):
            fresh = len(family.pairs - covered) / len(family.pairs)
            covered |= family.pairs
            shouts = any(word.isupper() and word.isalpha() and len(word) > 4 for word in line.split()[:12])
            scored.append((family.novelty * (0.6 + 0.4 * fresh) + 1.5 * _is_tally(line) + 0.5 * shouts, family))
    for place, (_, family) in enumerate(
        sorted(scored, key=lambda pair: -pair[0])[: 3 if sheet.explained else _MAX_RARE]
    ):
        sheet.keep(DETAIL + 0.75 + place * 0.06, family.first, count=family.count)


def _mark_routine(sheet: LineSelection, routine: list[LineTemplate]) -> None:
    routine = [family for family in routine if _says_something(sheet.lines[family.first])]
    by_size = sorted(routine, key=lambda family: -family.count)
    for place, family in enumerate(by_size[:20]):
        sheet.keep(NOTABLE + place * 0.15, family.first, count=family.count, width=140)
        if place < 6:
            for index in templates.odd_members(sheet, family)[:2]:
                sheet.keep(DETAIL + 0.9 + place * 0.05, index)
            # Where a series ends, such as the last epoch, says more than where it began.
            last = max(family.members)
            sheet.keep((NOTABLE + 0.2 if last > len(sheet.lines) - 4 else COMMON + 0.5) + place * 0.1, last, width=140)
    for family in by_size[:3]:
        # One odd word in a place where the rest have few choices is a rare line too.
        if len(family.variants) < len(family.members) // 8:
            sizes = Counter(sheet.keys[index] for index in family.members)
            for index in [i for i in family.variants if sizes[sheet.keys[i]] <= 2][:3]:
                sheet.keep(NOTABLE + 0.1, index)
    for place, family in enumerate(sorted(by_size[20:], key=lambda family: -family.novelty)[:10]):
        sheet.keep(FILL + place, family.first, count=family.count, width=140)
