"""Ranking files by a prompt's ideas. Full-text search picks the candidates, and each is then looked at closely."""

from __future__ import annotations

from math import log

from ctxsieve.finder.index.database import FIRST_CHUNK, CodeIndex, File
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.query.prompt import QueryTerm

_CANDIDATES, _IDEAS, _TERMS = 20, 13, 14
_POSTINGS = 2500  # time follows the rows matched, so the commonest terms do not help to pick candidates
_K, _B = 2.0, 0.6
_NAMES, _PATH = 1.5, 3.0
_CHUNK, _STEM, _IMPORTED, _DECLARES = 0.6, 0.5, 0.03, 0.7


class Match:
    def __init__(self, file: File) -> None:
        self.file, self.score = file, 0.0
        self.start = self.end = 0
        self.symbol = ""
        self.met: list[QueryTerm] = []  # those that its best chunk, or its path, has
        self.is_named = False  # the file, or a symbol in it, is named for the prompt's subject


class Ranker:
    def __init__(self, index: CodeIndex, ideas: list[QueryTerm], priors: tuple[float, ...]) -> None:
        self._index, self._priors = index, priors
        self._mean = float(index.facts.get("mean length", 1))
        weighted = ((idea, self._weigh(idea)) for idea in ideas)
        self.weights = {idea: weights for idea, weights in weighted if weights}
        rarest = sorted(self.weights, key=lambda idea: -max(self.weights[idea].values()))[:_IDEAS]
        self._telling = {idea: self.weights[idea] for idea in rarest}
        self._starts = {term: f"\n{term} " for weights in self._telling.values() for term in weights}  # of postings

    def _weigh(self, idea: QueryTerm) -> dict[str, float]:
        counts = {term: count for term in idea.terms if (count := self._index.count(term))}
        rarity = {term: log(1 + (self._index.size - count + 0.5) / (count + 0.5)) for term, count in counts.items()}
        # A rare synonym says no more than the word itself.
        most = next((rarity[term] for term in counts if idea.terms[term] == max(idea.terms.values())), 99.0)
        return {term: idea.terms[term] * min(rarity[term], 1.2 * most) for term in counts}

    def is_everywhere(self, idea: QueryTerm) -> bool:
        """Is it in so many files that it meets other words by chance?"""
        own = max(self.weights[idea], key=idea.terms.__getitem__)
        return self._index.count(own) > max(60, self._index.size / 5)

    def ranked(self) -> list[Match]:
        weights = {term: weight for each in self._telling.values() for term, weight in each.items()}
        chosen, room = list[str](), _POSTINGS
        for term in sorted(weights, key=lambda term: (-weights[term], term))[:_TERMS]:
            if (room := room - self._index.count(term)) >= 0 or not chosen:
                chosen.append(term)
        files = self._index.best(chosen, self._priors, _CANDIDATES) if chosen else []
        return sorted(map(self.match, files), key=lambda match: (-match.score, match.file.path))

    def match(self, file: File) -> Match:
        match, text = Match(file), self._index.text(file)
        postings, names, stem = text["postings"], text["names"], file.stem
        folder, _, name = file.path.rpartition("/")
        own = terms(folder.rpartition("/")[2] if file.stem in ("__init__", "index", "mod") else name.rpartition(".")[0])
        in_path, parts = {*terms(folder), *own}, own[1:] or own
        norm = 1 - _B + _B * file.length / self._mean
        chunks: dict[str, float] = {}
        seen: dict[QueryTerm, str] = {}
        whole = named = covered = 0.0
        for idea, weights in self._telling.items():
            best = in_name = 0.0
            in_chunks: dict[str, float] = {}
            for term, weight in weights.items():
                at = postings.find(self._starts[term])
                if at < 0 and term not in in_path and term not in stem:
                    continue
                marks = postings[at + len(term) + 2 : postings.find("\n", at + 1)] if at >= 0 else ""
                is_in_name = term in own or (
                    term in stem and len(term) > 3 and (stem.startswith(term) or term in stem[-len(term) - 3 :])
                )
                in_names = names.count(f" {term} ") if marks else 0
                uses = len(marks) / norm + _PATH * (is_in_name or term in in_path) + _NAMES * min(2, in_names)
                if (value := weight * uses * (_K + 1) / (uses + _K)) > best:
                    best = value
                if is_in_name:
                    in_name = max(in_name, weight)
                if (in_names or term in own) and idea.is_subject:
                    match.is_named = True
                for mark in set(marks):
                    value = weight * (0.7 + 0.3 * marks.count(mark))
                    if mark not in in_chunks or value > in_chunks[mark]:
                        in_chunks[mark] = value
            for mark, value in in_chunks.items():
                chunks[mark] = chunks.get(mark, 0.0) + value
            whole, named, covered = whole + best, named + in_name, covered + bool(in_name)
            if in_name or in_chunks:
                seen[idea] = "" if in_name else "".join(in_chunks)
        mark = max(sorted(chunks), key=chunks.__getitem__, default="")
        match.met = [idea for idea, marks in seen.items() if not marks or (mark and mark in marks)]
        if mark:
            start, end, match.symbol = text["chunks"].split("\n")[ord(mark) - FIRST_CHUNK].split(" ", 2)
            match.start, match.end = int(start), int(end)
        score = whole + _CHUNK * chunks.get(mark, 0.0) + _STEM * named * (1 + min(1.0, covered / max(1, len(parts))))
        score *= _DECLARES if file.only_declares else 1
        match.score = score * self._priors[file.role] * (1 + _IMPORTED * log(1 + self._index.importer_count(file)))
        return match
