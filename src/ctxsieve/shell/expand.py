"""All that a script would run: its commands, and the commands that those run in turn."""

from collections import deque
from collections.abc import Iterator

from ctxsieve.shell.lexer import UNKNOWN_TEXT, ParseBudget, ScriptError
from ctxsieve.shell.parser import SimpleCommand, commands
from ctxsieve.shell.wrappers import OWN_NAMES, WRAPPERS, Inner, is_literal, powershell_commands, program

_MAX_WRAPPERS = 200  # for one command of the script


class ExpandedCommand:
    def __init__(self, command: SimpleCommand, doubt: str, in_ctx_run: bool, is_incomplete: bool = False) -> None:
        self.command = command
        self.doubt = doubt  # why it cannot be known what this runs, if so
        self.in_ctx_run = in_ctx_run
        self.is_incomplete = is_incomplete  # it may hold commands that the parser did not reach


def expand(start: Inner) -> Iterator[ExpandedCommand]:
    """Each command of a script or of an argument list, followed by the commands that it runs."""
    whole = SimpleCommand(start if isinstance(start, str) else " ".join(start))
    budget = ParseBudget()
    for outermost in _unpack(start, whole, False, budget):
        queue = deque([outermost])
        count = 0
        while queue:
            yield (expanded := queue.popleft())
            name, *arguments = expanded.command.words or [""]
            if not (wrapper := WRAPPERS.get(program(name))):
                continue
            in_ctx_run = expanded.in_ctx_run
            if (count := count + 1) > _MAX_WRAPPERS:
                yield ExpandedCommand(outermost.command, "it has too many wrappers", in_ctx_run, is_incomplete=True)
                break
            for inner in wrapper(arguments, expanded.command.stdin):
                queue += _unpack(inner, expanded.command, in_ctx_run or program(name) in OWN_NAMES, budget)


def expand_powershell(script: str) -> Iterator[ExpandedCommand]:
    for inner in powershell_commands(script):
        if isinstance(inner, str):
            yield ExpandedCommand(SimpleCommand(script), "it cannot be parsed", False, is_incomplete=True)
        else:
            yield from expand(inner)


def _unpack(inner: Inner, parent: SimpleCommand, in_ctx_run: bool, budget: ParseBudget) -> Iterator[ExpandedCommand]:
    found, error = commands(inner, budget) if isinstance(inner, str) else _as_command(inner, parent, budget)
    if isinstance(inner, str) and UNKNOWN_TEXT in inner:
        doubt = "it runs text that is known only at run time"
        yield ExpandedCommand(SimpleCommand(parent.source), doubt, in_ctx_run, is_incomplete=bool(error))
    elif error:
        doubt = f"it cannot be parsed ({error})"
        yield ExpandedCommand(SimpleCommand(parent.source), doubt, in_ctx_run, is_incomplete=True)
    for command in found:
        is_known = not command.words or is_literal(command.words[0])
        yield ExpandedCommand(command, "" if is_known else "its program is known only at run time", in_ctx_run)


def _as_command(words: list[str], parent: SimpleCommand, budget: ParseBudget) -> tuple[list[SimpleCommand], str]:
    try:
        budget.spend(len(words))
    except ScriptError as error:
        return [], str(error)
    return [SimpleCommand(parent.source, words, parent.stdin)], ""
