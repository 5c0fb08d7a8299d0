"""What the sieve is told about a call whose output it may shorten."""

from __future__ import annotations

import os

from ctxsieve.sieve.command_kind import FAILED, CommandKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.conversation.earlier_outputs import EarlierOutputs

MARK = "[ctx] "


class DigestRequest:
    """What is known about the call that gave an output."""

    def __init__(self, label: str, cwd: str, max_bytes: int, *, is_command: bool = False) -> None:
        self.label = label  # the command line, or the tool and its arguments
        self.cwd = cwd
        self.max_bytes = max_bytes  # the most bytes that reach the model uncut
        self.status = ""  # as the digest will state it
        self.failed = False
        self.command_kind = CommandKind(label, is_command)
        self.wants_whole = False  # it repeats a call that was shortened
        files = self.command_kind.files
        self.origin = os.path.join(cwd, os.path.expanduser(files[0])) if len(files) == 1 else None  # the file printed
        self.is_data = False  # it is a file that is not for reading, even if it looks like source code
        self.is_partial = False  # the host has already cut the output, so the store gets only a part of it
        self.backoff_factor = 1  # how much more generous than usual to be
        self.earlier: EarlierOutputs | None = None  # what the model still has, if repeats may be left out

    @classmethod
    def of_command(cls, command: str, cwd: str, max_bytes: int, exit_code: int | None) -> DigestRequest:
        request = cls(command, cwd, max_bytes, is_command=True)
        request.set_exit_code(exit_code)
        return request

    @property
    def prefix(self) -> str:
        """How any text that ctx puts in place of this call's output begins."""
        return f"{MARK}{self.status}. " if self.status else MARK

    def set_exit_code(self, code: int | None) -> None:
        meaning = self.command_kind.meaning_of(code) if code else ""
        self.failed = meaning.startswith(FAILED)
        self.status = "exit status unknown" if code is None else f"exit {code}{f' ({meaning})' if code else ''}"
