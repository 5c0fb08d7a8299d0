"""Reading a failed command's output: did it fail at all, was the command mistyped, and which line tells most?"""

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.memory import checks, log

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
MISUSE = lazy(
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
    is_silent = filters <= _SHOW_THE_END and not output.strip()
    return "" if is_silent or _PASSED.search(ends) else log.RESULT_UNKNOWN


def most_informative_line(text: str) -> str:
    from ctxsieve.core.ansi import clean

    lines = clean(text if len(text) < 60_000 else f"{text[:30_000]}\n{text[-30_000:]}").split("\n")
    lines = [line for line in lines[:_EDGE_LINES] + lines[_EDGE_LINES:][-_EDGE_LINES:] if line.strip()]
    lines = [line for line in lines if not _ONLY_A_HEADING.match(line)]
    best = max(lines, key=_informativeness, default="")
    return (best if _informativeness(best) or not lines else lines[-1]).strip()


def _informativeness(line: str) -> int:
    from ctxsieve.sieve.digest import severity

    level = severity.severity(line[:500])
    score = min(level, severity.ERROR)
    if _NAMES_ITS_SUBJECT.match(line) and level != severity.WARNING and not severity.passed(line):
        score += 3 if level else 2
    if line.lstrip("- ").startswith("FAIL") and "\t" not in line:
        score += 1
    return score
