"""Ranking files for a long prompt. Its title, all its words and what it names each add to a file's score."""

from collections import Counter
from math import log

from ctxsieve.core import tokens
from ctxsieve.finder.index.database import CodeIndex, File
from ctxsieve.finder.index.file_roles import SOURCE
from ctxsieve.finder.index.stemming import terms, word_terms
from ctxsieve.finder.query import bans, report_places
from ctxsieve.finder.query.expansion import ROUTINE, STOP_WORDS, hangul_runs, translations
from ctxsieve.finder.query.prompt import ROUTINE_WEIGHT
from ctxsieve.finder.query.ranking import BY_WORDS, Ranker, affordable
from ctxsieve.finder.query.report import Report
from ctxsieve.finder.query.report_names import ReportNames
from ctxsieve.finder.query.results import Pointer

_IN_TITLE, _IN_PROSE, _IN_PASTED = 3.0, 1.0, 0.5  # the weight of a word
_BY_TITLE, _BY_FOLDERS, _BY_PATH, _BY_SYMBOLS = 0.45, 0.25, 0.7, 0.22  # beside 1 for the best match by all the words
_K1, _B = 0.8, 0.5  # the parameters of BM25
_FEW_CHARACTERS = 100
_MAX_TERMS = 35
_MAX_SEARCHED_TERMS = 20
_MAX_POSTINGS = 3000
_MIN_CANDIDATES = 20
_SPARE = 8


class ReportRanker:
    def __init__(self, index: CodeIndex, report: Report, title: Ranker) -> None:
        self._index = index
        self._priors = title.priors
        self._title = title
        self._weights = _weights(index, report)
        self._names = ReportNames(index, report)
        # With next to no words of the user's, a traceback is all there is to go by.
        self._by_path = _BY_PATH * (3 if len(report.title + report.prose) < _FEW_CHARACTERS else 1)

    @property
    def names_something(self) -> bool:
        return any(named.by_path or named.by_symbols > 0.5 for named in self._names.files.values())

    def pointers(self, limit: int, banned: list[str]) -> list[Pointer]:
        """The best first. The first `limit` lead to a definition, and a few spare ones to whole files."""
        files = [file for file in self._candidates(max(limit, _MIN_CANDIDATES)) if not bans.covers(banned, file.path)]
        by_words = _shares(files, [self._bm25(file) for file in files])
        by_folders = _shares(files, [self._in_path(file) for file in files])
        found = []
        for file, words, folders in zip(files, by_words, by_folders, strict=True):
            named = self._names.of(file)
            score = words + _BY_FOLDERS * folders + _BY_SYMBOLS * log(1 + named.by_symbols)
            score = score * self._priors[file.role] + self._by_path * named.by_path
            found.append(Pointer(file, score, "named" if named.by_path else BY_WORDS))
        found = _best_first(found)[: limit + _SPARE]  # the title's score takes longest, so only these get it
        files = [pointer.file for pointer in found]
        by_title = _shares(files, [self._title.match(file).score for file in files])
        for pointer, title in zip(found, by_title, strict=True):
            pointer.score += _BY_TITLE * title
        found = _best_first(found)
        for pointer in found[:limit]:
            report_places.narrow(self._index, pointer, self._weights, self._names)
        return found

    def _candidates(self, count: int) -> list[File]:
        searched = affordable(self._index, self._weights, _MAX_SEARCHED_TERMS, _MAX_POSTINGS)
        by_name = sorted(self._names.files.values(), key=lambda named: -4 * named.by_path - named.by_symbols)
        files = self._index.search(searched, self._priors, count) + self._title.candidates(count // 2)
        return list({file.id: file for file in files + [named.file for named in by_name[:10]]}.values())

    def _bm25(self, file: File) -> float:
        text = self._index.text(file)
        half = _K1 * (1 - _B + _B * file.length / self._index.mean_length)  # the uses that earn half a term's weight
        return sum(weight * (uses := len(text.uses(term))) / (uses + half) for term, weight in self._weights.items())

    def _in_path(self, file: File) -> float:
        return sum(self._weights.get(term, 0.0) for term in dict.fromkeys(terms(file.path.rpartition(".")[0])))


def _weights(index: CodeIndex, report: Report) -> dict[str, float]:
    """The terms that say most, by where and how often the report has them and by how rare they are in the project."""
    found: dict[str, float] = {}
    for text, part_weight in ((report.title, _IN_TITLE), (report.prose, _IN_PROSE), (report.pasted, _IN_PASTED)):
        for term, count in _term_counts(text).items():
            weight = (1 + 0.7 * log(count) if count > 1 else count) * (ROUTINE_WEIGHT if term in ROUTINE else 1)
            found[term] = found.get(term, 0.0) + part_weight * weight
    likeliest = sorted(found, key=lambda term: -found[term])[: 2 * _MAX_TERMS]
    weights = {term: found[term] * index.rarity(term) for term in likeliest if index.count(term)}
    return {term: weights[term] for term in sorted(weights, key=lambda term: -weights[term])[:_MAX_TERMS]}


def _term_counts(text: str) -> dict[str, float]:
    """A part of an identifier counts as half a word, and a Korean word as its translation too."""
    counts: dict[str, float] = {}
    translated = [meanings[0] for run in hangul_runs(text) for meanings in translations(run)]
    for word, count in Counter(tokens.words(text) + translated).items():
        for position, term in enumerate(() if word.lower() in STOP_WORDS else word_terms(word)):
            if not (term.isdigit() or (position and term in STOP_WORDS)):
                counts[term] = counts.get(term, 0.0) + (count / 2 if position else count)
    return counts


def _best_first(pointers: list[Pointer]) -> list[Pointer]:
    return sorted(pointers, key=lambda pointer: (-pointer.score, pointer.file.path))


def _shares(files: list[File], scores: list[float]) -> list[float]:
    """Each score as a share of the best source file's."""
    best = max((score for file, score in zip(files, scores, strict=True) if file.role == SOURCE), default=0.0)
    best = max(best, 0.7 * max(scores, default=0.0)) or 1.0
    return [score / best for score in scores]
