"""Search: stemmed and substring rankings, fused by reciprocal rank, then reranked by proximity."""

from __future__ import annotations

import math
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from ctxsieve.core import database, files
from ctxsieve.core.errors import CtxError, NewerFormatError
from ctxsieve.core.formatting import age, byte_size, fit, shorten
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store import retention
from ctxsieve.store.entries import HANDLE_PREFIX, StoredText, live
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import query as queries
from ctxsieve.store.search.chunking import PASSAGE_BYTES
from ctxsieve.store.search.fts import TextIndex
from ctxsieve.store.search.query import Term
from ctxsieve.store.search.snippets import Excerpt, Matcher
from ctxsieve.store.show import readable

MAX_HITS = 60


def scan(needles: Sequence[str], places: Iterable[tuple[StoredText, int]]) -> dict[str, list[tuple[StoredText, int]]]:
    """Up to MAX_HITS (entry, offset) pairs for each lower-case needle, in each entry from the given offset."""
    hits: dict[str, list[tuple[StoredText, int]]] = {needle: [] for needle in needles}
    for entry, start in places if needles else ():
        offset = start
        spellings = {(needle, spelling) for needle in needles for spelling in _spellings(needle, entry)}
        for block in entry.blocks(start):
            lower = block.lower()
            for needle, spelling in spellings:
                at = 0
                while len(hits[needle]) < MAX_HITS and (at := lower.find(spelling, at)) >= 0:
                    hits[needle].append((entry, offset + at))
                    at += PASSAGE_BYTES // 4
            if all(len(found) >= MAX_HITS for found in hits.values()):
                return hits
            offset += len(block)
    return hits


def _spellings(needle: str, entry: StoredText) -> set[bytes]:
    codecs = {"utf-8", entry.encoding or "utf-8"}
    return {needle.encode(codec, "replace").lower() for codec in codecs if _encodes(needle, codec)}


def _encodes(text: str, codec: str) -> bool:
    return text.encode(codec, "replace").decode(codec, "replace") == text


DEFAULT_LIMIT = 3
MAX_LIMIT = 100
SNIPPET_BYTES = (800, 550, 450)  # for the first hit, the second, and any later one
REPLY_BYTES = 40_000
_T = TypeVar("_T")
_CANDIDATES = 16
_FUSION_OFFSET = 20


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
    asked: Sequence[str],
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
    for query in asked:
        queries.check(query)
    scope = list(filter(keep, _scope(store, rules, source.strip())))
    if not scope:
        recent = "; ".join(shorten(entry.label, 40) for entry in live(store)[:5]) or "none"
        note = f"Nothing readable has {shorten(source, 60)!r} in its label. The latest labels: {recent}" * bool(source)
        return [SearchResult(query, [], {}, note) for query in asked]

    def answer(index: TextIndex) -> list[SearchResult]:
        index.refresh()
        return [_answer(index, query, min(limit, MAX_LIMIT)) for query in asked]

    try:
        return _with_index(store, scope, kind, answer)
    except FileNotFoundError:  # another process has cleaned up meanwhile
        if all(os.path.exists(entry.file) for entry in scope):
            raise
        return search(store, rules, asked, source, limit, kind=kind, keep=keep)


def prepare(store: Store, scope: list[StoredText], progress: Callable[[int, int], None] | None) -> None:
    """Index entries now, however long it takes, so that no search has to."""
    if scope:
        _with_index(store, scope, None, lambda index: index.refresh(math.inf, progress))


def handles(answers: Sequence[SearchResult], source: str) -> list[str]:
    """The outputs that a search was about, the likeliest first."""
    return list(dict.fromkeys([source, *(hit.handle for answer in answers for hit in answer.hits)]))


def render(answers: Sequence[SearchResult]) -> str:
    out = []
    for answer in answers:
        fixed = "".join(f"; read {typo!r} as {word!r}" for typo, word in answer.corrections.items())
        out.append(f"[ctx] {'Matches' if answer.hits else 'No match'} for {shorten(answer.query, 80)!r}{fixed}")
        out += [f"[ctx] {answer.note}"] * bool(answer.note)
        handle = ""
        for hit in answer.hits:
            same = hit.handle == handle
            out.append("--" if same else f"-- {hit.handle} ({shorten(hit.label, 60)}; {age(hit.created)})")
            out += [f"{number}: {text}" for number, text in hit.lines]
            handle = hit.handle
    text = "\n".join(out)
    if byte_size(text) > REPLY_BYTES:
        text = fit(text, REPLY_BYTES).rpartition("\n")[0] + "\n[ctx] The reply is full; ask for the rest separately."
    return text


def _scope(store: Store, rules: ReadRules, source: str) -> list[StoredText]:
    if source.lower().startswith(HANDLE_PREFIX):
        return [readable(store, source, rules)]
    entries = live(store)
    chosen = [e for e in entries if source.lower() in e.label.lower() or e.handle == HANDLE_PREFIX + source]
    barred = rules.checker()
    denied = {origin for origin in {entry.origin for entry in chosen} if origin and barred(origin)}
    return [entry for entry in chosen if entry.origin not in denied and files.size_of(entry.file) == entry.size]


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
        # The index is only a cache, and one for this search alone will do.
        if database.is_damage(error) or isinstance(error, NewerFormatError):
            retention.drop_index(scope[0].layout)
        else:
            store.log_error("search index", error)
        return attempt(database.IN_MEMORY)


def _answer(index: TextIndex, query: str, limit: int) -> SearchResult:
    terms = queries.parse(query, index)
    scanned = _scanned(index, terms)
    for term in terms:
        if not term.passages and not term.literal:
            queries.correct(term, index, alone=len(terms) <= 2)
    queries.weigh(terms, index.passage_count())
    fused = _fuse([*_indexed(index, terms, _CANDIDATES + limit), scanned])
    matcher = Matcher(terms, query)
    latest = {entry.label: entry.id for entry in sorted(index.scope.values(), key=lambda entry: entry.id)}
    top = max(fused.values(), default=1.0)
    scored = []
    for rowid in sorted(fused, key=lambda rowid: -fused[rowid])[: _CANDIDATES + limit]:
        if not (place := index.passage(rowid)):
            continue
        excerpt = Excerpt(*place, matcher)
        if excerpt.proximity and index.is_code in (None, excerpt.passage.is_code):
            outdated = excerpt.entry.id != latest[excerpt.entry.label]  # the same call has been made since
            scored.append(((excerpt.proximity + 0.2 * fused[rowid] / top) * (0.85 if outdated else 1), excerpt))
    hits = [
        Hit(
            found.entry.handle,
            found.entry.label,
            found.entry.created,
            found.quote(SNIPPET_BYTES[min(place, 2)]),
            round(found.proximity, 3),
        )
        for place, found in enumerate(_varied(scored, limit))
    ]
    is_cut = sum(not term.literal for term in terms) == queries.MAX_TERMS
    note = f"Only the query's first {queries.MAX_TERMS} different words were sought." * is_cut
    return SearchResult(query, hits, {term.text: term.correction for term in terms if term.correction}, note)


def _indexed(index: TextIndex, terms: list[Term], count: int) -> list[list[int]]:
    words = [term for term in terms if not term.literal and term.passages]
    if not words:
        return []
    stemmed = [term.correction or term.text for term in words]
    rankings = [index.best(stemmed, count)]
    if longer := [word for term in words for word in term.containing]:
        rankings.append(index.best(stemmed + longer, count))
    # BM25 can bury the one passage that holds the rarest word, or the place where a common thing began.
    rarest = min(words, key=lambda term: term.passages)
    return [*rankings, index.earliest(rarest.correction or rarest.text, 5)]


def _scanned(index: TextIndex, terms: list[Term]) -> list[int]:
    """Rank by scanning: everywhere for symbols and words that the index lacks, else where it does not reach."""
    missing = [term.text for term in terms if not term.passages]
    hits = scan(missing, [(entry, 0) for entry in index.scope.values()])
    hits |= scan([term.text for term in terms if term.passages], index.unindexed())
    votes: Counter[int] = Counter()
    for term in terms:
        found = dict.fromkeys(index.passage_at(*hit) for hit in hits[term.text])
        term.passages += len(found)
        for rowid in found:
            votes[rowid] += 1 + 1000 // term.passages
    return [rowid for rowid, _ in votes.most_common()]


def _fuse(rankings: list[list[int]]) -> dict[int, float]:
    fused: dict[int, float] = {}
    for ranking in rankings:
        for rank, rowid in enumerate(ranking):
            fused[rowid] = fused.get(rowid, 0.0) + 1 / (_FUSION_OFFSET + rank)
    return fused


def _varied(scored: list[tuple[float, Excerpt]], limit: int) -> list[Excerpt]:
    """The best excerpts, with those that only repeat an earlier one's line moved down."""
    seen: Counter[str] = Counter()
    ranked = []
    for score, excerpt in sorted(scored, key=lambda pair: (-pair[0], -pair[1].entry.id)):
        pattern = "".join(filter(str.isalpha, excerpt.pieces[excerpt.best].text))
        ranked.append((score * 0.8 ** seen[pattern], excerpt))
        seen[pattern] += 1
    return [excerpt for _, excerpt in sorted(ranked, key=lambda pair: -pair[0])[:limit]]
