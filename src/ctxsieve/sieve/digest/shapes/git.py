"""`git log` and `git status`."""

from collections import Counter
from itertools import pairwise

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection

_COMMIT = lazy(r"commit ([0-9a-f]{7})[0-9a-f]*( \(.*\))?")
_ONE_LINE = lazy(r"[*|/\\ ]*[0-9a-f]{7,40} (?!.*\d\d:\d\d:\d\d)\S")
_CHANGED = lazy(r" (\S+) +\| +(?:\d|Bin)|[AMDR]\d*\t(\S+)")
_NOTEWORTHY = lazy(r"(?i)\brevert|breaking|\bhotfix|security|\bCVE-|!:|\(tag: ")
_SHORT_STATUS = lazy(r"([ MTADRCU?!]{2}) (\S.*)")
_LONG_STATUS = lazy(r"\t(?:([^:/]+): +)?(\S.*)")
_CONFLICTS = frozenset(["UU", "AA", "DD", "AU", "UA", "DU", "UD"])
_FEW_FILES = 8


def mark_log(selection: LineSelection) -> bool:
    return _mark_one_line_log(selection) or _mark_full_log(selection)


def _mark_one_line_log(selection: LineSelection) -> bool:
    lines = selection.lines
    sample = selection.sample()
    hashed = [line for line in sample if not line.lstrip("*|/\\ ")[:7].strip("0123456789abcdef")]
    if selection.failed or sum(bool(_ONE_LINE.match(line)) for line in hashed) < len(sample) * 0.8:
        return False
    commits = [index for index, line in enumerate(lines) if _ONE_LINE.match(line)]
    selection.claim(commits)
    for position, index in enumerate(commits):
        if position >= 12 and _NOTEWORTHY.search(lines[index]):
            selection.keep(DETAIL + 0.5, index)
        elif position < 40:
            selection.keep(DETAIL + position * 0.04, index)
    selection.keep(DETAIL, commits[-1])
    return True


class _Commit:
    def __init__(self, lines: list[str], start: int, end: int) -> None:
        fields = dict(line.partition(":")[::2] for line in lines[start + 1 : start + 6] if line[:1].isalpha())
        self.start = start
        self.name = "".join(_COMMIT.findall(lines[start])[0])
        self.author = fields.get("Author", "").partition("<")[0].strip()
        self.date = fields.get("Date", "").strip()
        self.message = [line.strip() for line in lines[start:end] if line.startswith("    ")] or [""]
        self.files = [found[1] or found[2] for line in lines[start:end] if (found := _CHANGED.match(line))]


def _mark_full_log(selection: LineSelection) -> bool:
    lines = selection.lines
    if "\ncommit " not in selection.text or not selection.complete:
        return False
    starts = [index for index, line in enumerate(lines) if line.startswith("commit ") and _COMMIT.match(line)]
    if len(starts) < 3:
        return False
    commits = []
    for start, end in pairwise([*starts, len(lines)]):
        commits.append(_Commit(lines, start, end))
        selection.claim(i for i in range(start, end) if i < start + 5 or lines[i][:1] in " AMDR")
    _note_commits(selection, commits)
    return True


def _note_commits(selection: LineSelection, commits: list[_Commit]) -> None:
    selection.note(SUMMARY, f"{len(commits):,} commits, from {commits[0].date} to {commits[-1].date}")
    selection.note(DETAIL + 0.2, "authors: " + _tally(Counter(commit.author for commit in commits)))
    folders: Counter[str] = Counter()
    for commit in commits:
        folders.update({path.rpartition("/")[0] + "/" for path in commit.files if "/" in path})
    if folders:
        selection.note(DETAIL + 0.2, "most often changed: " + _tally(folders))
    for position, commit in enumerate(commits):
        files = f" [{shorten(', '.join(commit.files), 90)}]" if commit.files and position < 3 else ""
        text = f"line {commit.start + 1}: {commit.name} {shorten(commit.message[0], 100)}{files}"
        is_noteworthy = position >= 8 and _NOTEWORTHY.search("\n".join(commit.message))
        selection.note(DETAIL + (0.4 if is_noteworthy else position * 0.04), text, kind="commits")


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common(5))


def mark_status(selection: LineSelection) -> bool:
    """Conflicts and small groups of files stay; a big group becomes counts by folder."""
    lines = selection.lines
    sample = selection.sample()
    entries = sum(line[2:3] == " " and line[:2] != "  " and bool(_SHORT_STATUS.match(line)) for line in sample)
    short = entries >= len(sample) * 0.9
    tabbed = sum(line[0] == "\t" for line in sample) * 2 > len(sample)
    named = "git" in selection.command and "status" in selection.command
    if not selection.complete or not (short or (tabbed and (named or lines[0].startswith(("On branch", "HEAD "))))):
        return False
    groups: dict[tuple[str, str], dict[int, str]] = {}
    section = ""
    for index in selection.unclaimed():
        if found := (_SHORT_STATUS if short else _LONG_STATUS).match(lines[index]):
            groups.setdefault((section, found[1] or ""), {})[index] = found[2]
        elif not lines[index].startswith("  ("):  # git's hints
            selection.keep(SUMMARY, index)
            section = lines[index] if lines[index].endswith(":") else section
    for (section, state), files in groups.items():
        _mark_group(selection, section, state, files)
    selection.claim(range(len(lines)))
    return True


def _mark_group(selection: LineSelection, section: str, state: str, files: dict[int, str]) -> None:
    folders = Counter(map(_folder, files.values()))
    few = len(files) <= _FEW_FILES
    for index, path in files.items():
        if state in _CONFLICTS or "both" in state or " by " in state:
            selection.keep(FAILURE, index)
        elif few or folders[_folder(path)] <= 2:
            selection.keep(FAILURE + 0.5 if few else DETAIL + 0.5, index)
        elif index - next(iter(files)) < 10:
            selection.keep(NOTABLE + 0.5, index)
    if not few:
        tally = some([f"{name} {count}" for name, count in folders.most_common()], 360)
        selection.note(FAILURE, f"{section} {counted(len(files), 'file')} {state.strip()}: {tally}".strip())


def _folder(path: str) -> str:
    return "/".join(path.rpartition(" -> ")[2].split("/")[:-1][:2]) + "/" if "/" in path else "./"
