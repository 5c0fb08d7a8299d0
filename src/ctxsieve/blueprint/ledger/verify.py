"""Checking against git that every entry that was ever committed is still in the ledger."""

import os

from ctxsieve.blueprint.ledger import entries
from ctxsieve.blueprint.ledger.changes import NoRepositoryError, Repository
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.text import WIDE, composed, encoding_of, is_mostly_utf8


def check(blueprint: BlueprintPaths, present: list[entries.LedgerEntry]) -> tuple[int, dict[str, str], str]:
    """The number of committed entries, the lost ones with their commits, and the reason if none can be checked."""
    saved = b""
    if os.path.isfile(blueprint.ledger):
        with open(blueprint.ledger, "rb") as file:
            saved = file.read()
    try:
        added = Repository(blueprint.root).added_lines(os.path.realpath(blueprint.ledger))
    except NoRepositoryError as error:
        return 0, {}, str(error)
    codec = encoding_of(saved)
    # The ledger may have been saved in another encoding since a line was committed.
    legacy = encoding_of(b"\n".join(line for line in added if not is_mostly_utf8(line)))
    if not codec.startswith("utf-"):
        legacy = codec  # two guesses could differ
    committed = {
        composed(entry.text): commit
        for line, commit in added.items()
        for entry in entries.parse(_decoded(line, legacy).split("\r"))
    }
    kept = {composed(entry.text) for entry in present}
    lost = {text: commit for text, commit in sorted(committed.items()) if text not in kept}
    obstacle = f"git cannot compare lines of {codec}; save it as UTF-8" if codec in WIDE and not committed else ""
    return len(committed), lost, obstacle


def _decoded(line: bytes, legacy: str) -> str:
    return line.decode("utf-8-sig" if is_mostly_utf8(line) else legacy, "replace")
