"""Diffs. A diff is a read: every changed line stays, and only what nobody reads is left out."""

from __future__ import annotations

from ctxsieve.core.filetypes import is_generated
from ctxsieve.core.formatting import byte_size, shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, LONG_LINE, VERDICT, LineSelection

CONTEXT_LINES = 2
_HUNK = lazy(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_REDUNDANT = ("index ", "--- ", "+++ ")
_HEAD = (*_REDUNDANT, "new ", "old ", "deleted ", "similarity ", "rename ", "Binary ")
_MAX_HEAD = 12


class _File:
    def __init__(self, name: str, head: list[int]) -> None:
        self.name, self.head = name, head
        self.hunks: list[list[int]] = []
        self.added = self.removed = 0


def is_diff(sheet: LineSelection) -> bool:
    """Is a diff most of this output, or what was asked for? A test report may quote one."""
    if any(word in sheet.command for word in ("diff", "git show", "git log", ".patch")):
        return True
    sample = sheet.sample()
    opens = any(line.startswith(("diff ", "--- ", "commit ")) for line in sheet.lines[:30])
    return (
        opens and sum(line.startswith(("+", "-", " ", "@@", "diff ", "index ")) for line in sample) >= len(sample) * 0.8
    )


def mark(sheet: LineSelection, room: int) -> None:
    """Mark a diff for a digest of up to `room` bytes."""
    files = _files(sheet)
    lines = sheet.lines
    sheet.keeps_indent, sheet.budget = True, room - 400
    spans = {index for file in files for part in (file.head, *file.hunks) for index in part}
    changes = sum(byte_size(lines[i]) + 1 for f in files if not is_generated(f.name) for h in f.hunks for i in h)
    context = CONTEXT_LINES if changes < sheet.budget * 0.8 else 0
    if not context and sheet.complete:
        tally = ", ".join(f"{file.name} +{file.added} -{file.removed} (line {file.head[0] + 1})" for file in files)
        sheet.note(VERDICT, f"{len(files):,} files: {shorten(tally, room // 6)}")
    for file in files:
        titled = lines[file.head[0]].startswith("diff ")
        head = [index for index in file.head if not (titled and lines[index].startswith(_REDUNDANT))]
        if is_generated(file.name) and file.added + file.removed > 12:
            sheet.keep(VERDICT, *head)
            sheet.note(
                VERDICT,
                f"{file.name} is generated; its {file.added + file.removed:,} changed lines are left out",
            )
            continue
        for hunk in file.hunks or [[]]:
            changed = [index for index in hunk if lines[index][:1] in ("+", "-", "@", "\\")]
            near = {index + step for index in changed[1:] for step in range(-context, context + 1)}
            wanted = sorted(near.intersection(hunk).union(changed))
            for start in range(0, max(1, len(wanted)), 400):
                sheet.keep(
                    FAILURE, *head, *wanted[start : start + 400], width=LONG_LINE, kind="hunks, whole or in part"
                )
    # Commit messages, and whatever other commands printed beside the diff.
    others = [index for index in range(len(lines)) if index not in spans]
    if sum(len(lines[index]) for index in others) < room // 3:
        for index in others:
            sheet.keep(VERDICT if context else DETAIL - 1.1, index, width=LONG_LINE)
        sheet.claim(others)
    sheet.claim(spans)


def _files(sheet: LineSelection) -> list[_File]:
    lines, files = sheet.lines, list[_File]()
    old = new = 0
    in_head = False
    for index, line in enumerate(lines):
        if (
            (old > 0 or new > 0 or line[:1] == "\\")
            and line[:1] in ("", " ", "+", "-", "\\")
            and files
            and files[-1].hunks
        ):
            file = files[-1]
            file.hunks[-1].append(index)
            file.added, file.removed = file.added + (line[:1] == "+"), file.removed + (line[:1] == "-")
            old, new = old - (line[:1] in ("", " ", "-")), new - (line[:1] in ("", " ", "+"))
        elif line.startswith("diff ") or (
            line.startswith("--- ") and not in_head and index + 1 < len(lines) and lines[index + 1].startswith("+++ ")
        ):
            files.append(_File(line.rpartition(" ")[2].removeprefix("b/"), [index]))
            old, new, in_head = 0, 0, True
        elif files and (hunk := _HUNK.match(line)):
            files[-1].hunks.append([index])
            old, new, in_head = int(hunk[1] or 1), int(hunk[2] or 1), False
        elif in_head and line.startswith(_HEAD) and len(files[-1].head) < _MAX_HEAD:
            files[-1].head.append(index)
            if line.startswith("+++ ") and "/dev/null" not in line:
                files[-1].name = line[4:].partition("\t")[0].removeprefix("b/")
        else:
            old, new, in_head = 0, 0, False
    return files
