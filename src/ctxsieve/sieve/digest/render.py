"""Turning a marked sheet into text: the best picks that fit, in their own order, with every gap marked."""

from __future__ import annotations

from collections import Counter, deque

from ctxsieve.core.formatting import byte_size, fit
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, NOTABLE, Candidate, LineSelection
from ctxsieve.store.blob import Blob

NOTE = "» "
CUT = " […] "
_GAP_BYTES = 13
_RESERVE = 450  # what details still get after failures have used up the usual size
_MAX_KINDS = 12
_RULES = "-=_*#~⎯─━═"


def render(sheet: LineSelection, usual: int, most: int) -> str:
    """The body of a digest: about `usual` bytes, and up to `most` for verdicts and failures."""
    usual, most = max(usual, sheet.budget), max(most, sheet.budget)
    shown: dict[int, str] = {}
    counts: dict[int, int] = {}
    notes: dict[int, str] = {}
    runs = _runs(sheet)
    headings: set[tuple[int, str]] = set()
    left_out = Counter(sheet.unlisted)
    used = essential = misses = 0
    for order, pick in sorted(enumerate(sheet.picks), key=lambda pair: pair[1].rank):
        limit = most if pick.rank < DETAIL else max(usual, essential + _RESERVE * (pick.rank < NOTABLE))
        if misses > 30 and pick.rank >= DETAIL:
            left_out[pick.kind] += not all(index in shown for index in pick.indexes) or bool(pick.note)
            continue
        new = {index: _quote(sheet, index, pick) for index in pick.indexes if index not in shown}
        titles = {runs[index] for index in new if index in runs} - headings
        cost = sum(byte_size(text) + 1 for text in (*new.values(), *(title for _, title in titles))) + 14 * (
            pick.count > 1
        )
        cost += sum(_GAP_BYTES * ((i - 1 not in shown and i - 1 not in new) - (i + 1 in shown)) for i in new)
        cost += byte_size(pick.note) + 4 if pick.note else 0
        if used + cost > limit and (new or pick.note):
            left_out[pick.kind] += 1
            misses += pick.rank >= DETAIL
            continue
        used += cost
        essential = used if pick.rank < DETAIL else essential
        shown |= new
        headings |= titles
        if pick.note:
            notes[order] = pick.note
        elif pick.count > 1:
            counts.setdefault(pick.indexes[-1], pick.count)
    out = [note for _, note in sorted(notes.items())]
    missing = [(kind, count) for kind, count in left_out.items() if kind and count]
    out += [f"not shown: {count:,} more {kind[:200]}" for kind, count in missing[:_MAX_KINDS]]
    # A note may hold a key from the data, and a line break in that would pass for a quoted line.
    return "\n".join([NOTE + " ".join(note.splitlines()) for note in out] + _quoted(sheet, shown, counts))


def _runs(sheet: LineSelection) -> dict[int, tuple[int, str]]:
    """For each grouped line, the stretch of lines under one heading that it is in."""
    runs, run = {}, (0, "")
    for index, (title, _) in sheet.groups.items():
        run = runs[index] = run if title == run[1] else (index, title)
    return runs


def gap(first: int, last: int) -> str:
    return f"[…{first}]" if first == last else f"[…{first}-{last}]"


def _quoted(sheet: LineSelection, shown: dict[int, str], counts: dict[int, int]) -> list[str]:
    out: list[str] = []
    done, heading = -1, ""
    for index in [*sorted(shown), len(sheet.lines)]:
        first = sheet.numbers[done] + 1 if done >= 0 else 1
        last = sheet.numbers[index] - 1 if index in shown else sheet.total
        between = sheet.lines[done + 1 : min(index, done + 5)]
        if len(between) == last - first + 1 and sum(len(line.rstrip()) + 1 for line in between) < 8:
            out += [_unlike_ours(line.rstrip()) for line in between]  # shorter than their marker
        else:
            out.append(gap(first, last))
        if index in shown:
            title = sheet.groups[index][0] if index in sheet.groups else ""
            if title and title != heading:
                out.append(title)
            out.append(shown[index] + (f" [×{counts[index]:,} alike]" if index in counts else ""))
            done, heading = index, title
    return out


def _quote(sheet: LineSelection, index: int, pick: Candidate) -> str:
    line = sheet.groups[index][1] if index in sheet.groups else sheet.lines[index]
    if not sheet.keeps_indent:
        line = line[max(0, len(line) - len(line.lstrip()) - 2) :].rstrip()
        if line and (rule := line[0]) in _RULES and line.startswith(rule * 4):  # a title keeps two of each
            line = line[len(line) - len(line.lstrip(rule)) - 2 :]
            line = line[: len(line.rstrip(rule)) + 2]
    return _unlike_ours(clip(line, pick.width))


def _unlike_ours(line: str) -> str:
    """A line that looks like a gap or a note, as in a digest that a log has quoted, is set in by a space."""
    return f" {line}" if line.startswith(("[…", NOTE)) else line


def clip(line: str, width: int) -> str:
    """`line` cut to about `width` characters. Its start and end stay, and an alarming word between them."""
    if len(line) <= width + 20:
        return line
    head, tail = width * 3 // 4, len(line) - width // 4
    for space in (line.rfind(" ", head * 2 // 3, head), line.find(" ", head, head + 160)):
        if 0 < space < tail:  # so that a path or a name is not cut in two
            head = space
            break
    alarms = severity.alarm_columns(line)
    if alarms and head < alarms[0] < tail:
        start = max(head, alarms[0] - 30)
        if start + 130 >= tail:
            return line[:head] + CUT + line[start:]
        return CUT.join([line[:head], line[start : start + 130], line[tail:]])
    return line[:head] + CUT + line[tail:]


_END_LINES = 200


def first_page(blob: Blob, room: int) -> str:
    head: list[str] = []
    left = room * 3 // 4
    for _, _, line in blob.numbered_lines():
        if byte_size(line) >= left:
            head += [] if head else [fit(line, left) + CUT.rstrip()]
            break
        head.append(line)
        left -= byte_size(line) + 1
    ending = deque(blob.numbered_lines(max(len(head) + 1, blob.lines - _END_LINES + 1)), _END_LINES)
    tail: list[str] = []
    left = room - sum(byte_size(line) + 1 for line in head)
    for _, column, line in reversed(ending):
        if column or (left := left - byte_size(line) - 1) < 0:
            break
        tail.insert(0, line)
    missing = [gap(len(head) + 1, blob.lines - len(tail))] if len(head) + len(tail) < blob.lines else []
    return "\n".join(head + missing + tail)
