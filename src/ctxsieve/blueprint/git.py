"""Asking git about a project. Nothing here changes the repository or takes its locks."""

from __future__ import annotations

import os

from ctxsieve.core import git
from ctxsieve.core.errors import CtxError


class NoRepositoryError(CtxError):
    """Git is missing, or it sees no repository that it will open."""


class Repository:
    def __init__(self, folder: str) -> None:
        output, complaint = git.run(folder, "rev-parse", "--show-toplevel", "--verify", "--quiet", "HEAD")
        top, _, head = os.fsdecode(output).partition("\n")
        if not top:
            raise NoRepositoryError(complaint)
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
        asked = ("log", "--follow", "--diff-merges=separate", "-p", *plain, "--", path)
        log = self._ask(*asked, may_fetch=True) if self.head else b""
        lines, commit = {}, ""
        for row in log.split(b"\n"):
            if row.startswith(b"commit "):
                commit = row.split()[1].decode()
            elif row.startswith(b"+"):
                lines[row[1:]] = commit
        return lines

    def _absolute(self, name: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(name)))

    def _ask(self, *arguments: str, may_fetch: bool = False) -> bytes:
        output, complaint = git.run(self.top, *arguments, may_fetch=may_fetch)
        if complaint:
            raise CtxError(f"git {arguments[0]} failed in {self.top}: {complaint}")
        return output
