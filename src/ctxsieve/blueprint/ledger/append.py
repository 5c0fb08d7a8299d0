"""Appending an entry to the ledger, with a mark that says how many files git shows as changed."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from io import FileIO

from ctxsieve.blueprint.document import lines_of
from ctxsieve.blueprint.ledger import entries, phases
from ctxsieve.blueprint.ledger.changes import NoRepositoryError, TreeSnapshot, WorkingTree
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import error_log, locks, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import some
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import decode, encoding_of, line_end

MAX_SUMMARY = 20_000


class Receipt:
    def __init__(self, state: str, path: str, entry: str, notes: list[str]) -> None:
        self.state = state
        self.path = path
        self.entry = entry
        self.notes = notes

    def __str__(self) -> str:
        return f"Appended [{self.state}] to {self.path}"


def append(blueprint: BlueprintPaths, summary: str, category: str) -> Receipt:
    if category not in entries.CATEGORIES:
        raise CtxError(f"the category must be one of {', '.join(entries.CATEGORIES)}, not {category!r}")
    if len(summary) > MAX_SUMMARY:
        raise CtxError(f"a summary may have up to {MAX_SUMMARY:,} characters; this one has {len(summary):,}")
    if not os.path.isdir(folder := os.path.dirname(blueprint.ledger)):
        raise CtxError(f"there is no folder {folder} for the ledger; create it, or run `ctx init`")
    notes = []
    with _open_locked(blueprint) as file:
        earlier = _entries_in(file)
        tree: WorkingTree | None = None
        try:
            tree = WorkingTree(blueprint)
        except NoRepositoryError as error:
            state = "unverified"
            mark = "Unverified: not a git repo"
            notes.append(f"the entry is unverified: {error}")
        else:
            count = len(tree.uncommitted | _committed(blueprint, tree, earlier))
            state = "verified" if count else "reasoning_only"
            mark = _verified_mark(count) if count else "Reasoning/State Only"
        line = _write_entry(blueprint, file, tree, mark, category, summary)
    if category == entries.COMPLETED:
        added = entries.parse([line])
        notes.append(phases.near_miss_note(added, phases.next_number(earlier)))
        notes.append(phases.passed_over_note(phases.passed_over_in_plan(blueprint, earlier + added)))
    return Receipt(state, blueprint.ledger, line, [*filter(None, notes)])


def append_progress(blueprint: BlueprintPaths, start: TreeSnapshot) -> None:
    """Note the work since `start` that no entry has covered, if there is any. It never completes a phase."""
    if not _unrecorded(blueprint, WorkingTree(blueprint), start):
        return  # before the file is opened, which would create it
    with _open_locked(blueprint) as file:
        entries.refuse_conflict(lines_of(_content(file), file.name), file.name)
        tree = WorkingTree(blueprint)
        if changed := _unrecorded(blueprint, tree, start):
            names = sorted(os.path.relpath(path, blueprint.root).replace(os.sep, "/") for path in changed)
            summary = f"Changed in a conversation: {some(names, 200)}"
            _write_entry(blueprint, file, tree, _verified_mark(len(changed)), entries.IN_PROGRESS, summary)


def _unrecorded(blueprint: BlueprintPaths, tree: WorkingTree, start: TreeSnapshot) -> set[str]:
    changed = tree.new_since(start)
    last = TreeSnapshot.load(_snapshot_file(blueprint))
    return changed & tree.new_since(last) if changed and last else changed


def _committed(blueprint: BlueprintPaths, tree: WorkingTree, earlier: list[entries.LedgerEntry]) -> set[str]:
    """The files committed since the last entry."""
    snapshot = TreeSnapshot.load(_snapshot_file(blueprint))
    for entry in reversed(earlier):
        if snapshot and snapshot.entry == fingerprint(entry.text):  # written here, so its commit is known
            return tree.committed(snapshot.seconds - 1, snapshot.head)
        try:
            return tree.committed(max(0, int(datetime.fromisoformat(f"{entry.time}Z").timestamp())) + 1, "")
        except ValueError:
            continue  # written by hand, with no valid time
    return set()


def _write_entry(
    blueprint: BlueprintPaths, file: FileIO, tree: WorkingTree | None, mark: str, category: str, summary: str
) -> str:
    summary = summary.encode(errors="replace").decode()  # a file's name may not be Unicode
    summary = " ".join(filter(None, map(str.strip, redact_text(summary).replace("\0", "").splitlines())))
    line = f"- {time.strftime(entries.TIME_FORMAT, time.gmtime())} UTC [{mark}] ({category}) {summary}"
    _add_line(file, line)
    try:
        if tree:
            tree.snapshot(fingerprint(line.rstrip())).save(_snapshot_file(blueprint))
    except OSError as error:  # the entry is written, and the next one will count from its timestamp
        error_log.record("ledger", error)
    return line


@contextmanager
def _open_locked(blueprint: BlueprintPaths) -> Iterator[FileIO]:
    """Open the ledger, and wait for other appenders.

    A lock on the ledger itself holds across users and data folders. On Windows it would make every reader fail, git
    included, so a file in the data folder is locked there.
    """
    from filelock import lock_descriptor

    with FileIO(blueprint.ledger, "a+") as file:
        if sys.platform == "win32":
            with locks.lock(os.path.join(paths.project_folder(blueprint.root), "ledger.lock"), 600):
                yield file
        else:
            lock_descriptor(file.fileno())
            yield file


def _content(file: FileIO) -> bytes:
    file.seek(0)
    return file.readall()


def _entries_in(file: FileIO) -> list[entries.LedgerEntry]:
    lines = lines_of(_content(file), file.name)
    entries.refuse_conflict(lines, file.name)
    return entries.parse(lines)


def _add_line(file: FileIO, line: str) -> None:
    """Write `line` on a line of its own, in the file's encoding and with its line ends; or write nothing."""
    present = _content(file)
    data = _encoded(line, present, file.name)
    try:
        while data:  # one write, unless the disk fills
            data = data[file.write(data) :]
        os.fsync(file.fileno())
    except OSError as error:
        file.truncate(len(present))
        raise CtxError(f"cannot add to {file.name}, which is unchanged: {error.strerror}") from error


def _encoded(line: str, present: bytes, path: str) -> bytes:
    text = decode(present)
    codec = encoding_of(present)
    end = line_end(text)
    added = line + end if text[-1:] in ("", "\n", end) else end + line + end
    try:
        data = added.encode(codec)
    except UnicodeEncodeError as error:
        cause = f"which has no {added[error.start]!r}"
    else:
        if decode(present + data) == text + added:
            return data
        cause = "in which the entry would not read back as written"
    raise CtxError(f"{path} seems to be saved as {codec}, {cause}. Save it as UTF-8, or reword the entry.")


def _verified_mark(count: int) -> str:
    return f"Verified: {count} files changed"


def _snapshot_file(blueprint: BlueprintPaths) -> str:
    return os.path.join(paths.project_folder(blueprint.root), "blueprint", "last-entry.json")
