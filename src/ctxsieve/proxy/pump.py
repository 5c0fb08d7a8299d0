"""Copying lines from one pipe to another. It blocks, so each direction has a thread."""

import threading
from collections.abc import Callable
from io import BufferedReader

_MAX_LINE = 64_000_000  # a longer one is passed on in pieces
_QUIET_SECONDS = 0.5


class Pump:
    def __init__(self, source: int, target: int, change: Callable[[bytes], bytes]) -> None:
        """Each line from the file descriptor `source` goes through `change` to `target`."""
        self._source = source
        self._target = target
        self._change = change
        self._is_done = threading.Event()
        self._is_reading = False
        self._lines_read = 0

    def run(self) -> None:
        """Returns when either end is closed."""
        try:
            with open(self._source, "rb", closefd=False) as source, open(self._target, "wb", closefd=False) as target:
                while line := self._read(source):
                    target.write(self._change(line) if len(line) < _MAX_LINE else line)
                    target.flush()
        except OSError:
            pass  # The other side has gone.
        finally:
            self._is_done.set()

    def drain(self) -> None:
        """Wait for what is left. The source may never end, since something that the server started can hold it open."""
        earlier = -1
        while not self._is_done.wait(_QUIET_SECONDS):
            if self._is_reading and self._lines_read == earlier:
                return
            earlier = self._lines_read if self._is_reading else -1

    def _read(self, source: BufferedReader) -> bytes:
        self._is_reading = True
        line = source.readline(_MAX_LINE)
        self._is_reading = False
        self._lines_read += 1
        return line
