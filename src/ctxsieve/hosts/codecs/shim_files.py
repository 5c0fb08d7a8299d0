"""How the plugin hosts show a file."""

from __future__ import annotations

from ctxsieve.core.patterns import lazy

_CONTINUATION = lazy(r"\[.* Use offset=\d+ to continue\.\]")


class Listing:
    """A read's result: the file's lines, and the host's own before and after them."""

    def __init__(self, text: str, separator: str | None) -> None:
        """`separator` follows each line's number; None if the host shows no numbers, and then `first` is 0."""
        rows, start, self.first, self._separator = text.split("\n"), 0, 0, separator
        if separator is None:
            self.lines = rows[:-2] if _CONTINUATION.fullmatch(rows[-1]) else rows
        else:
            self.lines = []
            start = next((at for at, row in enumerate(rows[:5]) if row.partition(separator)[0].isdecimal()), len(rows))
            self.first = int(rows[start].partition(separator)[0]) if start < len(rows) else 0
            for number, row in enumerate(rows[start:], self.first):
                if not row.startswith(prefix := f"{number}{separator}"):
                    break
                self.lines.append(row[len(prefix) :])
        self._before, self._after = rows[:start], rows[start + len(self.lines) :]

    def around(self, lines: list[str]) -> str:
        """The same result, with these lines in place of the file's."""
        if self._separator is not None:
            lines = [f"{number}{self._separator}{line}" for number, line in enumerate(lines, self.first)]
        return "\n".join([*self._before, *lines, *self._after])
