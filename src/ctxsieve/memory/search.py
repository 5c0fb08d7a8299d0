"""Searching the logs. They are small and change with every call, so they are scanned and not indexed."""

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
    terms = [_stem(token) for token in asked[:MAX_TERMS]]
    entries = log.select(store, f"(?1 IS NULL OR session = ?1) AND kind NOT IN {_UNSEARCHED}", session)
    latest = {(entry.session, entry.agent, _line(entry)): entry for entry in entries}  # a repeat counts once
    texts = {entry: unicodedata.normalize("NFKC", key[2]).casefold().replace("_", "") for key, entry in latest.items()}
    matches = {term: [entry for entry, text in texts.items() if term in text] for term in terms}
    weights = {term: 0.3 + math.log((len(texts) + 1) / max(1, len(found))) for term, found in matches.items()}
    scores: dict[LogEntry, float] = {}
    for term, found in matches.items():
        for entry in found:
            scores[entry] = scores.get(entry, 0) + weights[term] / sum(weights.values())
    for entry in scores:
        scores[entry] *= (0.85 if entry.kind in _ROUTINE else 1) * (1 - 0.1 * len(texts[entry]) / log.MAX_TEXT)
    best = sorted(scores, key=lambda entry: (-round(scores[entry], 2), -entry.id))[:limit]
    rarest = sorted(terms, key=lambda term: -weights[term])
    return [_hit(entry, rarest, scores[entry]) for entry in best if scores[entry] * 2 > scores[best[0]]]


def whole(store: Store, name: str) -> str:
    """The event that a hit names, uncut."""
    entry = log.named(store, name)
    text = f"[ctx] {log.PREFIX}{entry.id}, {_line(entry)}"
    return f"{text}\n[ctx] Whole in {entry.handle}." if entry.handle else text


def _stem(token: str) -> str:
    ending = next((suffix for suffix in _ENDINGS if token.endswith(suffix) and len(token) - len(suffix) > 3), "")
    return token if is_cjk(token) else token.removesuffix(ending)


def _line(entry: LogEntry) -> str:
    subject = "" if entry.kind == log.TASK else entry.subject
    head = " ".join(filter(None, [entry.kind, entry.status and f"({entry.status})"]))
    return f"{head}: {' → '.join(filter(None, [subject, entry.text]))}"


def _hit(entry: LogEntry, terms: list[str], score: float) -> Hit:
    line = " ".join(_line(entry).split())
    position = next((position for term in terms if (position := line.lower().find(term)) >= 0), 0)
    if position > _WIDTH * 3 // 4:
        line = f"{entry.kind}: …{line[position - _WIDTH // 3 :]}"
    who = f"{entry.host} {entry.session[:8]}" + (", subagent" if entry.agent else "")
    text = shorten(line, _WIDTH) + (f" (whole in {entry.handle})" if entry.handle else "")
    return Hit(f"{log.PREFIX}{entry.id}", f"{SOURCE}, {who}", entry.created, [(1, text)], round(score, 3))
