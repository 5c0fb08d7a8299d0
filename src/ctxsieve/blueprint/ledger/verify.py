"""Checking against git that every entry that was ever committed is still in the ledger."""

from __future__ import annotations

import os

from ctxsieve.blueprint.ledger import entries
from ctxsieve.blueprint.ledger.changes import NoRepositoryError, Repository
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.text import composed, decode_lines, legacy_encoding, wide_encoding


def check(plan: BlueprintPaths, present: list[entries.LedgerEntry]) -> tuple[int, dict[str, str], str]:
    """How many entries git has seen; those that are gone, each with its commit; and why, if none can be checked."""
    saved = b""
    if os.path.isfile(plan.ledger):
        with open(plan.ledger, "rb") as file:
            saved = file.read()
    try:
        added = Repository(plan.root).added_lines(os.path.realpath(plan.ledger))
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
    return len(committed), lost, f"git cannot compare lines of {wide}; save it as UTF-8" * bool(wide and not committed)
