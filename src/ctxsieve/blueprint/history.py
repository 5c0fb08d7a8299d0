"""Checking against git that every entry that was ever committed is still in the ledger."""

from __future__ import annotations

import os

from ctxsieve.blueprint import entries
from ctxsieve.blueprint.git import Repository
from ctxsieve.blueprint.plan import Plan
from ctxsieve.core import decoding


def check(plan: Plan, present: list[entries.Entry]) -> tuple[int, dict[str, str]]:
    """How many entries git has seen, and those that are gone, each with its commit. Raises NoRepositoryError."""
    added = Repository(plan.root).added_lines(os.path.realpath(plan.ledger))
    legacy = decoding.legacy_encoding(b"\n".join(added))
    committed = {
        entry.text: commit
        for line, commit in added.items()
        for entry in entries.parse(decoding.decode_lines(line, legacy).removeprefix("\ufeff").split("\r"))
    }
    kept = {entry.text for entry in present}
    return len(committed), {text: commit for text, commit in sorted(committed.items()) if text not in kept}
