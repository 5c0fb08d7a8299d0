"""Running a command with its two output streams merged, and reading them as they come."""

import os
import shutil
import signal
from collections.abc import Iterator, Sequence
from subprocess import PIPE, STDOUT, Popen

from ctxsieve.core.errors import CtxError
from ctxsieve.execute.pipes import Pipes, shell_status
from ctxsieve.execute.programs import environment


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
        command = argv[0] if shell else argv
        if program and os.name == "nt":  # by itself, Windows would not find npm.cmd as npm
            command = [program, *argv[1:]]
        try:
            self._child = Popen(command, shell=shell, stdout=PIPE, stderr=STDOUT, bufsize=0, env=environment())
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
        """Pass on the signals that would end this process, so that the command's output so far is not lost."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._forward)

    def output(self) -> Iterator[bytes]:
        pipes = Pipes(self._child)
        for _, chunk in pipes.read():
            yield chunk
        self.left_child = pipes.left_child

    def _forward(self, number: int, frame: object) -> None:
        # A terminal has sent Ctrl-C to the command too, and a second one often means "no clean-up".
        if number != signal.SIGINT or not (os.name == "nt" or os.isatty(0) or os.isatty(2)):
            self._child.send_signal(number)
