"""Running a command with its two output streams merged, and reading them as they come."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence

from ctxsieve.core.errors import CtxError
from ctxsieve.execute.pipes import Pipes, shell_status


class StartError(CtxError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status  # what a shell would exit with


class Process:
    def __init__(self, argv: Sequence[str]) -> None:
        """Start `argv`. A lone argument that names no program is a line for the shell."""
        if not argv[0]:
            raise StartError("the command is empty", 127)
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
        return shell_status(self._child.wait())

    def forward_signals(self) -> None:
        """Let the command take the signals that would end us, so that its output so far is not lost."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: self._signal(number))

    def output(self) -> Iterator[bytes]:
        pipes = Pipes(self._child)
        for _, chunk in pipes.read():
            yield chunk
        self.left_child = pipes.left_child

    def _signal(self, number: int) -> None:
        # A terminal has sent Ctrl-C to the command too, and a second one often means "no clean-up".
        if number != signal.SIGINT or not (os.name == "nt" or os.isatty(0) or os.isatty(2)):
            self._child.send_signal(number)
