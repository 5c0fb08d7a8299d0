"""Search hits, grouped by file. If they are too many: every file with its count, definitions, and hits of each."""

from collections import Counter

from ctxsieve.core.formatting import byte_size, counted, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.command_kind import CommandKind
from ctxsieve.sieve.digest.render import LINE, NOTE, Row
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, SUMMARY, LineSelection
from ctxsieve.sieve.grep_output import GrepLine, common_folder, parse_rows, read_search, regrouped

_LOCATED = lazy(r"[^\s:]+?[A-Za-z][:-]\d+[:-]|--$")
_COUNT = lazy(r"((?:[A-Za-z]:)?[^:]++):([0-9]{1,9})")
_DIAGNOSTIC = lazy(r"\d+:(?:\d+:)? (?:\S|  +required)")
_DEFINITION = lazy(
    r"[\d:]*+\s*+(?:(?:export|default|pub|public|private|protected|static|async|abstract|final)\S* )*"
    r"(?:def|class|func|fn|function|interface|struct|enum|trait|type|impl|module|#define) |[\d:]*+[\w.]++ = function"
)
_HITS_BYTES = 6000  # besides the names of the files
_PARTIAL = " (of a part of the output)"


def looks_like_hits(selection: LineSelection) -> bool:
    return bool(_rows(selection, searched=False))


def all_hits(selection: LineSelection) -> list[Row]:
    note, lines = regrouped(read_search(selection.whole_lines), [])
    return [Row(NOTE, note), *(Row(LINE, line) for line in lines)]


def mark(selection: LineSelection) -> bool:
    searched = selection.command.startswith("Grep ") or CommandKind(selection.command).searches
    if searched and _mark_counts(selection):
        return True
    rows = _rows(selection, searched)
    hits = [index for index, row in enumerate(rows) if row.is_hit]
    if not hits:
        return False
    folder = common_folder({row.path for row in rows if row.path})
    selection.groups |= {i: (row.path.removeprefix(folder), _tidy(row)) for i, row in enumerate(rows) if row.path}
    selection.claim(index for index, row in enumerate(rows) if row.path or row.number or row.rest == "--")
    _note_files(selection, Counter(rows[index].path.removeprefix(folder) for index in hits), folder)
    _mark_hits(selection, rows, hits)
    return True


def _note_files(selection: LineSelection, files: Counter[str], folder: str) -> None:
    """Name as many files as two thirds of what the host delivers have room for, each folder once."""
    where = f" in {counted(len(files), 'file')}{f' under {folder}' if folder else ''}" if any(files) else ""
    selection.note(SUMMARY, f"{counted(files.total(), 'hit')}{'' if selection.complete else _PARTIAL}{where}")
    by_folder: dict[str, list[str]] = {}
    for path, count in files.most_common() if any(files) else ():
        name = path.replace("\\", "/").rpartition("/")[2]
        by_folder.setdefault(path.removesuffix(name), []).append(f"{name} {count}")
    room = selection.max_bytes * 2 // 3
    for subfolder, names in by_folder.items():
        if room <= 0:
            selection.unlisted["files"] = selection.unlisted.get("files", 0) + len(names)
            continue
        note = f"{subfolder or './'}: {some(names, room)}"
        selection.note(SUMMARY, note, kind="folders")
        room -= byte_size(note) + 4
    selection.budget = min(selection.max_bytes * 2 // 3 - room + _HITS_BYTES, selection.max_bytes - 800)


def _mark_hits(selection: LineSelection, rows: list[GrepLine], hits: list[int]) -> None:
    has_context = len(hits) * 2 < len(rows)
    seen: Counter[str] = Counter()
    definitions = 0
    for position, index in enumerate(hits[:5000]):
        path = rows[index].path
        is_test = "test" in path.lower()
        if _DEFINITION.match(rows[index].text) and not is_test:
            definitions += 1
            rank = FAILURE + 0.9 if definitions <= 6 else DETAIL + 0.05
        else:
            rank = DETAIL + 0.1 + seen[path] * 0.1 + (0.15 if is_test else 0)
            seen[path] += 1
        selection.keep(rank, index, width=140)
        for step in (1, 2, -1, 3, 4, -2, 5, 6, -3) if has_context and position < 40 else ():
            near = index + step
            if 0 <= near < len(rows) and rows[near].path == path and rows[near].text.strip("- "):
                selection.keep(rank + 1 + abs(step) * 0.1, near, width=140)


def _mark_counts(selection: LineSelection) -> bool:
    """The output of `grep -c`: each file once, with its count, which may be 0."""
    found = {
        index: count
        for index, line in enumerate(selection.lines)
        if line[-1:].isdigit() and (count := _COUNT.fullmatch(line))
    }
    if (
        not found
        or len(found) < len(selection.lines) * 0.85
        or len({count[1] for count in found.values()}) < len(found)
    ):
        return False
    counts = Counter({index: int(count[2]) for index, count in found.items() if int(count[2])})
    selection.claim(found)
    selection.budget = selection.max_bytes * 2 // 3
    files = counted(len(found), "file") + ("" if selection.complete else _PARTIAL)
    selection.note(SUMMARY, f"{len(counts):,} of {files} count above 0; {counts.total():,} in all")
    for position, (index, _) in enumerate(counts.most_common(2000)):
        selection.keep(DETAIL + position * 0.0001, index)
    return True


def _rows(selection: LineSelection, searched: bool) -> list[GrepLine]:
    if selection.failed and not searched:
        return []
    sample = selection.sample()
    if not searched and sum(bool(_LOCATED.match(line)) for line in sample) < len(sample) * 0.85:
        return []
    if not searched:  # A compiler puts one space after the location; grep puts the line as it is.
        first = parse_rows(selection.lines[:200])
        if sum(bool(_DIAGNOSTIC.match(row.rest)) for row in first) * 2 >= len(first):
            return []
    rows = parse_rows(selection.lines)
    located = sum(bool(row.path or (row.number and searched)) or row.rest == "--" for row in rows)
    return rows if located >= len(rows) * 0.85 else []


def _tidy(row: GrepLine) -> str:
    return f"{row.number or ''}{':' if row.is_hit else '-'} {row.text.strip()}"
