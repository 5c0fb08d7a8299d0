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

# The weights of texts. What was said tells more than what was done, and more if it was answered.
ANSWER, STATEMENT, QUESTION, DEED = 1.0, 0.8, 0.7, 0.55

_CANDIDATES = 150
_PASSAGE_CHARACTERS = 400
_LONG_TEXT = 8000  # characters at which a text's terms count half in the scan
_PASSAGE_SHARE = 0.25  # of a text's score
_PRESENCE_SHARE = 0.2  # of a term's weight, earned however long the text is, as in BM25+
_NEIGHBOUR_SHARE = 0.2  # of a term's weight, if only a neighbour holds it: people do not repeat their subject
_UNKNOWN_SHARE = 0.4  # of the weight of a term that no text holds, since it is often just the asker's own wording
_PAIR_WEIGHT = 0.3  # for two of the question's terms that stand close together
_PERIOD_BOOST = 1.1  # small, since people misremember when something was said


class Text(NamedTuple):
    parts: list[str]  # such as a prompt and its answer
    created: float
    weight: float
    neighbours: list[int]  # the indexes of the turns before and after it


class Passage(NamedTuple):
    line: int
    text: str
    is_first: bool
    is_last: bool


@dataclass
class Match:
    index: int
    score: float
    passages: list[Passage]  # the best of each part
    best_part: int


def rank(question: Question, texts: Sequence[Text], limit: int, min_coverage: float) -> tuple[list[Match], list[str]]:
    """The best matches, and the words of the question that no text holds.

    Coverage is the share of the question that a text holds, with rare words counting for more.
    """
    holders = _scan(question.terms, texts)
    weights = _term_weights(holders, texts)
    held: dict[int, float] = defaultdict(float)
    nearby: dict[int, float] = defaultdict(float)
    for term, indexes in holders.items():
        for index in indexes:
            held[index] += weights[term]
        for other in {each for index in indexes for each in texts[index].neighbours}.difference(indexes):
            nearby[other] += _NEIGHBOUR_SHARE * weights[term]
    candidates = _candidates(question, texts, held, nearby, _CANDIDATES + limit)
    matches = _matches(question, texts, candidates, weights, min_coverage)
    for match in matches:
        score = match.score + nearby[match.index] if question.has_topic else 1.0
        match.score = score * _weight(question, texts[match.index])
    matches.sort(key=lambda match: (-round(match.score, 3), -texts[match.index].created, -match.index))
    found = {term.word for term in holders if holders[term]}
    return matches[:limit], list(dict.fromkeys(term.word for term in holders if term.word not in found))


def _term_weights(holders: dict[Term, list[int]], texts: Sequence[Text]) -> dict[Term, float]:
    """They add up to 1. Rarity is judged by what was said, since among commands and paths every plain word is rare."""
    said = sum(text.weight > DEED for text in texts)
    weights = {}
    for term, indexes in holders.items():
        count = sum(texts[index].weight > DEED for index in indexes)
        weights[term] = term.share * math.log(1 + (said - count + 0.5) / (count + 0.5))
        if not indexes:
            weights[term] *= _UNKNOWN_SHARE
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _scan(terms: list[Term], texts: Sequence[Text]) -> dict[Term, list[int]]:
    """The indexes of the texts that seem to hold each term."""
    if all(term.needle.isascii() for term in terms):
        bodies = ["\n".join(text.parts).lower() for text in texts]
    else:
        bodies = [unicodedata.normalize("NFKC", "\n".join(text.parts)).casefold() for text in texts]
    holders = {}
    for term in terms:
        needle = term.needle
        holders[term] = [index for index, body in enumerate(bodies) if needle in body]
        if term.pattern:
            search = re.compile(term.pattern).search
            holders[term] = [index for index in holders[term] if search(bodies[index])]
    return holders


def _candidates(
    question: Question, texts: Sequence[Text], held: dict[int, float], nearby: dict[int, float], count: int
) -> list[int]:
    promising = []
    for index, score in held.items():
        text = texts[index]
        shrink = 1 + sum(map(len, text.parts)) / _LONG_TEXT if question.has_topic else 1
        if weight := _weight(question, text):
            promising.append(((score + nearby[index]) * weight / shrink, text.created, index))
    best: dict[tuple[str, ...], int] = {}
    for _, _, index in heapq.nlargest(count, promising):
        best.setdefault(tuple(texts[index].parts), index)  # of repeats, the latest
    return list(best.values())


def _weight(question: Question, text: Text) -> float:
    weight = text.weight
    if not question.has_topic:  # any decision will do, so the latest come first
        weight = 1.0 if text.weight >= STATEMENT else 0.0
    start, end = question.period
    return weight * _PERIOD_BOOST if start <= text.created < end else weight


def _matches(
    question: Question, texts: Sequence[Text], candidates: list[int], weights: dict[Term, float], min_coverage: float
) -> list[Match]:
    """A text's score is a mix of that of the whole and that of its best passage."""
    passages = {index: [_passages(part) for part in texts[index].parts] for index in candidates}
    whole_scores, coverages = _bm25(["\n".join(texts[index].parts) for index in candidates], weights)
    in_order = [passage.text for parts in passages.values() for part in parts for passage in part]
    passage_scores = iter(_bm25(in_order, weights)[0])
    matches = []
    for index, whole_score, coverage in zip(candidates, whole_scores, coverages, strict=True):
        scored = [[(next(passage_scores), passage) for passage in part] for part in passages[index]]
        best = [max(part, key=lambda pair: pair[0]) for part in scored]
        if coverage and coverage >= min_coverage:
            top_score, best_part = max((score, number) for number, (score, _) in enumerate(best))
            score = (1 - _PASSAGE_SHARE) * whole_score + _PASSAGE_SHARE * top_score
            matches.append(Match(index, score, [passage for _, passage in best], best_part))
    return matches


def _bm25(documents: Sequence[str], weights: dict[Term, float]) -> tuple[list[float], list[float]]:
    """The score and the coverage of each document."""
    scores = [0.0] * len(documents)
    coverages = [0.0] * len(documents)
    with closing(sqlite3.connect(database.IN_MEMORY)) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5 (body, content='', tokenize='porter ascii')")
        rows = ((row, " ".join(tokens(body))) for row, body in enumerate(documents))
        db.executemany("INSERT INTO texts (rowid, body) VALUES (?, ?)", rows)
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
