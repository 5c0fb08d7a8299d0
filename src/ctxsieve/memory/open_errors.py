"""Errors: the line that tells most about one, and which are still open."""

from __future__ import annotations

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.memory import checks, log
from ctxsieve.memory.checks import Check
from ctxsieve.memory.log import LogEntry

MAX_OPEN = 100
_EDGE_LINES = 150
# How checkers state that they failed, as opposed to an error that a passing test logs.
_FAILED = lazy(
    r"(?m)^[ \t]{0,12}(?:(?:--- )?FAIL(?:ED)?\b|not ok |panic: |error(?:\[\w+\])?: |Traceback \(most|npm (?:ERR!|error)"
    r"|make(?:\[\d+\])?: \*\*\*|\[[\w:-]+\] ERROR|BUILD FAIL"
    r"|[^\s:(]{1,200}(?::\d+){1,2}: error|[^\s:]{1,200}\.go:\d+:\d+: )"
    r"|\b[1-9]\d* (?:failed|failing|errors?|failures?)\b|\berror TS\d|\b(?:exit|status|rc)(?: code)?[=:] ?[1-9]\d{0,2}$"
)
_PASSED = lazy(
    r"(?m)^(?:ok\s|PASS$|OK$|BUILD SUCCESS|Success)|test result: ok|\b\d+ pass(?:ed|ing)\b"
    r"|(?i:checks passed|\b(?:0|no) (?:issues|errors|problems)|(?:exit|status|rc)(?: code)?\W{1,2}0$)"
)
_SHOW_THE_END = frozenset(["tail", "tee", "cat"])
_NAMES_ITS_SUBJECT = lazy(
    r"\s*(?:(?:--- )?FAIL(?:ED)?:? +\S|● \S|not ok \d|CONFLICT |\d+:\d+ +error |.{1,200} > .{1,200} FAILED"
    r"|[^\s:(]{1,200}\.\w{1,4}(?::\d+|\(\d+,\d+\))+:? \S"
    r"|[\w.]{0,80}(?:Error|Exception): \S)"
)
# The command was wrong, not the project.
_MISUSE = lazy(
    r"(?i)unknown (?:command|option|flag|subcommand)|unrecognized (?:arg|option)|no task \S+ found|missing script"
    r"|no rule to make target|command not found|no such (?:command|option)|^usage:"
    r"|\bcd:.{0,200}no such file|no tests ran|file or directory not found"
)
_ONLY_A_HEADING = lazy(
    r"\W*(?:Exit code \d+|FAILURES|ERRORS|FAIL|Traceback \(most recent call last\))\W*$|\[ctx\] |» |\[…"
)


def hidden_status(line: str, output: str) -> str:
    """For a line that exited 0, where a pipe or a later command may hide a checker's status: '' if it passed."""
    if not (filters := checks.between_check_and_status(line)):
        return ""
    ends = output if len(output) < 40_000 else f"{output[:20_000]}\n{output[-20_000:]}"
    if _FAILED.search(ends):
        return "failed, by its output"
    return "" if filters <= _SHOW_THE_END or _PASSED.search(ends) else log.UNSEEN


def telling_line(text: str) -> str:
    from ctxsieve.core.ansi import clean
    from ctxsieve.sieve.digest import severity

    lines = clean(text if len(text) < 60_000 else f"{text[:30_000]}\n{text[-30_000:]}").split("\n")
    lines = [line for line in lines[:_EDGE_LINES] + lines[_EDGE_LINES:][-_EDGE_LINES:] if line.strip()]
    lines = [line for line in lines if not _ONLY_A_HEADING.match(line)]

    def worth(line: str) -> int:
        level = severity.severity(line[:500])
        is_named = _NAMES_ITS_SUBJECT.match(line) and level != severity.WARNING and not severity.passed(line)
        return (
            min(level, severity.ERROR)
            + (3 if level else 2) * bool(is_named)
            + (line.lstrip("- ")[:4] == "FAIL" and "\t" not in line)
        )

    best = max(lines, key=worth, default="")
    return (best if worth(best) or not lines else lines[-1]).strip()


class OpenError:
    def __init__(self, note: LogEntry, steps: list[Check], tries: int) -> None:
        self.note, self.tries = note, tries
        self.steps = steps  # those not yet seen to pass
        self.partly_passed = self.edited_since = False
        self.puts_right = Check.stands_in_for if _MISUSE.search(note.text) else Check.covers


def still_open(notes: list[LogEntry]) -> list[OpenError]:
    """The failures that no later run has put right, oldest first. A command that fails again counts once."""
    errors: list[OpenError] = []
    is_stashed = False
    for note in notes:
        if note.kind == log.CHANGED:
            is_stashed = False  # work goes on from here
            for error in errors:
                error.edited_since = True
        elif note.kind == log.ERROR and (steps := checks.checks_in(note.subject, note.place)):
            # Whatever stood before a checker in the same line is there to prepare for it.
            steps = [step for step in steps if step.purpose] or steps
            same = [error for error in errors if all(any(new.covers(old) for new in steps) for old in error.steps)]
            errors = [error for error in errors if error not in same]
            errors.append(OpenError(note, steps, 1 + max((error.tries for error in same), default=0)))
            del errors[:-MAX_OPEN]
        elif note.kind == log.COMMAND and errors and note.status != log.UNSEEN:
            passed = checks.proven(note.subject, note.place, is_stashed)
            for error in errors:
                error.partly_passed |= any(new.is_like(old) for new in passed for old in error.steps)
                error.steps = [old for old in error.steps if not any(error.puts_right(new, old) for new in passed)]
            errors = [error for error in errors if error.steps]
        if note.kind in (log.COMMAND, log.ERROR, log.ATTEMPT):
            is_stashed = checks.stashed_after(note.subject, is_stashed)
    return errors
