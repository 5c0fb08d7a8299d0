"""`git log` and `git status`."""

from __future__ import annotations

from collections import Counter

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, VERDICT, LineSelection

_COMMIT = lazy(r"commit ([0-9a-f]{7})[0-9a-f]*( \(.*\))?")
_ONE_LINE = lazy(r"[*|/\\ ]*[0-9a-f]{7,40} (?!.*\d\d:\d\d:\d\d)\S")
_CHANGED = lazy(r" (\S+) +\| +(?:\d|Bin)|[AMDR]\d*\t(\S+)")
_STRIKING = lazy(r"(?i)\brevert|breaking|\bhotfix|security|\bCVE-|!:|\(tag: ")


def mark_log(sheet: LineSelection) -> bool:
    lines, sample = sheet.lines, sheet.sample()
    hashed = [line for line in sample if not line.lstrip("*|/\\ ")[:7].strip("0123456789abcdef")]
    if sum(bool(_ONE_LINE.match(line)) for line in hashed) >= len(sample) * 0.8 and not sheet.failed:
        commits = [index for index, line in enumerate(lines) if _ONE_LINE.match(line)]
        sheet.claim(commits)
        for place, index in enumerate(commits):
            if place < 40 or _STRIKING.search(lines[index]):
                sheet.keep(
                    DETAIL + (place * 0.04 if place < 12 or not _STRIKING.search(lines[index]) else 0.5),
                    index,
                )
        sheet.keep(DETAIL, commits[-1])
        return True
    if "\ncommit " not in sheet.text:
        return False
    starts = [index for index, line in enumerate(lines) if line.startswith("commit ") and _COMMIT.match(line)]
    if len(starts) < 3 or not sheet.complete:
        return False
    authors: Counter[str] = Counter()
    folders: Counter[str] = Counter()
    rows: list[tuple[str, list[str]]] = []
    dates = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        fields = dict(line.partition(":")[::2] for line in lines[start + 1 : start + 6] if line[:1].isalpha())
        message = [line.strip() for line in lines[start:end] if line.startswith("    ")]
        changed = [found[1] or found[2] for line in lines[start:end] if (found := _CHANGED.match(line))]
        authors[fields.get("Author", "").partition("<")[0].strip()] += 1
        dates.append(fields.get("Date", "").strip())
        folders.update({path.rpartition("/")[0] + "/" for path in changed if "/" in path})
        name = "".join(part or "" for part in _COMMIT.findall(lines[start])[0])
        files = f" [{shorten(', '.join(changed), 90)}]" if changed and len(rows) < 3 else ""
        rows.append((f"line {start + 1}: {name} {shorten(message[0] if message else '', 100)}{files}", message))
        sheet.claim(i for i in range(start, end) if i < start + 5 or lines[i][:1] in " AMDR")
    sheet.note(VERDICT, f"{len(starts):,} commits, from {dates[0]} to {dates[-1]}")
    sheet.note(DETAIL + 0.2, "authors: " + _tally(authors))
    if folders:
        sheet.note(DETAIL + 0.2, "most often changed: " + _tally(folders))
    for place, (row, message) in enumerate(rows):
        striking = place >= 8 and _STRIKING.search("\n".join(message))
        sheet.note(DETAIL + (0.4 if striking else place * 0.04), row, kind="commits")
    return True


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common(5))


_SHORT = lazy(r"([ MTADRCU?!]{2}) (\S.*)")
_LONG = lazy(r"\t(?:([^:/]+): +)?(\S.*)")
_CONFLICTS = frozenset(["UU", "AA", "DD", "AU", "UA", "DU", "UD"])
_FEW_FILES = 8


def mark_status(sheet: LineSelection) -> bool:
    """Conflicts and small groups of files stay; a big group becomes counts by folder."""
    lines, sample = sheet.lines, sheet.sample()
    short = (
        sum(line[2:3] == " " and line[:2] != "  " and bool(_SHORT.match(line)) for line in sample) >= len(sample) * 0.9
    )
    tabbed = sum(line[0] == "\t" for line in sample) * 2 > len(sample)
    named = "git" in sheet.command and "status" in sheet.command
    if not sheet.complete or not (short or (tabbed and (named or lines[0].startswith(("On branch", "HEAD "))))):
        return False
    groups: dict[tuple[str, str], dict[int, str]] = {}
    section = ""
    for index in sheet.free():
        if found := (_SHORT if short else _LONG).match(lines[index]):
            groups.setdefault((section, found[1] or ""), {})[index] = found[2]
        elif not lines[index].startswith("  ("):  # git's hints
            sheet.keep(VERDICT, index)
            section = lines[index] if lines[index].endswith(":") else section
    for (section, state), files in groups.items():
        conflict = state in _CONFLICTS or "both" in state or " by " in state
        folders = Counter(map(_folder, files.values()))
        for index, path in files.items():
            few = len(files) <= _FEW_FILES
            if conflict or few or folders[_folder(path)] <= 2:
                sheet.keep(FAILURE if conflict else FAILURE + 0.5 if few else DETAIL + 0.5, index)
            elif index - next(iter(files)) < 10:
                sheet.keep(NOTABLE + 0.5, index)
        if len(files) > _FEW_FILES:
            tally = some([f"{name} {count}" for name, count in folders.most_common()], 360)
            sheet.note(FAILURE, f"{section} {counted(len(files), 'file')} {state.strip()}: {tally}".strip())
    sheet.claim(range(len(lines)))
    return True


def _folder(path: str) -> str:
    return "/".join(path.rpartition(" -> ")[2].split("/")[:-1][:2]) + "/" if "/" in path else "./"
