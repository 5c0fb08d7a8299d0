"""Asking git which of a project's files have changed, and comparing them with an earlier snapshot."""

from __future__ import annotations

import json
import os
import stat
import time
import zlib

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import files, git
from ctxsieve.core.errors import CtxError
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.text import caseless

_MAX_HASHED_BYTES = 1_000_000


class NoRepositoryError(CtxError):
    """Git is missing, or it sees no repository that it will open."""


class Repository:
    def __init__(self, folder: str) -> None:
        output, error = git.run(folder, "rev-parse", "--show-toplevel", "--verify", "--quiet", "HEAD")
        top, _, head = os.fsdecode(output).partition("\n")
        if not top:
            raise NoRepositoryError(error)
        self.top = os.path.realpath(top)
        self.head = head.strip()  # empty before the first commit

    def uncommitted(self, folder: str) -> set[str]:
        rows = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", folder)
        return {self._absolute(row[3:]) for row in rows.split(b"\0") if row}

    def committed(self, folder: str, since: int, after: str) -> set[str]:
        """The files of commits made from the time `since` on, leaving out `after` and its ancestors."""
        if not self.head or self.head == after:
            return set()
        revisions = [f"--max-age={since}", "--ignore-missing", self.head]
        if after:
            revisions.append(f"^{after}")
        rows = self._git(
            "log", "--format=", "--name-only", "-z", "--no-renames", "--no-follow", *revisions, "--", folder
        )
        return {self._absolute(row) for row in rows.split(b"\0") if row}

    def added_lines(self, path: str) -> dict[bytes, str]:
        """Each line that the file ever had in a commit, and the first commit that had it."""
        if not self.head:
            return {}
        plain = ("--text", "--no-textconv", "--no-ext-diff", "--no-color", "--unified=0", "--format=commit %h")
        log = self._git("log", "--follow", "--diff-merges=separate", "-p", *plain, "--", path, may_fetch=True)
        lines = {}
        commit = ""
        for row in log.split(b"\n"):
            if row.startswith(b"commit "):
                commit = row.split()[1].decode()
            elif row.startswith(b"+"):
                lines[row[1:]] = commit
        return lines

    def _absolute(self, name: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(name)))

    def _git(self, *arguments: str, may_fetch: bool = False) -> bytes:
        output, error = git.run(self.top, *arguments, may_fetch=may_fetch)
        if error:
            raise CtxError(f"git {arguments[0]} failed in {self.top}: {error}")
        return output


class TreeSnapshot:
    """The working tree at one time, with files as hashes only. The attribute names are the saved JSON's keys."""

    def __init__(self, seconds: int, head: str, uncommitted: list[int], entry: int) -> None:
        self.seconds = seconds
        self.head = head
        self.uncommitted = uncommitted
        self.entry = entry  # a hash of the ledger's line, if one was written then

    @classmethod
    def load(cls, path: str) -> TreeSnapshot | None:
        try:
            with open(path, "rb") as file:
                return cls(**json.load(file))
        except (OSError, ValueError, TypeError):
            return None

    def save(self, path: str) -> None:
        files.replace_file(path, json.dumps(vars(self)).encode())


class WorkingTree:
    """The files in `git.scope`, other than the ledger. Raises NoRepositoryError."""

    def __init__(self, blueprint: BlueprintPaths) -> None:
        self._seconds = int(time.time())
        self._repository = Repository(blueprint.root)
        self._scope = os.path.realpath(blueprint.docs) if blueprint.settings.git_scope == "docs_dir" else blueprint.root
        self._ledger = {caseless(path) for path in (blueprint.ledger, os.path.realpath(blueprint.ledger))}
        self.uncommitted = self._without_ledger(self._repository.uncommitted(self._scope))

    def committed(self, since: int, after: str) -> set[str]:
        return self._without_ledger(self._repository.committed(self._scope, since, after))

    def new_since(self, snapshot: TreeSnapshot) -> set[str]:
        """The files that differ from the snapshot. Committing a change that it already had does not count."""
        known = set(snapshot.uncommitted)
        changed = self.uncommitted | self.committed(snapshot.seconds - 1, snapshot.head)  # git's clock may lag a little
        return {path for path in changed if _file_hash(path) not in known}

    def snapshot(self, entry: int = 0) -> TreeSnapshot:
        return TreeSnapshot(self._seconds, self._repository.head, [*map(_file_hash, self.uncommitted)], entry)

    def _without_ledger(self, paths: set[str]) -> set[str]:
        return {path for path in paths if caseless(path) not in self._ledger}


def _file_hash(path: str) -> int:
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_HASHED_BYTES:
            return fingerprint(f"{path} {status.st_size} {status.st_mtime_ns}")
        with open(path, "rb") as file:
            return fingerprint(f"{path} {status.st_size} {zlib.crc32(file.read())}")
    except OSError:
        return fingerprint(path)
