"""Scoring a passage by how close together the query's terms are, and quoting its best lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ctxsieve.core.formatting import byte_size
from ctxsieve.core.tokens import tokens
from ctxsieve.store.entries import StoredText
from ctxsieve.store.search.chunking import Passage
from ctxsieve.store.search.query import Term

_PIECE_CHARACTERS = 240  # a longer line is scored and quoted in pieces
_FALLOFF_BYTES = 400  # bytes over which a term's share in a line's score falls off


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
        self._pairs = set(pairwise(tokens(query)))
        self.total = sum(term.weight for term in terms if term.passages) or 1.0

    def find(self, text: str) -> dict[Term, float]:
        """The terms in `text`, each with its score. Terms that come in the query's own order score more."""
        found: dict[Term, float] = {}
        previous = ""
        plain = text.lower().replace("_", "")
        if plain.isascii() and not any(needle in plain for needle in self._needles):
            return found  # most lines, known without splitting them
        for token in tokens(text):
            if token not in self._known:
                self._known[token] = [(term, value) for term in self._words if (value := term.similarity(token))]
            for term, similarity in self._known[token]:
                score = term.weight * similarity * (1.4 if (previous, token) in self._pairs else 1.0)
                found[term] = max(found.get(term, 0.0), score)
            previous = token
        for term in self._literals:
            if term.text in text.lower():
                found[term] = term.weight
        return found


class Excerpt:
    """One passage, scored for a query."""

    def __init__(self, entry: StoredText, passage: Passage, matcher: Matcher) -> None:
        self.entry = entry
        self.passage = passage
        self._matcher = matcher
        self.pieces = _pieces(entry, passage, matcher)
        self._heading = matcher.find(passage.heading)
        matching = [index for index, piece in enumerate(self.pieces) if piece.found]
        self._scores = {index: self._score(index, matching) for index in matching}
        self.best = max(self._scores, key=self._scores.__getitem__, default=0)
        self.proximity = self._scores.get(self.best, 0.0) / matcher.total

    def _score(self, index: int, matching: list[int]) -> float:
        """Each term counts in full on the line itself, and less the further away it is."""
        here = self.pieces[index]
        best = {term: value * 0.7 for term, value in self._heading.items()}
        for other in matching:
            piece = self.pieces[other]
            share = 1.0 if other == index else 0.3 + 0.45 / (1 + abs(piece.offset - here.offset) / _FALLOFF_BYTES * 2)
            for term, value in piece.found.items():
                best[term] = max(best.get(term, 0.0), value * share)
        return sum(best.values())

    def quote(self, size: int) -> list[tuple[int, str]]:
        """About `size` bytes of numbered lines."""
        if self.entry.is_document and (block := self._whole_block(size)):
            return self._with_heading(_rows(self.pieces, block))
        if self.pieces[-1].ends:  # what follows a match near the passage's end is worth quoting too
            longer = self.passage._replace(end=self.passage.end + size)
            last = self.pieces[-1].line
            self.pieces += [piece for piece in _pieces(self.entry, longer, self._matcher) if piece.line > last][:-1]
        rows = _rows(self.pieces, self._select(size))
        margin = min(len(text) - len(text.lstrip()) for _, text in rows)
        return self._with_heading([(number, text[margin:]) for number, text in rows])

    def _whole_block(self, size: int) -> range | None:
        """The pieces of a short section, or of the code block at the best piece. Neither is cut."""
        if self.passage.end - self.passage.start <= size * 1.5:
            return range(len(self.pieces))
        fences = [index for index, piece in enumerate(self.pieces) if piece.text.lstrip().startswith(("```", "~~~"))]
        for opening, closing in zip(fences[::2], fences[1::2], strict=False):
            if opening - 2 <= self.best <= closing:
                return range(min(opening, self.best), closing + 1)
        return None

    def _select(self, size: int) -> list[int]:
        """The best piece, others that add a term, and then their neighbours, up to `size` bytes."""
        selected = [self.best]
        covered = set(self.pieces[self.best].found)
        ranked = sorted(self._scores, key=lambda index: (-self._scores[index], abs(index - self.best)))
        for index in ranked:
            if len(selected) < 3 and self.pieces[index].found.keys() - covered:
                selected.append(index)
                covered.update(self.pieces[index].found)
        runners_up = [index for index in ranked if self._scores[index] >= 0.9 * self._scores[self.best]]
        near = [index + step for step in (1, -1) for index in selected]
        wider = [index + step for step in (2, 3, -2, 4, -3, 5, 6, -4, 7, -5, 8, -6) for index in selected]
        bytes_left = size - sum(byte_size(self.pieces[index].text.strip()) + 8 for index in selected)
        for index in [*near[:1], *runners_up[:4], *near, *wider]:
            if 0 <= index < len(self.pieces) and index not in selected:
                bytes_left -= byte_size(self.pieces[index].text.strip()) + 8
                if bytes_left < 0:
                    break
                selected.append(index)
        return sorted(selected)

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
    lines = text.removesuffix("\n").split("\n")
    pieces = []
    offset = 0
    for index, line in enumerate(lines):
        start = 0
        while start < len(line):
            end = len(line)
            if end - start > _PIECE_CHARACTERS * 1.5:
                limit = start + _PIECE_CHARACTERS
                end = max(line.rfind(mark, limit - _PIECE_CHARACTERS // 2, limit) for mark in ", ") + 1 or limit
            if (part := line[start:end]).strip():
                first = start == 0 and (starts or index > 0)
                last = end == len(line) and (ends or index < len(lines) - 1)
                pieces.append(Piece(passage.line + index, part, offset, first, last, matcher.find(part)))
            offset += end - start
            start = end
    return pieces


def _rows(pieces: list[Piece], selected: Sequence[int]) -> list[tuple[int, str]]:
    rows: list[tuple[int, str]] = []
    for index in selected:
        piece = pieces[index]
        end = "" if piece.ends else "…"
        if rows and rows[-1][0] == piece.line:
            before = rows[-1][1].removesuffix("…") if index - 1 in selected else rows[-1][1]
            rows[-1] = (piece.line, before + piece.text + end)
        else:
            rows.append((piece.line, ("" if piece.starts else "…") + piece.text + end))
    return rows
