"""The earlier results that an output repeats. Whatever is left out comes from one source, which has a name."""

import sqlite3
from collections.abc import Sequence

from ctxsieve.conversation import overlap, seen_lines
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.printed_files import PrintedFile
from ctxsieve.conversation.window import NAME, SHOWN, VERSION, ShownResult
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.redaction import redact_text
from ctxsieve.store import entries
from ctxsieve.store.blob import Blob

_NAME_WIDTH = 100


class EarlierOutputs:
    def __init__(self, context: HookContext, hashes: list[int], file: PrintedFile | None) -> None:
        """`hashes` are of the output's lines before secrets are masked, or empty if the output is not at hand."""
        self._context = context
        self._window = context.window
        self._call = fingerprint(context.event.call.label)
        self._hashes = hashes
        self._file = file

    def repeated(self, hashes: list[int]) -> tuple[bytearray, str]:
        """1 for each line that the model has, and words that finish the sentence "These lines are ..."."""
        if file := self._file:
            seen = seen_lines.seen_in_file(self._window, file.path, hashes, file.first, file.is_whole)
            return seen, f"unchanged since you saw them in {file.path}"
        if last := self._last_row(self._call):
            row, name = last, "this call"
        elif closest := self._closest_output(hashes):
            row, name = closest
        else:
            return bytearray(len(hashes)), ""
        runs = {run["id"] for run in self._window.visible_rows if run["call"] == row["call"]}
        # Each result is numbered apart from the others, so that a run that is joined from two shows its seam.
        shown = [(mark.result << 20, mark.numbers) for mark in self._window.visible(SHOWN) if mark.result in runs]
        in_last = overlap.seen_lines(hashes, [(1, self._lines_of(row))], least=4)
        seen = bytearray(map(min, overlap.seen_lines(hashes, shown), in_last))
        if any(seen) and self._window.drop_rewound():
            return self.repeated(hashes)
        return seen, f"the same as in the last output of {name}"

    def last_run(self) -> Blob | None:
        """The stored output of the last run of this call, if the model still has its result."""
        row = self._last_row(self._call)
        if not row or not row["handle"]:
            return None
        if self._window.drop_rewound():
            return self.last_run()
        try:
            return entries.get(self._context.store, row["handle"])
        except CtxError:
            return None  # It has expired.

    def changed_lines(self) -> list[int] | None:
        """The indexes of the lines that the last run did not have, secrets included. None if that is not known."""
        row = self._last_row(self._call)
        before = set(self._lines_of(row)) if row else set()
        if not (before and self._hashes):
            return None
        return [index for index, value in enumerate(self._hashes) if value not in before]

    def _last_row(self, call: int) -> sqlite3.Row | None:
        return next((row for row in self._window.visible_rows if row["call"] == call), None)

    def _lines_of(self, row: sqlite3.Row) -> Sequence[int]:
        marks = self._window.marks(VERSION, [row], row["call"])
        if not marks and not row["handle"]:  # it was shown as it came
            marks = self._window.marks(SHOWN, [row])
        return marks[0].numbers if marks else []

    def _closest_output(self, hashes: list[int]) -> tuple[sqlite3.Row, str] | None:
        """Of the other calls' last results, the one that has most of these lines, and the call's name."""
        rows = {row["id"]: row for row in self._window.visible_rows}
        named: dict[str, sqlite3.Row] = {}
        for mark in self._window.visible(NAME):  # newest first, so a name that two calls share means the later one
            named.setdefault(mark.numbers.tobytes().rstrip(b"\0").decode(), rows[mark.result])
        lines = set(hashes)
        shared = {
            name: len(lines.intersection(self._lines_of(row)))
            for name, row in named.items()
            if row is self._last_row(row["call"])
        }
        if not shared:
            return None
        name = max(shared, key=lambda name: shared[name])
        return named[name], f"`{name}`"


def mark_output(shown: ShownResult, label: str, hashes: list[int]) -> None:
    """Remember all of an output's lines, shown or not, and what to call it if a later one repeats it."""
    shown.mark(VERSION, hashes, fingerprint(label))
    name = shorten(redact_text(label), _NAME_WIDTH).encode(errors="replace")
    shown.mark(NAME, memoryview(name + bytes(-len(name) % 4)).cast("I"))
