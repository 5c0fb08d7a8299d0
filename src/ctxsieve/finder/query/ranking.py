"""Ranking files by a prompt's terms. Full-text search picks the candidates, and each is then scored in detail."""

from math import log

from ctxsieve.finder.index.database import CodeIndex, File
from ctxsieve.finder.index.file_roles import PACKAGE_STEMS
from ctxsieve.finder.index.file_text import Place
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.query.prompt import QueryTerm

BY_WORDS = "its words match"  # the reason given for such a pointer
_MIN_CANDIDATES = 20
_MAX_SCORED_TERMS = 13
_MAX_SEARCHED_TERMS = 14
_MAX_POSTINGS = 2500
_K1, _B = 2.2, 0.7  # the parameters of BM25


class Match:
    """How well one file fits the prompt, and which of its chunks fits best."""

    def __init__(self, index: CodeIndex, file: File, query: dict[QueryTerm, dict[str, float]], prior: float) -> None:
        self.file = file
        self.is_named = False  # the file, or a symbol in it, is named after the prompt's subject
        self._text = index.text(file)
        folder = file.path.rpartition("/")[0]
        name = folder.rpartition("/")[2] if file.stem in PACKAGE_STEMS else file.name.rpartition(".")[0]
        self._name_terms = terms(name)
        self._path_terms = {*terms(folder), *self._name_terms}
        self._length_norm = 1 - _B + _B * file.length / index.mean_length

        text_score = name_score = 0.0
        chunk_scores: dict[str, float] = {}  # by the character that stands for the chunk
        in_name: list[QueryTerm] = []
        in_chunks: dict[QueryTerm, dict[str, float]] = {}
        for term, weights in query.items():
            by_text, by_name, in_chunks[term] = self._score_term(term, weights)
            text_score += by_text
            if by_name:
                name_score += by_name
                in_name.append(term)
            for chunk, score in in_chunks[term].items():
                chunk_scores[chunk] = chunk_scores.get(chunk, 0.0) + score

        best = max(sorted(chunk_scores), key=chunk_scores.__getitem__, default="")
        # The query terms that the file's name or its best chunk has.
        self.terms = [term for term in query if term in in_name or best in in_chunks[term]]
        self.place = Place(self._text.description(best) if best else "0 0 ")
        # The terms of an identifier are the whole of it, then its parts.
        name_coverage = min(1.0, len(in_name) / max(1, len(self._name_terms) - 1))
        score = text_score + 0.4 * chunk_scores.get(best, 0.0) + 0.5 * name_score * (1 + name_coverage)
        if file.only_declares:
            score *= 0.7
        self.score = score * prior * (1 + 0.03 * log(1 + index.importer_count(file)))

    def _score_term(self, term: QueryTerm, weights: dict[str, float]) -> tuple[float, float, dict[str, float]]:
        """The best score of any variant of `term` in the whole file, in the file's name, and in each chunk."""
        by_text = by_name = 0.0
        by_chunk: dict[str, float] = {}
        for variant, weight in weights.items():
            uses = self._text.uses(variant)
            if not uses and variant not in self._path_terms and variant not in self.file.stem:
                continue
            is_in_name = self._name_has(variant)
            in_symbols = self._text.symbol_terms.count(f" {variant} ") if uses else 0
            path_bonus = 3.0 if is_in_name or variant in self._path_terms else 0.0
            frequency = len(uses) / self._length_norm + path_bonus + 1.5 * min(2, in_symbols)
            by_text = max(by_text, weight * frequency * (_K1 + 1) / (frequency + _K1))
            if is_in_name:
                by_name = max(by_name, weight)
            if term.is_subject and (in_symbols or variant in self._name_terms):
                self.is_named = True
            for chunk in set(uses):
                score = weight * (0.9 + 0.1 * uses.count(chunk))
                if chunk not in by_chunk or score > by_chunk[chunk]:
                    by_chunk[chunk] = score
        return by_text, by_name, by_chunk

    def _name_has(self, term: str) -> bool:
        """A name without separators, such as `ratelimiter`, has the terms near its two ends."""
        stem = self.file.stem
        return term in self._name_terms or (len(term) > 3 and (stem.startswith(term) or term in stem[-len(term) - 3 :]))


class Ranker:
    def __init__(self, index: CodeIndex, query_terms: list[QueryTerm], priors: tuple[float, ...]) -> None:
        self._index = index
        self.priors = priors
        self._matches: dict[int, Match] = {}
        # Only the terms and variants that occur in the project have weights.
        self.weights = {term: weights for term in query_terms if (weights := self._weigh(term))}
        rarest = sorted(self.weights, key=lambda term: -max(self.weights[term].values()))[:_MAX_SCORED_TERMS]
        self._query = {term: self.weights[term] for term in rarest}

    def _weigh(self, term: QueryTerm) -> dict[str, float]:
        """Each variant's weight, times its inverse document frequency."""
        idf = {variant: self._index.rarity(variant) for variant in term.variants if self._index.count(variant)}
        # A rare synonym says little more than the word itself.
        main_idf = next((idf[variant] for variant in idf if term.variants[variant] == max(term.variants.values())), 99)
        return {variant: term.variants[variant] * min(idf[variant], 1.2 * main_idf) for variant in idf}

    def is_common(self, term: QueryTerm) -> bool:
        """Is it in so many files that it occurs beside other terms by chance?"""
        main = max(self.weights[term], key=term.variants.__getitem__)
        return self._index.count(main) > max(60, self._index.size / 5)

    def topic(self) -> set[str]:
        return {variant for term in self.weights if not term.is_routine for variant in term.variants}

    def candidates(self, count: int) -> list[File]:
        weights = {variant: weight for variants in self._query.values() for variant, weight in variants.items()}
        searched = affordable(self._index, weights, _MAX_SEARCHED_TERMS, _MAX_POSTINGS)
        return self._index.search(searched, self.priors, count)

    def ranked(self, limit: int) -> list[Match]:
        files = self.candidates(max(limit, _MIN_CANDIDATES))
        return sorted(map(self.match, files), key=lambda match: (-match.score, match.file.path))

    def match(self, file: File) -> Match:
        if file.id not in self._matches:
            self._matches[file.id] = Match(self._index, file, self._query, self.priors[file.role])
        return self._matches[file.id]


def affordable(index: CodeIndex, weights: dict[str, float], max_terms: int, max_postings: int) -> list[str]:
    """The weightiest terms. A search takes time for each row that matches, so the commonest are left out of it."""
    chosen: list[str] = []
    postings = 0
    for term in sorted(weights, key=lambda term: (-weights[term], term))[:max_terms]:
        if postings + index.count(term) <= max_postings or not chosen:
            postings += index.count(term)
            chosen.append(term)
    return chosen
