"""Writing an entry, with a mark that says what git shows of it."""

from __future__ import annotations

import errno
import os
import sys
import time
from datetime import datetime

from ctxsieve.blueprint.document import read_lines
from ctxsieve.blueprint.ledger import entries, phases
from ctxsieve.blueprint.ledger.changes import NoRepositoryError, TreeSnapshot, WorkingTree
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import error_log, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import some
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import decode, legacy_encoding, line_end, wide_encoding

# Windows locks keep readers out too, so the locked byte lies far past the end.
_LOCKED_BYTE = 2**30


class Appender:
    """Other appenders wait for as long as its `with` block lasts."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> Appender:
        self._file = open(self._path, "a+b", buffering=0)
        try:
            _lock(self._file.fileno())
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._file.close()

    def add(self, line: str) -> None:
        """Write `line` on a line of its own, in the file's encoding and with its line ends; or write nothing."""
        self._file.seek(0)
        present = self._file.readall()
        data = self._encoded(line, present)
        try:
            while data:  # one write, unless the disk fills
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(len(present))
            raise CtxError(f"cannot add to {self._path}, which is unchanged: {error.strerror}") from error

    def _encoded(self, line: str, present: bytes) -> bytes:
        text = decode(present)
        codec = wide_encoding(present) or legacy_encoding(present) or "utf-8"
        if present.decode(codec, "replace").removeprefix("\ufeff") != text:
            codec = "utf-8"  # some of its lines are that already
        end = line_end(text)
        added = end * (text[-1:] not in ("", "\n", end)) + line + end
        try:
            data = added.encode(codec)
        except UnicodeEncodeError as error:
            cause = f"which has no {added[error.start]!r}"
        else:
            if decode(present + data).endswith(line + end):
                return data
            cause = "in which the entry would not read back as written"
        raise CtxError(f"{self._path} seems to be saved as {codec}, {cause}. Save it as UTF-8, or reword the entry.")


def _lock(descriptor: int) -> None:
    """Closing the file, or the end of the process, lets go."""
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
                break
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # which only says that ten seconds have passed
                    raise
        os.lseek(descriptor, 0, os.SEEK_SET)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)


MAX_SUMMARY = 20_000


class Receipt:
    def __init__(self, state: str, path: str, entry: str, notes: list[str]) -> None:
        self.state, self.path, self.entry, self.notes = state, path, entry, notes

    def __str__(self) -> str:
        return f"Appended [{self.state}] to {self.path}"


def append(plan: BlueprintPaths, summary: str, category: str) -> Receipt:
    if category not in entries.CATEGORIES:
        raise CtxError(f"the category must be one of {', '.join(entries.CATEGORIES)}, not {category!r}")
    if len(summary) > MAX_SUMMARY:
        raise CtxError(f"a summary may have up to {MAX_SUMMARY:,} characters; this one has {len(summary):,}")
    if not os.path.isdir(folder := os.path.dirname(plan.ledger)):
        raise CtxError(f"there is no folder {folder} for the ledger; create it, or run `ctx init`")
    with Appender(plan.ledger) as file:
        earlier, notes = read_lines(plan.ledger), []
        work: WorkingTree | None = None
        try:
            work = WorkingTree(plan)
        except NoRepositoryError as error:
            state, mark = "unverified", "Unverified: not a git repo"
            notes.append(f"the entry is unverified: {error}")
        else:
            count = len(work.uncommitted | _committed(plan, work, earlier))
            state, mark = ("verified", _verified(count)) if count else ("reasoning_only", "Reasoning/State Only")
        line = _write(plan, file, work, mark, category, summary)
    if category == entries.COMPLETED:
        notes.append(phases.doubt(entries.parse([line]), phases.next_number(entries.parse(earlier))))
    return Receipt(state, plan.ledger, line, [*filter(None, notes)])


def append_progress(plan: BlueprintPaths, start: TreeSnapshot) -> None:
    """Note the work since `start` that no entry has covered, if there is any. It never completes a phase."""
    if not _unrecorded(plan, WorkingTree(plan), start):
        return  # before the file is opened, which would create it
    with Appender(plan.ledger) as file:
        work = WorkingTree(plan)
        if changed := _unrecorded(plan, work, start):
            names = sorted(os.path.relpath(path, plan.root).replace(os.sep, "/") for path in changed)
            summary = f"Changed in a conversation: {some(names, 200)}"
            _write(plan, file, work, _verified(len(changed)), entries.IN_PROGRESS, summary)


def _unrecorded(plan: BlueprintPaths, work: WorkingTree, start: TreeSnapshot) -> set[str]:
    changed, last = work.new_since(start), TreeSnapshot.load(_moment_file(plan))
    return changed & work.new_since(last) if changed and last else changed


def _committed(plan: BlueprintPaths, work: WorkingTree, lines: list[str]) -> set[str]:
    """The files committed since the last entry."""
    moment = TreeSnapshot.load(_moment_file(plan))
    for entry in (entry for line in reversed(lines) for entry in entries.parse([line])):
        if moment and moment.entry == fingerprint(entry.text):  # written here, so its commit is known
            return work.committed(moment.seconds - 1, moment.head)
        try:
            return work.committed(max(0, int(datetime.fromisoformat(f"{entry.time}Z").timestamp())) + 1, "")
        except ValueError:
            continue  # written by hand, with no true time
    return set()


def _write(
    plan: BlueprintPaths, file: Appender, work: WorkingTree | None, mark: str, category: str, summary: str
) -> str:
    summary = summary.encode(errors="replace").decode()  # a file's name may not be Unicode
    summary = " ".join(filter(None, map(str.strip, redact_text(summary).replace("\0", "").splitlines())))
    line = f"- {time.strftime(entries.TIME_FORMAT, time.gmtime())} UTC [{mark}] ({category}) {summary}"
    file.add(line)
    try:
        if work:
            work.moment(fingerprint(line.rstrip())).save(_moment_file(plan))
    except OSError as error:  # the entry stands, and the next one goes by its time
        error_log.record("ledger", error)
    return line


def _verified(count: int) -> str:
    return f"Verified: {count} files changed"


def _moment_file(plan: BlueprintPaths) -> str:
    return os.path.join(paths.project_folder(plan.root), "blueprint", "last-entry.json")
