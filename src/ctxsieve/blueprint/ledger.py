"""Writing an entry, with a mark that says what git shows of it."""

from __future__ import annotations

import os
import time
from datetime import datetime

from ctxsieve.blueprint import entries, phases
from ctxsieve.blueprint.appending import Appender
from ctxsieve.blueprint.document import read_lines
from ctxsieve.blueprint.git import NoRepositoryError
from ctxsieve.blueprint.plan import Plan
from ctxsieve.blueprint.work import Moment, Work
from ctxsieve.core import faults, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.units import some

MAX_SUMMARY = 20_000


class Receipt:
    def __init__(self, state: str, path: str, entry: str, notes: list[str]) -> None:
        self.state, self.path, self.entry, self.notes = state, path, entry, notes

    def __str__(self) -> str:
        return f"Appended [{self.state}] to {self.path}"


def append(plan: Plan, summary: str, category: str) -> Receipt:
    if category not in entries.CATEGORIES:
        raise CtxError(f"the category must be one of {', '.join(entries.CATEGORIES)}, not {category!r}")
    if len(summary) > MAX_SUMMARY:
        raise CtxError(f"a summary may have up to {MAX_SUMMARY:,} characters; this one has {len(summary):,}")
    if not os.path.isdir(folder := os.path.dirname(plan.ledger)):
        raise CtxError(f"there is no folder {folder} for the ledger; create it, or run `ctx init`")
    with Appender(plan.ledger) as file:
        earlier, notes = read_lines(plan.ledger), []
        work: Work | None = None
        try:
            work = Work(plan)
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


def append_progress(plan: Plan, start: Moment) -> None:
    """Note the work since `start` that no entry has covered, if there is any. It never completes a phase."""
    if not _unrecorded(plan, Work(plan), start):
        return  # before the file is opened, which would create it
    with Appender(plan.ledger) as file:
        work = Work(plan)
        if changed := _unrecorded(plan, work, start):
            names = sorted(os.path.relpath(path, plan.root).replace(os.sep, "/") for path in changed)
            summary = f"Changed in a conversation: {some(names, 200)}"
            _write(plan, file, work, _verified(len(changed)), entries.IN_PROGRESS, summary)


def _unrecorded(plan: Plan, work: Work, start: Moment) -> set[str]:
    changed, last = work.new_since(start), Moment.load(_moment_file(plan))
    return changed & work.new_since(last) if changed and last else changed


def _committed(plan: Plan, work: Work, lines: list[str]) -> set[str]:
    """The files committed since the last entry."""
    moment = Moment.load(_moment_file(plan))
    for entry in (entry for line in reversed(lines) for entry in entries.parse([line])):
        if moment and moment.entry == fingerprint(entry.text):  # written here, so its commit is known
            return work.committed(moment.seconds - 1, moment.head)
        try:
            return work.committed(max(0, int(datetime.fromisoformat(f"{entry.time}Z").timestamp())) + 1, "")
        except ValueError:
            continue  # written by hand, with no true time
    return set()


def _write(plan: Plan, file: Appender, work: Work | None, mark: str, category: str, summary: str) -> str:
    summary = summary.encode(errors="replace").decode()  # a file's name may not be Unicode
    summary = " ".join(filter(None, map(str.strip, redact_text(summary).replace("\0", "").splitlines())))
    line = f"- {time.strftime(entries.TIME_FORMAT, time.gmtime())} UTC [{mark}] ({category}) {summary}"
    file.add(line)
    try:
        if work:
            work.moment(fingerprint(line.rstrip())).save(_moment_file(plan))
    except OSError as error:  # the entry stands, and the next one goes by its time
        faults.record("ledger", error)
    return line


def _verified(count: int) -> str:
    return f"Verified: {count} files changed"


def _moment_file(plan: Plan) -> str:
    return os.path.join(paths.project_folder(plan.root), "blueprint", "last-entry.json")
