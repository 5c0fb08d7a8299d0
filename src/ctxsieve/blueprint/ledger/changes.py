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
from ctxsieve.core.text import caseless, composed

_MAX_HASHED_BYTES = 1_000_000


class NoRepositoryError(CtxError):
    """Git is missing, or it sees no repository that it will open."""


class Commit:
    def __init__(self, short_id: str, author: str) -> None:
        self.id = short_id
        self.author = author  # '' for the oldest commit of a shallow clone, which stands for all before it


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

    def added_text(self, path: str, may_fetch: bool) -> list[tuple[Commit, bytes]]:
        """Each run of lines that a commit added to the file, oldest first. A branch that is being merged counts."""
        if not self.head:
            return []
        is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
        header = ("--format=commit %h%x09%p%x09%aN", "--encoding=UTF-8")
        plain = ("--text", "--no-textconv", "--no-ext-diff", "--no-color", "--no-indent-heuristic", "--unified=0")
        revisions = ("--date-order", "--follow", "--diff-merges=separate", "--ignore-missing", "HEAD", "MERGE_HEAD")
        log = self._git("log", "-p", *header, *plain, *revisions, "--", path, may_fetch=may_fetch)
        added = []
        for record in (b"\n" + log).split(b"\ncommit ")[1:]:
            head, *hunks = record.split(b"\n@@ ")
            short_id, parents, author = head.partition(b"\n")[0].decode(errors="replace").split("\t", 2)
            commit = Commit(short_id, "" if is_shallow and not parents else composed(author))
            for hunk in reversed(hunks):
                added.append((commit, b"".join(row[1:] + b"\n" for row in hunk.split(b"\n") if row.startswith(b"+"))))
        return added[::-1]

    def user_name(self) -> str:
        """The name that git is set up with, or ''."""
        name, _ = git.run(self.top, "config", "user.name")
        return composed(name.decode(errors="replace").strip())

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
