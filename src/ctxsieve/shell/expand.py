"""All that a script would run: its commands, and the commands that those run in turn."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from ctxsieve.shell.lexer import UNKNOWN_TEXT, ParseBudget, ScriptError
from ctxsieve.shell.parser import SimpleCommand, commands
from ctxsieve.shell.wrappers import OWN_NAMES, WRAPPERS, Inner, is_settled, program

_MOST_WRAPPERS = 200  # for one command of the script


class ExpandedCommand:
    def __init__(self, command: SimpleCommand, doubt: str, wrapped: bool, lost: bool = False) -> None:
        self.command = command
        self.doubt = doubt  # why it cannot be known what this runs, if so
        self.wrapped = wrapped  # is it run by `ctx run`?
        self.lost = lost  # may it hold commands that were not reached?


def steps(start: Inner) -> Iterator[ExpandedCommand]:
    """The steps of a script or of an argument list."""
    whole = SimpleCommand(start if isinstance(start, str) else " ".join(start))
    allowance = ParseBudget()
    for outermost in _opened(start, whole, False, allowance):
        waiting, count = deque([outermost]), 0
        while waiting:
            yield (step := waiting.popleft())
            name, *arguments = step.command.words or [""]
            if not (wrapper := WRAPPERS.get(program(name))):
                continue
            if (count := count + 1) > _MOST_WRAPPERS:
                yield ExpandedCommand(outermost.command, "it has too many wrappers", step.wrapped, lost=True)
                break
            for inner in wrapper(arguments, step.command.stdin):
                waiting += _opened(inner, step.command, step.wrapped or program(name) in OWN_NAMES, allowance)


def _opened(inner: Inner, parent: SimpleCommand, wrapped: bool, allowance: ParseBudget) -> Iterator[ExpandedCommand]:
    if isinstance(inner, str):
        found, fault = commands(inner, allowance)
    else:
        found, fault = [SimpleCommand(parent.source, inner, parent.stdin)], ""
        try:
            allowance.spend(len(inner))
        except ScriptError as error:
            found, fault = [], str(error)
    if isinstance(inner, str) and UNKNOWN_TEXT in inner:
        yield ExpandedCommand(
            SimpleCommand(parent.source), "it runs text that is known only at run time", wrapped, lost=bool(fault)
        )
    elif fault:
        yield ExpandedCommand(SimpleCommand(parent.source), f"it cannot be parsed ({fault})", wrapped, lost=True)
    for command in found:
        known = not command.words or is_settled(command.words[0])
        yield ExpandedCommand(command, "" if known else "its program is known only at run time", wrapped)
