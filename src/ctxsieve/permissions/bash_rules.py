"""The user's `Bash(...)` and `PowerShell(...)` deny and ask rules, applied to all that a script would run."""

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
_QUOTING = lazy(r"""[\\`]\r?\n|['"‘’“”\\`]""")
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
        self._sources = list(sources)
        self._read_rules = read_rules

    def judge_code(self, language: str, code: str, *, cwd: str = ".") -> Denial | None:
        """The strongest denial, if any. Outside the shell only literal commands are seen, and none is unknown."""
        rules, path_rules = self._load()
        if not rules and not path_rules:
            return None
        from ctxsieve.permissions.embedded_commands import embedded_commands
        from ctxsieve.shell.expand import expand

        if language == "shell":
            return _strongest([*_line_denials(code, rules), *_command_denials(expand(code), rules, path_rules, cwd)])
        found = (expanded for inner in embedded_commands(language, code) for expanded in expand(inner))
        denials = _command_denials(found, rules, path_rules, cwd)
        return _strongest(denial for denial in denials if denial.kind != "unknown")

    def judge_ctx_run(self, command_line: str, *, cwd: str = ".", is_powershell: bool = False) -> Denial | None:
        """The same for only what `ctx run` would run in a line, since the host judges the rest itself."""
        if not _CTX_RUN.search(_QUOTING.sub("", command_line)):
            return None
        rules, path_rules = self._load()
        if not rules and not path_rules:
            return None
        from ctxsieve.shell.expand import expand, expand_powershell

        commands = expand_powershell(command_line) if is_powershell else expand(command_line)
        # If the line cannot be parsed, a `ctx run` may stand in the part that was not reached.
        found = (expanded for expanded in commands if expanded.in_ctx_run or expanded.is_incomplete)
        return _strongest(_command_denials(found, rules, path_rules, cwd))

    def _load(self) -> tuple[list[Rule], list[PathRule]]:
        rules = [rule for tool in ("Bash", "PowerShell") for rule in loading.load(self._sources, tool, ("deny", "ask"))]
        return rules, self._read_rules.restrictions() if self._read_rules else []


def _command_denials(
    commands: Iterable[ExpandedCommand], rules: list[Rule], path_rules: list[PathRule], cwd: str
) -> Iterator[Denial]:
    from ctxsieve.permissions.file_readers import files_read, folder_after
    from ctxsieve.shell.wrappers import program

    start = folder = os.path.abspath(cwd)
    for expanded in commands:
        command = expanded.command
        name, *arguments = command.words or [""]
        written = " ".join([name, *arguments])
        forms = {written, " ".join([program(name), *arguments]), " ".join([name.rpartition("/")[2], *arguments])}
        for rule in rules:
            if any(_covers(rule, form) for form in forms | {command.source} if form):
                yield _denial(command.source, rule)
        if expanded.doubt and (doubted := [rule for rule in rules if not _switches_powershell_off(rule)]):
            reason = f"{_quoted(command.source)} cannot be checked against rules such as {doubted[0].text}"
            yield Denial("unknown", f"{reason}: {expanded.doubt}.")
        if path_rules:
            # A `cd` may stand in a subshell or in a branch that is not taken.
            for file in {file for place in {start, folder} for file in files_read(command, place)}:
                if path_rule := first_covering(path_rules, file):
                    yield _denial(command.source, path_rule)
            folder = folder_after(command, folder)


def _line_denials(script: str, rules: list[Rule]) -> Iterator[Denial]:
    """Rules that span commands, such as `curl * | sh`, are matched against whole lines."""
    for rule in rules:
        if set(rule.pattern) & set("|;&"):
            yield from (_denial(line, rule) for line in script.split("\n") if _covers(rule, line.strip()))


def _covers(rule: Rule, command: str) -> bool:
    if rule.tool == "Bash":
        return _matches(rule.pattern, command)
    from ctxsieve.shell.wrappers import POWERSHELLS

    if _switches_powershell_off(rule):
        return command.partition(" ")[0] in POWERSHELLS
    # To PowerShell, case means nothing, and a cmdlet's aliases are the cmdlet.
    pattern = rule.pattern.lower().removesuffix(":*") + (" *" if rule.pattern.endswith(":*") else "")
    return _matches(pattern, command.lower()) or _matches(_without_alias(pattern), _without_alias(command))


def _switches_powershell_off(rule: Rule) -> bool:
    """Such a rule makes the agent use Bash. It says nothing of what may run there."""
    return rule.tool == "PowerShell" and rule.pattern in ("", "*")


def _without_alias(command: str) -> str:
    from ctxsieve.shell.cmdlets import full_name

    name, space, arguments = command.lower().partition(" ")
    return full_name(name) + space + arguments


def _matches(pattern: str, command: str) -> bool:
    patterns = [pattern or "*"]
    if pattern.endswith((":*", " *")):
        patterns += [pattern[:-2], pattern[:-2] + " *"]
    return any(_matches_pieces(form.split("*"), command) for form in patterns)


def _matches_pieces(pieces: list[str], text: str) -> bool:
    """Is `text` made of `pieces` with anything between them?"""
    if len(pieces) == 1:
        return text == pieces[0]
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.startswith(pieces[0]) and text.endswith(pieces[-1], position)


def _denial(source: str, rule: Rule | PathRule) -> Denial:
    return Denial(rule.kind, f"{_quoted(source)} {_VERDICTS[rule.kind]} {rule.text}.")


def _quoted(source: str) -> str:
    return "`" + shorten(source, _SHOWN_CHARACTERS).replace("\0", "…") + "`"


def _strongest(denials: Iterable[Denial]) -> Denial | None:
    return min(denials, key=lambda denial: _KINDS.index(denial.kind), default=None)
