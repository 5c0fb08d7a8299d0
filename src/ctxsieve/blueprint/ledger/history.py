"""Which commit first had each line of the ledger, and so who wrote it.

`git blame` would name whoever last saved the file with other line ends or in another encoding.
"""

import os
from functools import cached_property

from ctxsieve.blueprint.ledger.changes import Commit, Repository
from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import WIDE, composed, encoding_of, is_mostly_utf8


class LedgerHistory:
    """Git is run when an answer is first needed. A partial clone downloads what it lacks only with `may_fetch`."""

    def __init__(self, path: str, may_fetch: bool = False) -> None:
        self._path = os.path.realpath(path)
        self._may_fetch = may_fetch

    @cached_property
    def commits(self) -> dict[str, Commit]:
        """Each line that was ever committed, in NFC, and the first commit that had it. Raises NoRepositoryError."""
        added = self._repository.added_text(self._path, self._may_fetch)
        blocks = [block for _, block in added]
        wide = encoding_of(next((block for block in blocks if b"\0" in block), b""))
        legacy = self._legacy_encoding(blocks)
        commits: dict[str, Commit] = {}
        for commit, block in added:
            for line in _decoded(block, wide, legacy).replace("\r", "\n").split("\n"):
                commits.setdefault(composed(line.removeprefix("\ufeff").rstrip()), commit)
        return commits

    def author_of(self, line: str) -> str:
        """The author of the line's first commit, or git's user if it has none yet; '' if git cannot tell."""
        committed, user = self._authors
        return committed.get(composed(line), user)

    @cached_property
    def _authors(self) -> tuple[dict[str, str], str]:
        try:
            return {line: commit.author for line, commit in self.commits.items()}, self._repository.user_name()
        except CtxError:
            return {}, ""

    @cached_property
    def _repository(self) -> Repository:
        folder = os.path.dirname(self._path)
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):  # it may be gone with the ledger
            folder = os.path.dirname(folder)
        return Repository(folder)

    def _legacy_encoding(self, blocks: list[bytes]) -> str:
        """The encoding of the committed lines that are not Unicode. The ledger may be in another one by now."""
        if os.path.isfile(self._path):
            with open(self._path, "rb") as file:
                present = encoding_of(file.read())
            if not present.startswith("utf-"):
                return present  # two guesses could differ
        lines = (line for block in blocks if b"\0" not in block for line in block.split(b"\n"))
        return encoding_of(b"\n".join(line for line in lines if not is_mostly_utf8(line)))


def _decoded(block: bytes, wide: str, legacy: str) -> str:
    if wide in WIDE and b"\0" in block:
        # Git ends a line at the byte 0A, so the rest of a wide line feed starts the next line.
        return block.removeprefix("\n".encode(wide)[1:]).decode(wide, "ignore")
    return "\n".join(line.decode("utf-8" if is_mostly_utf8(line) else legacy, "replace") for line in block.split(b"\n"))
