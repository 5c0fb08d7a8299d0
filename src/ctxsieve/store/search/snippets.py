"""Judging a passage by how close together the query's terms stand, and quoting the place where they do."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from ctxsieve.core.formatting import byte_size
from ctxsieve.core.tokens import tokens
from ctxsieve.store.entries import StoredText
from ctxsieve.store.search.chunking import Passage
from ctxsieve.store.search.query import Term

_PIECE = 240  # a longer line is judged, and quoted, in pieces
_REACH = 400  # bytes over which a term's pull on a line halves


@dataclass
class Piece:
    line: int
    text: str
    offset: int
    starts: bool  # does it start its line?
    ends: bool
    found: dict[Term, float]


class Matcher:
    """Finds a query's terms in text, remembering what it has learnt about each token."""

    def __init__(self, terms: list[Term], query: str) -> None:
        self._words = [term for term in terms if not term.literal]
        self._literals = [term for term in terms if term.literal]
        self._known: dict[str, list[tuple[Term, float]]] = {}
        starts = (start for t in terms for start in (t.root if len(t.root) > 2 else t.text, t.correction))
        self._needles = {start.replace("_", "") for start in starts if start}
        asked = tokens(query)
        self._pairs = set(pairwise(asked))
        self.total = sum(term.weight for term in terms if term.passages) or 1.0

    def find(self, text: str) -> dict[Term, float]:
        """The terms in `text`, each with its worth. Terms that stand in the query's own order are worth more."""
        found: dict[Term, float] = {}
        previous, plain = "", text.lower().replace("_", "")
        if plain.isascii() and not any(needle in plain for needle in self._needles):
            return found  # most lines, known without splitting them
        for token in tokens(text):
            if token not in self._known:
                self._known[token] = [(term, like) for term in self._words if (like := term.likeness(token))]
            for term, likeness in self._known[token]:
                worth = term.weight * likeness * (1.4 if (previous, token) in self._pairs else 1.0)
                found[term] = max(found.get(term, 0.0), worth)
            previous = token
        for term in self._literals:
            if term.text in text.lower():
                found[term] = term.weight
        return found


class Excerpt:
    """One passage, read against a query."""

    def __init__(self, entry: StoredText, passage: Passage, matcher: Matcher) -> None:
        self.entry, self.passage, self._matcher = entry, passage, matcher
        self.pieces = _pieces(entry, passage, matcher)
        self._heading = matcher.find(passage.heading)
        matching = [index for index, piece in enumerate(self.pieces) if piece.found]
        self._scores = {index: self._pull(index, matching) for index in matching}
        self.best = max(self._scores, key=self._scores.__getitem__, default=0)
        self.proximity = self._scores.get(self.best, 0.0) / matcher.total

    def _pull(self, index: int, matching: list[int]) -> float:
        """Each term counts in full on the line itself, and less the further off it stands."""
        here = self.pieces[index]
        worth = {term: value * 0.7 for term, value in self._heading.items()}
        for other in matching:
            piece = self.pieces[other]
            share = 1.0 if other == index else 0.3 + 0.45 / (1 + abs(piece.offset - here.offset) / _REACH * 2)
            for term, value in piece.found.items():
                worth[term] = max(worth.get(term, 0.0), value * share)
        return sum(worth.values())

    def quote(self, size: int) -> list[tuple[int, str]]:
        """About `size` bytes of numbered lines: the best, others that add a term, then what stands round them."""
        if self.entry.is_document:  # a section is quoted whole if it is short, and a code block always
            if self.passage.end - self.passage.start <= size * 1.5:
                return self._with_heading(_rows(self.pieces, list(range(len(self.pieces)))))
            fences = [at for at, piece in enumerate(self.pieces) if piece.text.lstrip().startswith(("```", "~~~"))]
            for opening, closing in zip(fences[::2], fences[1::2], strict=False):
                if opening - 2 <= self.best <= closing:
                    return self._with_heading(_rows(self.pieces, list(range(min(opening, self.best), closing + 1))))
        # What follows a match near the passage's end is worth quoting too.
        longer = self.passage._replace(end=self.passage.end + size)
        if self.pieces[-1].ends:
            last = self.pieces[-1].line
            self.pieces += [p for p in _pieces(self.entry, longer, self._matcher) if p.line > last][:-1]
        chosen, covered = [self.best], set(self.pieces[self.best].found)
        ranked = sorted(self._scores, key=lambda i: (-self._scores[i], abs(i - self.best)))
        for index in ranked:
            if len(chosen) < 3 and self.pieces[index].found.keys() - covered:
                chosen.append(index)
                covered.update(self.pieces[index].found)
        rivals = [index for index in ranked if self._scores[index] >= 0.9 * self._scores[self.best]]
        near = [index + step for step in (1, -1) for index in chosen]
        wider = [index + step for step in (2, 3, -2, 4, -3, 5, 6, -4, 7, -5, 8, -6) for index in chosen]
        room = size - sum(byte_size(self.pieces[index].text.strip()) + 8 for index in chosen)
        for index in [*near[:1], *rivals[:4], *near, *wider]:
            if 0 <= index < len(self.pieces) and index not in chosen:
                room -= byte_size(self.pieces[index].text.strip()) + 8
                if room < 0:
                    break
                chosen.append(index)
        rows = _rows(self.pieces, sorted(chosen))
        margin = min(len(text) - len(text.lstrip()) for _, text in rows)
        return self._with_heading([(number, text[margin:]) for number, text in rows])

    def _with_heading(self, rows: list[tuple[int, str]]) -> list[tuple[int, str]]:
        if self.passage.heading and self.passage.heading_line < rows[0][0]:
            rows.insert(0, (self.passage.heading_line, self.passage.heading.strip()))
        return rows


def _pieces(entry: StoredText, passage: Passage, matcher: Matcher) -> list[Piece]:
    with open(entry.utf8_file, "rb") as file:
        file.seek(max(0, passage.start - 1))
        starts = passage.start == 0 or file.read(1) == b"\n"
        text = entry.text(file.read(passage.end - passage.start))
        ends = text.endswith("\n") or not file.read(1)
    lines, pieces, offset = text.removesuffix("\n").split("\n"), [], 0
    for index, line in enumerate(lines):
        at = 0
        while at < len(line):
            end = len(line)
            if end - at > _PIECE * 1.5:
                end = max(line.rfind(mark, at + _PIECE // 2, at + _PIECE) for mark in ", ") + 1 or at + _PIECE
            if (part := line[at:end]).strip():
                first = at == 0 and (starts or index > 0)
                last = end == len(line) and (ends or index < len(lines) - 1)
                pieces.append(Piece(passage.line + index, part, offset, first, last, matcher.find(part)))
            offset += end - at
            at = end
    return pieces


def _rows(pieces: list[Piece], chosen: list[int]) -> list[tuple[int, str]]:
    rows: list[tuple[int, str]] = []
    for index in chosen:
        piece = pieces[index]
        end = "" if piece.ends else "…"
        if rows and rows[-1][0] == piece.line:
            before = rows[-1][1].removesuffix("…") if index - 1 in chosen else rows[-1][1]
            rows[-1] = (piece.line, before + piece.text + end)
        else:
            rows.append((piece.line, ("" if piece.starts else "…") + piece.text + end))
    return rows
