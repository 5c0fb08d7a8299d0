"""Searching the logs. They are small and change with every call, so they are scanned and not indexed."""

from __future__ import annotations

import math
import unicodedata

from ctxsieve.core.formatting import shorten
from ctxsieve.core.tokens import is_cjk, tokens
from ctxsieve.memory import log
from ctxsieve.memory.log import LogEntry
from ctxsieve.store.project_store import Store
from ctxsieve.store.search.engine import Hit
from ctxsieve.store.search.query import MAX_TERMS, STOP_WORDS, check

SOURCE = "session-events"
_UNSEARCHED = (log.TASK_LIST, log.SNAPSHOT, log.END)
# Something that was said or went wrong tells more than that a file was opened.
_ROUTINE = (log.READ, log.SEARCH, log.COMMAND)
_ENDINGS = ("ing", "ed", "es", "s", "e")
_WIDTH = 400


def find(store: Store, query: str, limit: int, session: str | None) -> list[Hit]:
    """The best events for `query` in one conversation, or with None in all."""
    check(query)
    asked = [token for token in dict.fromkeys(tokens(query)) if token not in STOP_WORDS] or query.lower().split()
    terms = [_root(token) for token in asked[:MAX_TERMS]]
    notes = log.select(store, f"(?1 IS NULL OR session = ?1) AND kind NOT IN {_UNSEARCHED}", session)
    latest = {(note.session, note.agent, _line(note)): note for note in notes}  # a repeat counts once
    texts = {note: unicodedata.normalize("NFKC", key[2]).casefold().replace("_", "") for key, note in latest.items()}
    holders = {term: [note for note, text in texts.items() if term in text] for term in terms}
    weights = {term: 0.3 + math.log((len(texts) + 1) / max(1, len(found))) for term, found in holders.items()}
    scores: dict[LogEntry, float] = {}
    for term, found in holders.items():
        for note in found:
            scores[note] = scores.get(note, 0) + weights[term] / sum(weights.values())
    for note in scores:
        scores[note] *= (0.85 if note.kind in _ROUTINE else 1) * (1 - 0.1 * len(texts[note]) / log.MAX_TEXT)
    best = sorted(scores, key=lambda note: (-round(scores[note], 2), -note.id))[:limit]
    rarest = sorted(terms, key=lambda term: -weights[term])
    return [_hit(note, rarest, scores[note]) for note in best if scores[note] * 2 > scores[best[0]]]


def whole(store: Store, name: str) -> str:
    """The event that a hit names, uncut."""
    note = log.named(store, name)
    return f"[ctx] {log.PREFIX}{note.id}, {_line(note)}" + f"\n[ctx] Whole in {note.handle}." * bool(note.handle)


def _root(token: str) -> str:
    ending = next((each for each in _ENDINGS if token.endswith(each) and len(token) - len(each) > 3), "")
    return token if is_cjk(token) else token.removesuffix(ending)


def _line(note: LogEntry) -> str:
    subject = "" if note.kind == log.TASK else note.subject
    head = " ".join(filter(None, [note.kind, note.status and f"({note.status})"]))
    return f"{head}: {' → '.join(filter(None, [subject, note.text]))}"


def _hit(note: LogEntry, terms: list[str], score: float) -> Hit:
    line = " ".join(_line(note).split())
    at = next((at for term in terms if (at := line.lower().find(term)) >= 0), 0)
    if at > _WIDTH * 3 // 4:
        line = f"{note.kind}: …{line[at - _WIDTH // 3 :]}"
    who = f"{note.host} {note.session[:8]}" + ", subagent" * bool(note.agent)
    text = shorten(line, _WIDTH) + f" (whole in {note.handle})" * bool(note.handle)
    return Hit(f"{log.PREFIX}{note.id}", f"{SOURCE}, {who}", note.created, [(1, text)], round(score, 3))
