"""Search: stemmed and substring rankings, fused by reciprocal rank, then reranked by proximity."""

import math
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from ctxsieve.core import database
from ctxsieve.core.errors import CtxError, NewerFormatError
from ctxsieve.core.formatting import age, byte_size, fit, shorten
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store import retention
from ctxsieve.store.entries import HANDLE_PREFIX, StoredText, live
from ctxsieve.store.project_store import Store
from ctxsieve.store.search.chunking import PASSAGE_BYTES
from ctxsieve.store.search.fts import TextIndex
from ctxsieve.store.search.query import MAX_TERMS, Term, check, correct, parse, weigh
from ctxsieve.store.search.snippets import Excerpt, Matcher
from ctxsieve.store.show import readable

DEFAULT_LIMIT = 3
MAX_LIMIT = 100
SNIPPET_BYTES = (800, 550, 450)  # for the first hit, the second, and any later one
REPLY_BYTES = 40_000
_MAX_SCAN_HITS = 60
_CANDIDATES = 16
_FUSION_OFFSET = 20
_T = TypeVar("_T")


@dataclass
class Hit:
    handle: str
    label: str
    created: float
    lines: list[tuple[int, str]]
    score: float


@dataclass
class SearchResult:
    query: str
    hits: list[Hit]
    corrections: dict[str, str]
    note: str = ""


def search(
    store: Store,
    rules: ReadRules,
    queries: Sequence[str],
    source: str = "",
    limit: int = DEFAULT_LIMIT,
    *,
    kind: str | None = None,
    keep: Callable[[StoredText], bool] = bool,
) -> list[SearchResult]:
    """Answer each query from the entries that `source`, a handle or part of a label, selects and `keep` accepts.

    `kind` is "code" or "prose".
    """
    if limit < 1:
        raise CtxError("the limit must be at least 1")
    for query in queries:
        check(query)
    scope = list(filter(keep, _scope(store, rules, source.strip())))
    if not scope:
        recent = "; ".join(shorten(entry.label, 40) for entry in live(store)[:5]) or "none"
        note = f"Nothing readable has {shorten(source, 60)!r} in its label. The latest labels: {recent}"
        return [SearchResult(query, [], {}, note if source else "") for query in queries]

    def search_all(index: TextIndex) -> list[SearchResult]:
        index.refresh()
        return [_search_one(index, query, min(limit, MAX_LIMIT)) for query in queries]

    try:
        return _with_index(store, scope, kind, search_all)
    except FileNotFoundError:  # another process has cleaned up meanwhile
        if all(os.path.exists(entry.file) for entry in scope):
            raise
        return search(store, rules, queries, source, limit, kind=kind, keep=keep)


def prepare(store: Store, scope: list[StoredText], progress: Callable[[int, int], None] | None) -> None:
    """Index entries now, however long it takes, so that no search has to."""
    if scope:
        _with_index(store, scope, None, lambda index: index.refresh(math.inf, progress))


def handles(results: Sequence[SearchResult], source: str) -> list[str]:
    """The outputs that a search was about, the likeliest first."""
    return list(dict.fromkeys([source, *(hit.handle for result in results for hit in result.hits)]))


def render(results: Sequence[SearchResult]) -> str:
    out = []
    for result in results:
        corrections = "".join(f"; read {typo!r} as {word!r}" for typo, word in result.corrections.items())
        out.append(f"[ctx] {'Matches' if result.hits else 'No match'} for {shorten(result.query, 80)!r}{corrections}")
        if result.note:
            out.append(f"[ctx] {result.note}")
        handle = ""
        for hit in result.hits:
            same = hit.handle == handle
            when = f"; {age(hit.created)}" if hit.created else ""
            out.append("--" if same else f"-- {hit.handle} ({shorten(hit.label, 60)}{when})")
            out += [f"{number}: {text}" for number, text in hit.lines]
            handle = hit.handle
    text = "\n".join(out)
    if byte_size(text) > REPLY_BYTES:
        text = fit(text, REPLY_BYTES).rpartition("\n")[0] + "\n[ctx] The reply is full; ask for the rest separately."
    return text


def _scope(store: Store, rules: ReadRules, source: str) -> list[StoredText]:
    if source.lower().startswith(HANDLE_PREFIX):
        return [readable(store, source, rules)]
    matching = [e for e in live(store) if source.lower() in e.label.lower() or e.handle == HANDLE_PREFIX + source]
    is_denied = rules.checker()
    denied = {origin for origin in {entry.origin for entry in matching} if origin and is_denied(origin)}
    return [entry for entry in matching if entry.origin not in denied and entry.is_intact]


def _with_index(store: Store, scope: list[StoredText], kind: str | None, work: Callable[[TextIndex], _T]) -> _T:
    def attempt(path: str) -> _T:
        is_code = None if kind is None else kind == "code"
        with closing(TextIndex(path, scope, retention.index_quota(store.settings), is_code)) as index:
            return work(index)

    try:
        return attempt(scope[0].layout.index)
    except FileNotFoundError:
        raise
    except (sqlite3.DatabaseError, NewerFormatError, OSError) as error:
        # The index is only a cache, so a temporary one will do for this search.
        if database.is_damage(error) or isinstance(error, NewerFormatError):
            retention.drop_index(scope[0].layout)
        else:
            store.log_error("search index", error)
        return attempt(database.IN_MEMORY)


def _search_one(index: TextIndex, query: str, limit: int) -> SearchResult:
    terms = parse(query, index)
    scanned = _scan_ranking(index, terms)
    for term in terms:
        if not term.passages and not term.literal:
            correct(term, index, is_short_query=len(terms) <= 2)
    weigh(terms, index.passage_count())
    fused = _fuse([*_index_rankings(index, terms, _CANDIDATES + limit), scanned])
    matcher = Matcher(terms, query)
    latest = {entry.label: entry.id for entry in sorted(index.scope.values(), key=lambda entry: entry.id)}
    top = max(fused.values(), default=1.0)
    scored = []
    for rowid in sorted(fused, key=lambda rowid: -fused[rowid])[: _CANDIDATES + limit]:
        if not (passage := index.passage(rowid)):
            continue
        excerpt = Excerpt(*passage, matcher)
        if excerpt.proximity and index.is_code in (None, excerpt.passage.is_code):
            outdated = excerpt.entry.id != latest[excerpt.entry.label]  # the same call has been made since
            scored.append(((excerpt.proximity + 0.2 * fused[rowid] / top) * (0.85 if outdated else 1), excerpt))
    hits = []
    for rank, excerpt in enumerate(_diversified(scored, limit)):
        entry = excerpt.entry
        lines = excerpt.quote(SNIPPET_BYTES[min(rank, 2)])
        hits.append(Hit(entry.handle, entry.label, entry.created, lines, round(excerpt.proximity, 3)))
    is_cut = sum(not term.literal for term in terms) == MAX_TERMS
    note = f"Only the query's first {MAX_TERMS} different words were sought." if is_cut else ""
    return SearchResult(query, hits, {term.text: term.correction for term in terms if term.correction}, note)


def _index_rankings(index: TextIndex, terms: list[Term], count: int) -> list[list[int]]:
    words = [term for term in terms if not term.literal and term.passages]
    if not words:
        return []
    stemmed = [term.correction or term.text for term in words]
    rankings = [index.best(stemmed, count)]
    if longer := [word for term in words for word in term.containing]:
        rankings.append(index.best(stemmed + longer, count))
    # BM25 can bury the one passage that holds the rarest word, or the first occurrence of a common one.
    rarest = min(words, key=lambda term: term.passages)
    return [*rankings, index.earliest(rarest.correction or rarest.text, 5)]


def _scan_ranking(index: TextIndex, terms: list[Term]) -> list[int]:
    """Rank by scanning: everywhere for symbols and words that the index lacks, else in unindexed text."""
    missing = [term.text for term in terms if not term.passages]
    hits = _scan(missing, [(entry, 0) for entry in index.scope.values()])
    hits |= _scan([term.text for term in terms if term.passages], index.unindexed())
    votes: Counter[int] = Counter()
    for term in terms:
        found = dict.fromkeys(index.passage_at(*hit) for hit in hits[term.text])
        term.passages += len(found)
        for rowid in found:
            votes[rowid] += 1 + 1000 // term.passages
    return [rowid for rowid, _ in votes.most_common()]


def _scan(needles: Sequence[str], starts: Iterable[tuple[StoredText, int]]) -> dict[str, list[tuple[StoredText, int]]]:
    """The first (entry, offset) pairs at which each lower-case needle occurs, reading each entry from its start."""
    hits: dict[str, list[tuple[StoredText, int]]] = {needle: [] for needle in needles}
    if not needles:
        return hits
    for entry, start in starts:
        offset = start
        spellings = {(needle, spelling) for needle in needles for spelling in _spellings(needle, entry)}
        for block in entry.blocks(start):
            lower = block.lower()
            for needle, spelling in spellings:
                position = 0
                while len(hits[needle]) < _MAX_SCAN_HITS and (position := lower.find(spelling, position)) >= 0:
                    hits[needle].append((entry, offset + position))
                    position += PASSAGE_BYTES // 4
            if all(len(found) >= _MAX_SCAN_HITS for found in hits.values()):
                return hits
            offset += len(block)
    return hits


def _spellings(needle: str, entry: StoredText) -> set[bytes]:
    """`needle` in each of the entry's encodings that can express it."""
    encoded = {codec: needle.encode(codec, "replace") for codec in ("utf-8", entry.encoding or "utf-8")}
    return {data.lower() for codec, data in encoded.items() if data.decode(codec, "replace") == needle}


def _fuse(rankings: list[list[int]]) -> dict[int, float]:
    fused: dict[int, float] = {}
    for ranking in rankings:
        for rank, rowid in enumerate(ranking):
            fused[rowid] = fused.get(rowid, 0.0) + 1 / (_FUSION_OFFSET + rank)
    return fused


def _diversified(scored: list[tuple[float, Excerpt]], limit: int) -> list[Excerpt]:
    """The best excerpts, with those that only repeat an earlier one's line moved down."""
    seen: Counter[str] = Counter()
    ranked = []
    for score, excerpt in sorted(scored, key=lambda pair: (-pair[0], -pair[1].entry.id)):
        pattern = "".join(filter(str.isalpha, excerpt.pieces[excerpt.best].text))
        ranked.append((score * 0.8 ** seen[pattern], excerpt))
        seen[pattern] += 1
    return [excerpt for _, excerpt in sorted(ranked, key=lambda pair: -pair[0])[:limit]]
