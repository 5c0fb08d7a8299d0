"""Pointers to recent work: this conversation's files, what git says has changed, and the ledger."""

import os

from ctxsieve.core.text import caseless, decode, with_line_feeds
from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.query.ranking import Ranker
from ctxsieve.finder.query.results import Pointer

_MAX_FILES = 60
_MAX_LEDGER_BYTES = 2_000_000
_THIS_CONVERSATION = -1  # in place of a number of commits
_REASONS = {_THIS_CONVERSATION: "changed in this conversation", 0: "uncommitted", 1: "in the last commit"}


def worked_on(index: CodeIndex, ranker: Ranker, changed_files: list[str]) -> list[Pointer]:
    """The latest files score highest, unless older ones fit the prompt's subject better."""
    changes = [(path, _THIS_CONVERSATION, "") for path in changed_files] + index.recent_changes()
    topic = ranker.topic()
    changes.sort(key=lambda change: topic.isdisjoint(change[2].split()))
    found: dict[str, Pointer] = {}
    relevance: dict[str, float] = {}
    for path, commits_ago, commit_terms in changes:
        if path not in found and len(found) < _MAX_FILES and (file := index.with_path(path)):
            recency = 1.1 if commits_ago == _THIS_CONVERSATION else 0.85**commits_ago
            why = _REASONS.get(commits_ago, f"{commits_ago} commits ago")
            found[path] = Pointer(file, recency - len(found) / 1000, why)
            in_file = sum(term.is_subject for term in ranker.match(file).terms)
            relevance[path] = in_file + 2 * len(topic.intersection(commit_terms.split()))
    if best := max(relevance.values(), default=0):
        for path, pointer in found.items():
            pointer.score = 0.3 * pointer.score + 0.7 * relevance[path] / best
    return list(found.values())


def in_ledger(index: CodeIndex, ranker: Ranker, root: str, ledger: str) -> list[Pointer]:
    """The ledger's line that shares most terms with the prompt. If none shares any, its last few lines."""
    alike = index.with_stem(ledger.rpartition("/")[2].lower().rpartition(".")[0])
    file = next((file for file in alike if caseless(file.path) == caseless(ledger)), None) or index.with_path(ledger)
    if not file:
        return []
    try:
        with open(os.path.join(root, file.path), "rb") as stream:
            lines = with_line_feeds(decode(stream.read(_MAX_LEDGER_BYTES))).rstrip().split("\n")
    except OSError:
        return []
    topic = ranker.topic()
    shared, number = max((len(topic.intersection(terms(line))), number) for number, line in enumerate(lines, 1))
    return [Pointer(file, 1.2, "ledger", number if shared else max(1, number - 4), number)] if any(lines) else []
