"""What has changed in a project, by git's account, since some moment."""

from __future__ import annotations

import json
import os
import stat
import time
import zlib

from ctxsieve.blueprint.git import Repository
from ctxsieve.blueprint.plan import Plan
from ctxsieve.core import files
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.spelling import caseless

_MOST_HASHED_BYTES = 1_000_000


class Moment:
    """The state of the work at one time. Files and their contents are remembered as hashes only."""

    def __init__(self, seconds: int, head: str, uncommitted: list[int], entry: int) -> None:
        self.seconds, self.head, self.uncommitted = seconds, head, uncommitted
        self.entry = entry  # a hash of the ledger's line, if one was written then

    @classmethod
    def load(cls, path: str) -> Moment | None:
        try:
            with open(path, "rb") as file:
                return cls(**json.load(file))
        except (OSError, ValueError, TypeError):
            return None

    def save(self, path: str) -> None:
        files.replace_file(path, json.dumps(vars(self)).encode())


class Work:
    """The files in `git.scope`, other than the ledger. Raises NoRepositoryError."""

    def __init__(self, plan: Plan) -> None:
        self._seconds = int(time.time())
        self._repository = Repository(plan.root)
        self._scope = os.path.realpath(plan.docs) if plan.settings.git_scope == "docs_dir" else plan.root
        self._ledger = {caseless(path) for path in (plan.ledger, os.path.realpath(plan.ledger))}
        self.uncommitted = self._without_ledger(self._repository.uncommitted(self._scope))

    def committed(self, since: int, after: str) -> set[str]:
        return self._without_ledger(self._repository.committed(self._scope, since, after))

    def new_since(self, moment: Moment) -> set[str]:
        """The files that differ from what they were then. To commit what was already there is nothing new."""
        known = set(moment.uncommitted)
        changed = self.uncommitted | self.committed(moment.seconds - 1, moment.head)  # git's clock may trail by a tick
        return {path for path in changed if _version(path) not in known}

    def moment(self, entry: int = 0) -> Moment:
        return Moment(self._seconds, self._repository.head, [*map(_version, self.uncommitted)], entry)

    def _without_ledger(self, paths: set[str]) -> set[str]:
        return {path for path in paths if caseless(path) not in self._ledger}


def _version(path: str) -> int:
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MOST_HASHED_BYTES:
            return fingerprint(f"{path} {status.st_size} {status.st_mtime_ns}")
        with open(path, "rb") as file:
            return fingerprint(f"{path} {status.st_size} {zlib.crc32(file.read())}")
    except OSError:
        return fingerprint(path)
