"""Asking git about a project. Nothing here changes the repository or takes its locks."""

from __future__ import annotations

import os
import subprocess

from ctxsieve.core.errors import CtxError

_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", "-c", "log.showSignature=false", "-c", "log.showRoot=true")


class NoRepositoryError(CtxError):
    """Git is missing, or it sees no repository that it will open."""


class Repository:
    def __init__(self, folder: str) -> None:
        try:
            done = _run(folder, "rev-parse", "--show-toplevel", "--verify", "--quiet", "HEAD")
        except FileNotFoundError:
            raise NoRepositoryError("git is not installed") from None
        top, _, head = os.fsdecode(done.stdout).partition("\n")
        if not top:
            raise NoRepositoryError(_complaint(done))
        self.top, self.head = os.path.realpath(top), head.strip()  # the head is empty before the first commit

    def uncommitted(self, folder: str) -> set[str]:
        rows = self._ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", folder)
        return {self._absolute(row[3:]) for row in rows.split(b"\0") if row}

    def committed(self, folder: str, since: int, after: str) -> set[str]:
        """The files of commits made from the time `since` on, leaving out `after` and its ancestors."""
        if not self.head or self.head == after:
            return set()
        span = [f"--max-age={since}", "--ignore-missing", self.head, *[f"^{after}"] * bool(after)]
        rows = self._ask("log", "--format=", "--name-only", "-z", "--no-renames", "--no-follow", *span, "--", folder)
        return {self._absolute(row) for row in rows.split(b"\0") if row}

    def added_lines(self, path: str) -> dict[bytes, str]:
        """Each line that the file ever had in a commit, and the first commit that had it."""
        plain = ("--text", "--no-textconv", "--no-ext-diff", "--no-color", "--unified=0", "--format=commit %h")
        log = self._ask("log", "--follow", "--diff-merges=separate", "-p", *plain, "--", path) if self.head else b""
        lines, commit = {}, ""
        for row in log.split(b"\n"):
            if row.startswith(b"commit "):
                commit = row.split()[1].decode()
            elif row.startswith(b"+"):
                lines[row[1:]] = commit
        return lines

    def _absolute(self, name: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(name)))

    def _ask(self, *arguments: str) -> bytes:
        done = _run(self.top, *arguments)
        if done.returncode:
            raise CtxError(f"git {arguments[0]} failed in {self.top}: {_complaint(done)}")
        return done.stdout


def _run(folder: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", folder, *_OPTIONS, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
