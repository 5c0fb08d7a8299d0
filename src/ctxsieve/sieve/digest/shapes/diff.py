"""Diffs. A diff is a read: every changed line stays, and only what nobody reads is left out."""

from ctxsieve.core.filetypes import is_generated
from ctxsieve.core.formatting import byte_size, shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, LONG_LINE, SUMMARY, LineSelection

_CONTEXT_LINES = 2
_HUNK = lazy(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_REDUNDANT = ("index ", "--- ", "+++ ")
_HEAD = (*_REDUNDANT, "new ", "old ", "deleted ", "similarity ", "rename ", "Binary ")
_MAX_HEAD = 12
_MAX_DELETED_LINES = 100  # a deleted file that is longer is only counted
_PART_LINES = 100


class _File:
    def __init__(self, name: str, start: int) -> None:
        self.name = name
        self.head = [start]
        self.hunks: list[list[int]] = []
        self.added = self.removed = 0
        self.is_gone = False
        self.old_length = 0  # as the last hunk's header gives it

    def read_hunk(self, lines: list[str], start: int, old: int, new: int) -> int:
        """Add the hunk whose header at `start` announces `old` and `new` lines. Returns the index after it."""
        self.old_length = old
        end = start + 1
        while end < len(lines) and (old > 0 or new > 0) and (sign := lines[end][:1]) in ("", " ", "+", "-", "\\"):
            if sign == "+":
                self.added += 1
                new -= 1
            elif sign == "-":
                self.removed += 1
                old -= 1
            elif sign != "\\":
                old -= 1
                new -= 1
            end += 1
        self.hunks.append(list(range(start, end)))
        return end


def is_diff(selection: LineSelection) -> bool:
    """Is a diff most of this output, or what was asked for? A test report may quote one."""
    if any(word in selection.command for word in ("diff", "git show", "git log", ".patch")):
        return True
    sample = selection.sample()
    opens = any(line.startswith(("diff ", "--- ", "commit ")) for line in selection.lines[:30])
    diff_lines = sum(line.startswith(("+", "-", " ", "@@", "diff ", "index ")) for line in sample)
    return opens and diff_lines >= len(sample) * 0.8


def extent(selection: LineSelection) -> range:
    """The lines from the first file's heading to the end of the last hunk."""
    indexes = [index for file in _files(selection.lines) for part in (file.head, *file.hunks) for index in part]
    return range(min(indexes), max(indexes) + 1) if indexes else range(0)


def mark(selection: LineSelection, max_bytes: int) -> None:
    files = _files(selection.lines)
    lines = selection.lines
    selection.keeps_indent = True
    selection.budget = max_bytes - 400
    shown = [file for file in files if not _why_left_out(selection, file)]
    changes = sum(byte_size(lines[index]) + 1 for file in shown for hunk in file.hunks for index in hunk)
    context = _CONTEXT_LINES if changes < selection.budget * 0.8 else 0
    if not context and selection.complete:
        tally = ", ".join(f"{file.name} +{file.added} -{file.removed} (line {file.head[0] + 1})" for file in files)
        selection.note(SUMMARY, f"{len(files):,} files: {shorten(tally, max_bytes // 6)}")
    for file in files:
        _mark_file(selection, file, context)
    selection.claim(index for file in files for part in (file.head, *file.hunks) for index in part)
    # Commit messages, and whatever other commands printed beside the diff.
    others = [index for index, is_claimed in enumerate(selection.claimed) if not is_claimed]
    if sum(len(lines[index]) for index in others) < max_bytes // 3:
        for index in others:
            selection.keep(SUMMARY if context else DETAIL - 1.1, index, width=LONG_LINE)
        selection.claim(others)


def _mark_file(selection: LineSelection, file: _File, context: int) -> None:
    lines = selection.lines
    titled = lines[file.head[0]].startswith("diff ")
    head = [index for index in file.head if not (titled and lines[index].startswith(_REDUNDANT))]
    if reason := _why_left_out(selection, file):
        selection.keep(SUMMARY, *head)
        selection.note(SUMMARY, f"{file.name} is {reason} are left out")
        return
    kept = 0
    for hunk in file.hunks or [[]]:
        changed = [index for index in hunk if lines[index][:1] in ("+", "-", "@", "\\")]
        near = {index + step for index in changed[1:] for step in range(-context, context + 1)}
        wanted = sorted(near.intersection(hunk).union(changed))
        for start in range(0, max(1, len(wanted)), _PART_LINES):
            part = wanted[start : start + _PART_LINES]
            kept += len(part)
            # If the diff does not fit, small changes and the start of each file come before the rest of a huge one.
            rank = FAILURE + min(0.9, kept / 10_000)
            selection.keep(rank, *head, *part, width=LONG_LINE, kind="hunks, whole or in part")


def _why_left_out(selection: LineSelection, file: _File) -> str:
    """Why a file's changed lines are only counted, or '' if they are shown."""
    if file.is_gone and file.old_length > _MAX_DELETED_LINES:
        return f"deleted; its {file.old_length:,} lines"
    if is_generated(file.name) and (count := file.added + file.removed) > 12:
        return f"generated; its {count:,} changed lines" if selection.complete else "generated; its changed lines"
    return ""


def _files(lines: list[str]) -> list[_File]:
    files: list[_File] = []
    in_head = False
    hunk_end = 0
    for index, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if index < hunk_end:
            continue
        if line.startswith("\\") and files and files[-1].hunks:  # "No newline at end of file"
            files[-1].hunks[-1].append(index)
        elif line.startswith("diff ") or (line.startswith("--- ") and not in_head and following.startswith("+++ ")):
            files.append(_File(line.rpartition(" ")[2].removeprefix("b/"), index))
            in_head = True
        elif files and (hunk := _HUNK.match(line)):
            hunk_end = files[-1].read_hunk(lines, index, int(hunk[1] or 1), int(hunk[2] or 1))
            in_head = False
        elif in_head and line.startswith(_HEAD) and len(files[-1].head) < _MAX_HEAD:
            files[-1].head.append(index)
            if line.startswith("+++ "):
                files[-1].is_gone = line.startswith("+++ /dev/null") or "\t1970-01-01 " in line  # as `diff -N` puts it
                named = lines[index - 1] if files[-1].is_gone else line
                files[-1].name = named[4:].partition("\t")[0].removeprefix("a/" if files[-1].is_gone else "b/")
        else:
            in_head = False
    return files
