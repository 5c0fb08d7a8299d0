"""The ledger's entries, as hits for a search of the history."""

import os
from datetime import datetime

from ctxsieve.blueprint.document import read_lines
from ctxsieve.blueprint.ledger import entries
from ctxsieve.blueprint.ledger.entries import LedgerEntry
from ctxsieve.blueprint.ledger.history import LedgerHistory
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.errors import CtxError
from ctxsieve.memory.search import day_of
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store.project_store import Store
from ctxsieve.store.search.engine import Hit


class LedgerHits:
    """A ledger that the rules deny has no hits. Nor has one that cannot be read, and a notice then says why."""

    def __init__(self, store: Store, root: str, rules: ReadRules) -> None:
        self._entries: dict[str, LedgerEntry] = {}
        try:
            blueprint = BlueprintPaths.around(root)
            path = blueprint.ledger
            if os.path.isfile(path) and not rules.checker()(path):
                name = os.path.relpath(path, blueprint.root).replace(os.sep, "/")
                # Not `entries.read`, which refuses a merge conflict: the entries of both sides are worth finding.
                found = entries.parse(read_lines(path), LedgerHistory(path))
                self._entries = {f"{name}:{entry.line}": entry for entry in found}
        except (CtxError, OSError) as error:
            store.notices.append(f"The ledger was not searched: {error}")
        self.hits = [_hit(place, entry) for place, entry in self._entries.items()]

    def add_authors(self, hits: list[Hit]) -> None:
        """A step of its own, so that git runs only if an entry has been found."""
        for hit in hits:
            if (entry := self._entries.get(hit.handle)) and entry.author:
                hit.label += f", by {entry.author}"


def _hit(place: str, entry: LedgerEntry) -> Hit:
    created = _time_of(entry)
    label = f"{day_of(created)}, ledger" if created else "ledger"
    return Hit(place, label, created, [(entry.line, f"{entry.category}: {entry.summary}")], 0.0)


def _time_of(entry: LedgerEntry) -> float:
    """An entry typed by hand may have only a date, or not even that; then 0."""
    try:
        return max(0.0, datetime.fromisoformat(f"{entry.time}+00:00" if entry.time else entry.date).timestamp())
    except (ValueError, OverflowError, OSError):
        return 0.0
