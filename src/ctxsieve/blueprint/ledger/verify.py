"""Checking against git that every entry that was ever committed is still in the ledger."""

import os

from ctxsieve.blueprint.ledger import entries
from ctxsieve.blueprint.ledger.changes import NoRepositoryError, Repository
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.text import composed, decode_lines, legacy_encoding, wide_encoding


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
    wide = wide_encoding(saved)
    # One guess at the encoding serves both, since two could differ.
    legacy = (not wide and legacy_encoding(saved)) or legacy_encoding(b"\n".join(added))
    committed = {
        composed(entry.text): commit
        for line, commit in added.items()
        for entry in entries.parse(decode_lines(line, legacy).removeprefix("\ufeff").split("\r"))
    }
    kept = {composed(entry.text) for entry in present}
    lost = {text: commit for text, commit in sorted(committed.items()) if text not in kept}
    obstacle = f"git cannot compare lines of {wide}; save it as UTF-8" if wide and not committed else ""
    return len(committed), lost, obstacle
