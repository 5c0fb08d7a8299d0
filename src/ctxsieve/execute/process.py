"""Running a command with its two output streams merged, and reading them as they come."""

from __future__ import annotations

import os
import queue
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence

from ctxsieve.core.errors import CtxError

# How long to go on reading after the command has ended, for a child of its own that still holds the pipe.
LINGER_SECONDS = 1.0


class StartError(CtxError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status  # what a shell would exit with


class Process:
    def __init__(self, argv: Sequence[str]) -> None:
        """Start `argv`. A lone argument that names no program is a line for the shell."""
        program = shutil.which(argv[0])
        shell = len(argv) == 1 and not program and any(mark in argv[0] for mark in " |;&<>")
        try:
            self._child = subprocess.Popen(
                argv[0] if shell else [program or argv[0] if os.name == "nt" else argv[0], *argv[1:]],
                shell=shell,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
            )
        except FileNotFoundError:
            raise StartError(f"{argv[0]}: command not found", 127) from None
        except OSError as error:
            raise StartError(f"{argv[0]}: {error.strerror}", 126) from None
        self.left_child = False

    @property
    def status(self) -> int:
        """The exit status, once the output has been read; 128 + N for a death by signal N."""
        code = self._child.wait()
        return code if code >= 0 else 128 - code

    def forward_signals(self) -> None:
        """Let the command take the signals that would end us, so that its output so far is not lost."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: self._signal(number))

    def output(self) -> Iterator[bytes]:
        chunks: queue.Queue[bytes] = queue.Queue(maxsize=16)
        threading.Thread(target=self._pump, args=(chunks,), daemon=True).start()
        deadline = None
        while True:
            try:
                chunk = chunks.get(timeout=0.05)
            except queue.Empty:
                chunk = None
            if chunk == b"":
                return
            if chunk:
                paused = time.monotonic()
                yield chunk
                deadline = deadline and deadline + time.monotonic() - paused  # a slow reader loses nothing
            if deadline is None and self._child.poll() is not None:
                deadline = time.monotonic() + LINGER_SECONDS
            elif deadline and time.monotonic() > deadline:
                self.left_child = True
                return

    def _pump(self, chunks: queue.Queue[bytes]) -> None:
        assert self._child.stdout
        while chunk := self._child.stdout.read(1 << 18):
            chunks.put(chunk)
        chunks.put(b"")

    def _signal(self, number: int) -> None:
        # A terminal has sent Ctrl-C to the command too, and a second one often means "no clean-up".
        if number != signal.SIGINT or not (os.name == "nt" or os.isatty(0) or os.isatty(2)):
            self._child.send_signal(number)
