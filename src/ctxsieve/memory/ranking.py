"""Ranking texts for a question, by BM25.

No index is kept, so there is nothing to update, rebuild or purge. A scan counts each term and picks the likeliest
texts, and FTS5 ranks those in memory.
"""

import heapq
import math
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ctxsieve.core import database
from ctxsieve.core.tokens import tokens
from ctxsieve.memory.question import Question, Term

# The weights of texts. What was said tells more than what was done, and an answer more than its question.
ANSWER, STATEMENT, QUESTION, DEED = 1.0, 0.8, 0.7, 0.55

_CANDIDATES = 150
_PASSAGE_CHARACTERS = 400
_CONTEXT_CHARACTERS = 1000
_LONG_TEXT = 4000  # characters at which a text's terms count half in the scan
_PASSAGE_SHARE = 0.35  # of a text's score
_PRESENCE_SHARE = 0.5  # of a term's weight, earned however long the text is, as in BM25+
_PAIR_WEIGHT = 0.3  # for two of the question's terms that stand close together
_PERIOD_BOOST = 1.1  # small, since people misremember when something was said


class Text(NamedTuple):
    body: str
    created: float
    weight: float
    replies_to: int | None = None  # the index of the text that is its context


class Passage(NamedTuple):
    line: int
    text: str
    is_first: bool
    is_last: bool


@dataclass
class Match:
    index: int
    score: float
    passage: Passage
    is_by_context: bool  # does only its context match?


def rank(question: Question, texts: Sequence[Text], limit: int, min_coverage: float) -> tuple[list[Match], list[str]]:
    """The best matches, and the words of the question that no text holds.

    Coverage is the share of the question that a text and its context hold, with rare words counting for more.
    """
    holders = _scan(question.terms, texts)
    weights = {term: term.share * math.log(1 + (len(texts) + 1) / (len(holders[term]) + 0.5)) for term in holders}
    total = sum(weights.values())
    weights = {term: weight / total for term, weight in weights.items()}
    candidates = _candidates(question, texts, holders, weights, _CANDIDATES + limit)
    matches = _matches(question, texts, candidates, weights, min_coverage)
    matches.sort(key=lambda match: (-round(match.score, 3), -texts[match.index].created, -match.index))
    found = {term.word for term in holders if holders[term]}
    return matches[:limit], list(dict.fromkeys(term.word for term in holders if term.word not in found))


def _scan(terms: list[Term], texts: Sequence[Text]) -> dict[Term, list[int]]:
    """The indexes of the texts that seem to hold each term."""
    if all(term.needle.isascii() for term in terms):
        bodies = [text.body.lower() for text in texts]
    else:
        bodies = [unicodedata.normalize("NFKC", text.body).casefold() for text in texts]
    holders = {}
    for term in terms:
        needle = term.needle
        holders[term] = [index for index, body in enumerate(bodies) if needle in body]
        if term.pattern:
            search = re.compile(term.pattern).search
            holders[term] = [index for index in holders[term] if search(bodies[index])]
    return holders


def _candidates(
    question: Question, texts: Sequence[Text], holders: dict[Term, list[int]], weights: dict[Term, float], count: int
) -> list[int]:
    held: dict[int | None, float] = defaultdict(float)
    for term, indexes in holders.items():
        for index in indexes:
            held[index] += weights[term]
    promising = []
    for index, text in enumerate(texts):
        if index not in held and text.replies_to not in held:
            continue
        score = held.get(index, 0.0)
        if question.has_topic:
            score += held.get(text.replies_to, 0.0)
            score /= 1 + len(text.body) / _LONG_TEXT
        if score := score * _weight(question, text):
            promising.append((score, text.created, index))
    best: dict[tuple[str, str], int] = {}
    for _, _, index in heapq.nlargest(count, promising):
        best.setdefault((texts[index].body, _context(texts, index)), index)  # of repeats, the latest
    return list(best.values())


def _weight(question: Question, text: Text) -> float:
    weight = text.weight
    if not question.has_topic:  # any decision will do, so the latest come first
        weight = 1.0 if text.weight >= STATEMENT else 0.0
    start, end = question.period
    return weight * _PERIOD_BOOST if start <= text.created < end else weight


def _context(texts: Sequence[Text], index: int) -> str:
    prompt = texts[index].replies_to
    return "" if prompt is None else texts[prompt].body[:_CONTEXT_CHARACTERS]


def _matches(
    question: Question, texts: Sequence[Text], candidates: list[int], weights: dict[Term, float], min_coverage: float
) -> list[Match]:
    """A text's score is a mix of that of the whole, with its context, and that of its best passage."""
    passages = [_passages(texts[index].body) for index in candidates]
    wholes = [(texts[index].body, _context(texts, index)) for index in candidates]
    whole_scores, coverages = _bm25(wholes, weights)
    passage_scores, _ = _bm25([(passage.text, "") for group in passages for passage in group], weights)
    matches = []
    start = 0
    for index, group, whole_score, coverage in zip(candidates, passages, whole_scores, coverages, strict=True):
        scores = passage_scores[start : start + len(group)]
        start += len(group)
        if coverage and coverage >= min_coverage:
            best = max(scores)
            score = (1 - _PASSAGE_SHARE) * whole_score + _PASSAGE_SHARE * best if question.has_topic else 1.0
            matches.append(Match(index, score * _weight(question, texts[index]), group[scores.index(best)], not best))
    return matches


def _bm25(documents: Sequence[tuple[str, str]], weights: dict[Term, float]) -> tuple[list[float], list[float]]:
    """The score and the coverage of each (body, context)."""
    scores = [0.0] * len(documents)
    coverages = [0.0] * len(documents)
    with closing(sqlite3.connect(database.IN_MEMORY)) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5 (body, context, content='', tokenize='porter ascii')")
        db.executemany(
            "INSERT INTO texts (rowid, body, context) VALUES (?, ?, ?)",
            ((row, " ".join(tokens(body)), " ".join(tokens(context))) for row, (body, context) in enumerate(documents)),
        )
        for term, weight in weights.items():
            for row, score in _relative_scores(db, " OR ".join(term.phrases)):
                scores[row] += weight * (_PRESENCE_SHARE + (1 - _PRESENCE_SHARE) * score)
                coverages[row] += weight
        for first, second in pairwise(weights):
            for row, score in _relative_scores(db, f"NEAR({first.phrases[0]} {second.phrases[0]}, 2)"):
                scores[row] += _PAIR_WEIGHT * min(weights[first], weights[second]) * score
    return scores, coverages


def _relative_scores(db: sqlite3.Connection, query: str) -> Iterable[tuple[int, float]]:
    """Each matching row's share of the top score.

    That cancels FTS5's own weight for the term, which is wrong here: among the candidates, no term is rare.
    """
    rows = db.execute("SELECT rowid, -bm25(texts) FROM texts(?)", (query,)).fetchall()
    top = max((score for _, score in rows), default=1.0)
    return ((row, score / top) for row, score in rows)


def _passages(text: str) -> list[Passage]:
    """`text` in pieces, each cut after a paragraph if possible, else after a line, a sentence or a word."""
    passages: list[Passage] = []
    start = 0
    line = 1
    while start < len(text) or not passages:
        end = start + _PASSAGE_CHARACTERS
        if end < len(text):
            for mark in ("\n\n", "\n", ". ", " "):
                if (cut := text.rfind(mark, start + _PASSAGE_CHARACTERS // 2, end)) >= 0:
                    end = cut + len(mark)
                    break
        passages.append(Passage(line, text[start:end], start == 0, end >= len(text)))
        line += text.count("\n", start, end)
        start = end
    return passages
