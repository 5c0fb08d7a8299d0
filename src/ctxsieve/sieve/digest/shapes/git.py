"""`git log` and `git status`."""

from collections import Counter
from itertools import pairwise

from ctxsieve.core.formatting import counted, shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection

_COMMIT = lazy(r"commit ([0-9a-f]{7})[0-9a-f]*( \(.*\))?")
_ONE_LINE = lazy(r"[*|/\\ ]*[0-9a-f]{7,40} (?!.*\d\d:\d\d:\d\d)\S")
_CHANGED = lazy(r" (\S+) +\| +(?:\d|Bin)|[AMDR]\d*\t(\S+)")
_NOTEWORTHY = lazy(
    r"(?i:\brevert|breaking|\bhotfix|security|deprecat|incompatib|\bCVE-)|!:|tag: |^[A-Z][A-Z -]{3,}:|주의|호환|보안"
)
_SHORT_STATUS = lazy(r"([ MTADRCU?!]{2}) (\S.*)")
_LONG_STATUS = lazy(r"\t(?:([^:/]+): +)?(\S.*)")
_CONFLICTS = frozenset(["UU", "AA", "DD", "AU", "UA", "DU", "UD"])
_FEW_FILES = 8
_LATEST_COMMITS = 30  # these are named even if the digest grows for it
_LATEST_BODIES = 3
_FIELDS = ("Author", "Date:", "Merge:", "Commit", "Notes")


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
        if _NOTEWORTHY.search(lines[index]):
            selection.keep(FAILURE + 0.7, index)
        if position < 100:
            selection.keep(FAILURE + 0.5 if position < _LATEST_COMMITS else DETAIL + position * 0.005, index)
    selection.keep(DETAIL, commits[-1])
    return True


class _Commit:
    def __init__(self, lines: list[str], start: int, end: int) -> None:
        fields = dict(line.partition(":")[::2] for line in lines[start + 1 : end][:6] if line.startswith(_FIELDS))
        self.start = start
        self.name = "".join(_COMMIT.findall(lines[start])[0])
        self.author = fields.get("Author", "").partition("<")[0].strip()
        self.date = (fields.get("Date") or fields.get("AuthorDate", "")).strip()
        message = [line.strip() for line in lines[start:end] if line.startswith("    ") and line.strip()]
        self.subject = message[0] if message else ""
        self.body = message[1:]
        self.files = [found[1] or found[2] for line in lines[start:end] if (found := _CHANGED.match(line))]

    def describe(self, body: list[str], with_files: bool) -> str:
        text = f"line {self.start + 1}: {self.name} {shorten(self.subject, 120)}"
        if origin := ", ".join(filter(None, [self.author, self.date])):
            text += f" ({origin})"
        if with_files and self.files:
            text += f" [{some(self.files, 120)}]"
        return f"{text}: {shorten(' '.join(body), 400)}" if body else text

    def noteworthy_lines(self) -> list[str]:
        """The lines of the body from the first one that warns of something."""
        return next((self.body[index:] for index, line in enumerate(self.body) if _NOTEWORTHY.search(line)), [])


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
        selection.claim(i for i in range(start, end) if i == start or _is_of_commit(lines[i]))
    _note_commits(selection, commits)
    return True


def _is_of_commit(line: str) -> bool:
    return line.startswith((" ", *_FIELDS)) or bool(_CHANGED.match(line))


def _note_commits(selection: LineSelection, commits: list[_Commit]) -> None:
    selection.note(SUMMARY, f"{len(commits):,} commits, from {commits[0].date} to {commits[-1].date}")
    selection.note(FAILURE, "authors: " + _tally(Counter(commit.author for commit in commits)))
    folders: Counter[str] = Counter()
    for commit in commits:
        folders.update({path.rpartition("/")[0] + "/" for path in commit.files if "/" in path})
    if folders:
        selection.note(FAILURE, "most often changed: " + _tally(folders))
    if any(commit.body for commit in commits[_LATEST_BODIES:]):
        selection.note(FAILURE, "most message bodies are left out")
    notable = 0
    for position, commit in enumerate(commits):
        warning = commit.noteworthy_lines()
        if position < _LATEST_BODIES:
            rank = FAILURE + 0.1
        elif warning or _NOTEWORTHY.search(f"{commit.subject} {commit.name}"):
            rank = FAILURE + (0.2 if notable < _LATEST_COMMITS // 2 else 0.7)
            notable += 1
        else:
            rank = FAILURE + 0.5 if position < _LATEST_COMMITS else DETAIL + 0.5
        body = warning or (commit.body if position < _LATEST_BODIES else [])
        selection.note(rank, commit.describe(body, with_files=position < _LATEST_COMMITS), kind="commits")


def _tally(counts: Counter[str]) -> str:
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return some([f"{name} {counts[name]}" for name in ranked], 200)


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
