"""The user's `Bash(...)` deny and ask rules, applied to all that a script would run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.permissions import loading
from ctxsieve.permissions.loading import Rule
from ctxsieve.permissions.read_rules import PathRule, ReadRules, first_covering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.shell.expand import ExpandedCommand

_KINDS = ("deny", "ask", "unknown")  # the strongest first
_VERDICTS = {"deny": "is denied by the rule", "ask": "needs approval under the ask rule"}
_QUOTING = lazy(r"""\\\n|['"\\]""")
_CTX_RUN = lazy(r"(?i)ctx(?:sieve)?(?:\.exe|[@=][\w.=]{1,40})?\s+(?:[^\s;|]+\s+){0,4}run\s")
_SHOWN_CHARACTERS = 120


class Denial:
    """Why a script must not simply be run."""

    def __init__(self, kind: str, reason: str) -> None:
        self.kind = kind  # "deny", "ask" or "unknown"
        self.reason = reason


class CommandRules:
    """Rules from settings files, read afresh at each question. A file that cannot be read raises CtxError.

    With `read_rules`, plain readers such as `cat` are held to those too. Their paths start from `cwd`.
    """

    def __init__(self, sources: Iterable[tuple[str, str]], read_rules: ReadRules | None = None) -> None:
        self._sources, self._read_rules = list(sources), read_rules

    def judge_code(self, language: str, code: str, *, cwd: str = ".") -> Denial | None:
        """The strongest objection, if any. Outside the shell only literal commands are seen, and none is unknown."""
        rules, path_rules = self._load()
        if not rules and not path_rules:
            return None
        from ctxsieve.permissions.embedded_commands import shell_outs
        from ctxsieve.shell.expand import steps

        if language == "shell":
            return _strongest([*_to_lines(code, rules), *_to_steps(steps(code), rules, path_rules, cwd)])
        found = (step for inner in shell_outs(language, code) for step in steps(inner))
        return _strongest(each for each in _to_steps(found, rules, path_rules, cwd) if each.kind != "unknown")

    def judge_wrapped(self, command_line: str, *, cwd: str = ".") -> Denial | None:
        """The same for only what `ctx run` would run in a line, since the host judges the rest itself."""
        if not _CTX_RUN.search(_QUOTING.sub("", command_line)):
            return None
        rules, path_rules = self._load()
        if not rules and not path_rules:
            return None
        from ctxsieve.shell.expand import steps

        # If the line cannot be parsed, a `ctx run` may stand in the part that was not reached.
        found = (step for step in steps(command_line) if step.wrapped or step.lost)
        return _strongest(_to_steps(found, rules, path_rules, cwd))

    def _load(self) -> tuple[list[Rule], list[PathRule]]:
        rules = loading.load(self._sources, "Bash", ("deny", "ask"))
        return rules, self._read_rules.restrictions() if self._read_rules else []


def _to_steps(
    steps: Iterable[ExpandedCommand], rules: list[Rule], path_rules: list[PathRule], cwd: str
) -> Iterator[Denial]:
    from ctxsieve.permissions.file_readers import files_read, folder_after
    from ctxsieve.shell.wrappers import program

    start = folder = os.path.abspath(cwd)
    for step in steps:
        command = step.command
        name, *arguments = command.words or [""]
        written = " ".join([name, *arguments])
        forms = {written, " ".join([program(name), *arguments]), " ".join([name.rpartition("/")[2], *arguments])}
        for rule in rules:
            if any(_matches(rule.pattern, form) for form in forms | {command.source} if form):
                yield _objection(command.source, rule)
        if step.doubt and rules:
            reason = f"{_shown(command.source)} cannot be checked against rules such as {rules[0].text}: {step.doubt}."
            yield Denial("unknown", reason)
        if path_rules:
            # A `cd` may stand in a subshell or in a branch that is not taken.
            for file in {file for place in {start, folder} for file in files_read(command, place)}:
                if path_rule := first_covering(path_rules, file):
                    yield _objection(command.source, path_rule)
            folder = folder_after(command, folder)


def _to_lines(script: str, rules: list[Rule]) -> Iterator[Denial]:
    """Rules that span commands, such as `curl * | sh`, are matched against whole lines."""
    for rule in rules:
        if set(rule.pattern) & set("|;&"):
            yield from (_objection(line, rule) for line in script.split("\n") if _matches(rule.pattern, line.strip()))


def _matches(pattern: str, command: str) -> bool:
    patterns = [pattern or "*"]
    if pattern.endswith((":*", " *")):
        patterns += [pattern[:-2], pattern[:-2] + " *"]
    return any(_fits(each.split("*"), command) for each in patterns)


def _fits(pieces: list[str], text: str) -> bool:
    """Is `text` made of `pieces` with anything between them?"""
    if len(pieces) == 1:
        return text == pieces[0]
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.startswith(pieces[0]) and text.endswith(pieces[-1], at)


def _objection(source: str, rule: Rule | PathRule) -> Denial:
    return Denial(rule.kind, f"{_shown(source)} {_VERDICTS[rule.kind]} {rule.text}.")


def _shown(source: str) -> str:
    return "`" + shorten(source, _SHOWN_CHARACTERS).replace("\0", "…") + "`"


def _strongest(objections: Iterable[Denial]) -> Denial | None:
    return min(objections, key=lambda objection: _KINDS.index(objection.kind), default=None)
