"""The last result of each check that an agent has run."""

from ctxsieve.memory import checks, log
from ctxsieve.memory.checks import Check
from ctxsieve.memory.failures import MISUSE
from ctxsieve.memory.log import AgentLog, LogEntry

_MAX_FAILURES = 40
_MAX_LATER_RUNS = 50  # that are compared with each failure
_MAX_RECENT_RUNS = 40  # that are searched for checks that passed
_MAX_PASSES = 3


class Run:
    def __init__(self, entry: LogEntry, ran: list[Check]) -> None:
        self.entry = entry
        self.checks = ran
        self.has_edits_since = False
        self.similar_pass: LogEntry | None = None  # a later run of the same program, which may not cover this one


def failed(events: AgentLog) -> list[Run]:
    """The commands that failed when they last ran, and that no later run surely covers. Newest first."""
    found: list[Run] = []
    # A subagent's run can show that a failure is fixed, but its failures are its own.
    passes = _Passes(events.with_all_agents())
    for entry in events.latest_of_each([log.ERROR], _MAX_FAILURES):
        ran = checks.checks_in(entry.subject, entry.place)
        # Whatever stood before a checker in the same line is there to prepare for it.
        run = Run(entry, [check for check in ran if check.purpose] or ran)
        newer = [check for other in found for check in other.checks]
        if MISUSE.search(entry.text) or _cover(newer, run.checks):
            continue
        later = passes.after(run)
        if not (_cover([check for _, check in later], run.checks) or passes.has_run_again(entry)):
            run.similar_pass = next((each for each, check in later if any(map(check.is_like, run.checks))), None)
            found.append(run)
    return _with_edits(events, found)


def passed(events: AgentLog, failures: list[Run]) -> list[Run]:
    """The latest tests, builds and the like that passed and have not failed since. Newest first."""
    found: list[Run] = []
    passes = _Passes(events)
    for entry in events.latest_of_each([log.COMMAND], _MAX_RECENT_RUNS, "status != ?", log.RESULT_UNKNOWN):
        ran = [check for check in passes.proven_by(entry) if check.purpose]
        newer = [check for run in found + failures if run.entry.id > entry.id for check in run.checks]
        if ran and not any(check.is_like(other) for check in ran for other in newer):
            found.append(Run(entry, ran))
    return _with_edits(events, found[:_MAX_PASSES])


def _cover(runs: list[Check], wanted: list[Check]) -> bool:
    return all(any(run.covers(check) for run in runs) for check in wanted)


def _with_edits(events: AgentLog, runs: list[Run]) -> list[Run]:
    for edit in events.with_all_agents().latest([log.CHANGED], 1):
        for run in runs:
            run.has_edits_since = edit.id > run.entry.id
    return runs


class _Passes:
    """Commands that succeeded, each parsed once."""

    def __init__(self, events: AgentLog) -> None:
        self._events = events
        self._by_program: dict[str, list[LogEntry]] = {}
        self._proven: dict[int, list[Check]] = {}
        self._stashes = events.latest([log.COMMAND, log.ERROR, log.ATTEMPT], 20, "instr(subject, 'stash')")[::-1]

    def after(self, run: Run) -> list[tuple[LogEntry, Check]]:
        entries = [entry for program in {check.program for check in run.checks} for entry in self._of_program(program)]
        return [(entry, check) for entry in entries if entry.id > run.entry.id for check in self.proven_by(entry)]

    def has_run_again(self, failure: LogEntry) -> bool:
        """Has that very line run since without failing? Its failure is then not its last result."""
        where = "subject = ? AND place = ? AND id > ?"
        later = self._events.latest([log.COMMAND], 1, where, failure.subject, failure.place, failure.id)
        return bool(later) and not self._is_stashed_at(later[0])

    def proven_by(self, entry: LogEntry) -> list[Check]:
        if entry.id not in self._proven:
            self._proven[entry.id] = checks.passed_checks(entry.subject, entry.place, self._is_stashed_at(entry))
        return self._proven[entry.id]

    def _of_program(self, program: str) -> list[LogEntry]:
        if program not in self._by_program:
            where = "instr(lower(subject), ?) AND status != ?"
            found = self._events.latest_of_each([log.COMMAND], _MAX_LATER_RUNS, where, program, log.RESULT_UNKNOWN)
            self._by_program[program] = found
        return self._by_program[program]

    def _is_stashed_at(self, entry: LogEntry) -> bool:
        earlier = [stash for stash in self._stashes if stash.id < entry.id]
        is_stashed = False
        for stash in earlier:
            is_stashed = checks.stashed_after(stash.subject, is_stashed)
        # After an edit, work has gone on from the stashed state.
        return is_stashed and not self._events.latest([log.CHANGED], 1, "id BETWEEN ? AND ?", earlier[-1].id, entry.id)
