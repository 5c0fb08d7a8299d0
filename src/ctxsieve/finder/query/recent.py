"""Pointers to recent work: this conversation's files, what git says has changed, and the ledger."""

from __future__ import annotations

import os

from ctxsieve.core.text import caseless, decode, with_line_feeds
from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.query.ranking import Ranker
from ctxsieve.finder.query.results import Pointer

_LOOKED_AT = 60
_LEDGER_BYTES = 2_000_000
_RECENT = "SELECT path, commits_ago, terms FROM recent ORDER BY rank"


def worked_on(index: CodeIndex, ranker: Ranker, own_files: list[str]) -> list[Pointer]:
    """The latest first, unless the prompt's subject picks out older ones."""
    rows = [(path, -1, "") for path in own_files] + [tuple(row) for row in index.db.execute(_RECENT)]
    topic = {term for idea in ranker.weights if not idea.is_routine for term in idea.terms}
    rows.sort(key=lambda row: topic.isdisjoint(row[2].split()))
    found: dict[str, Pointer] = {}
    fits: dict[str, float] = {}
    for path, ago, subject in rows:
        for file in index.files("path = ?", path) if path not in found and len(found) < _LOOKED_AT else ():
            why = {-1: "changed in this conversation", 0: "uncommitted", 1: "in the last commit"}.get(ago)
            found[path] = Pointer(
                file, 0.85 ** max(0, ago) + 0.1 * (ago < 0) - len(found) / 1000, why or f"{ago} commits ago"
            )
            met = [idea for idea in ranker.match(file).met if idea.is_subject]
            fits[path] = len(met) + 2 * len(topic.intersection(subject.split()))
    if best := max(fits.values(), default=0):
        for path, pointer in found.items():
            pointer.score = 0.3 * pointer.score + 0.7 * fits[path] / best
    return list(found.values())


def in_ledger(index: CodeIndex, ranker: Ranker, root: str, ledger: str) -> list[Pointer]:
    """The entry that has most of the prompt's subject; with no subject, the last few."""
    name = ledger.rpartition("/")[2].lower()
    named = index.files("(stem = ? OR path = ?)", name.rpartition(".")[0], ledger)
    for file in (file for file in named if caseless(file.path) == caseless(ledger)):
        try:
            with open(os.path.join(root, file.path), "rb") as stream:
                lines = with_line_feeds(decode(stream.read(_LEDGER_BYTES))).rstrip().split("\n")
        except OSError:
            break
        topic = {term for idea in ranker.weights if not idea.is_routine for term in idea.terms}
        shared, number = max((len(topic.intersection(terms(line))), number) for number, line in enumerate(lines, 1))
        return [Pointer(file, 1.2, "ledger", number if shared else max(1, number - 4), number)] * any(lines)
    return []
