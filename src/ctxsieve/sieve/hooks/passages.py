"""The passages of files that a search shows as context. Like a read, one can repeat what the model has."""

import os
from itertools import groupby

from ctxsieve.conversation import overlap, seen_lines, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.shell.scanner import pipelines
from ctxsieve.sieve.grep_output import GrepLine


class Passage:
    """Rows of a search result that are consecutive lines of one file."""

    def __init__(self, context: HookContext, path: str, rows: list[GrepLine], indexes: range) -> None:
        self._window = context.window
        self._path = path
        self._indexes = indexes
        self._rows = rows[indexes.start : indexes.stop]
        self._hashes = overlap.line_hashes(row.text for row in self._rows)

    def seen_runs(self) -> list[range]:
        """The rows of the result that can be left out."""
        seen = seen_lines.seen_in_file(self._window, self._path, self._hashes, self._rows[0].number, whole=False)
        for offset, row in enumerate(self._rows):
            if row.is_hit:
                seen[max(0, offset - 1)] = 0  # so that the hit itself, as the first line of a run, stays
        return [self._indexes[run.start : run.stop] for run in overlap.runs(seen, [row.text for row in self._rows])]

    def mark(self, shown: ShownResult, left_out: list[range]) -> None:
        file = self._window.file_key(self._path)
        hidden = {index for run in left_out if run.start in self._indexes for index in run}
        pairs = zip(self._indexes, self._hashes, strict=True)
        visible = (overlap.HIDDEN if index in hidden else value for index, value in pairs)
        shown.mark(window.SHOWN, visible, file, self._rows[0].number)
        shown.mark(window.VERSION, self._hashes, file, self._rows[0].number)


def passages_of(context: HookContext, rows: list[GrepLine]) -> list[Passage]:
    """The long passages whose file and line numbers are known."""
    call, cwd = context.event.call, context.event.cwd
    commands = [command for pipeline in pipelines(call.command) for command in pipeline]
    if not context.settings.sieve_repeats or any(command.program in ("cd", "pushd") for command in commands):
        return []
    searched = call.path  # a search of one file does not name it in its rows
    if len(commands) == 1:
        named = [word for word in commands[0].operands if os.path.exists(os.path.join(cwd, word))]
        searched = named[0] if len(named) == 1 and os.path.isfile(os.path.join(cwd, named[0])) else ""
    passages = []
    for (path, _), group in groupby(range(len(rows)), lambda index: (rows[index].path, rows[index].number - index)):
        indexes = list(group)
        if len(indexes) >= overlap.MIN_LINES and (path or searched):
            passages.append(Passage(context, path or searched, rows, range(indexes[0], indexes[-1] + 1)))
    return passages
