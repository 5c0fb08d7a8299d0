"""Choosing the definition in a file that a long prompt is most likely about."""

from collections import Counter

from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.file_text import Place
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.query.report_names import Named
from ctxsieve.finder.query.results import Pointer

_K1, _B = 1.0, 0.3  # the parameters of BM25
_USUAL_LINES, _MAX_LINES = 30, 150
_IN_NAME, _BY_NAME, _BY_LINE, _NOT_A_FUNCTION = 0.5, 0.3, 0.6, 0.7
_MAX_RIVALS = 12


def narrow(
    index: CodeIndex,
    pointer: Pointer,
    weights: dict[str, float],
    symbols: dict[str, float],
    named: Named,
    pasted: set[str],
) -> None:
    """Make `pointer` lead to a definition. `weights` are those of the prompt's terms, and `symbols` of its names."""
    by_words = _by_words(index, pointer, weights)
    if not by_words:
        return
    top = max(by_words.values())
    functions = index.function_starts(pointer.file)
    framed = index.symbol_at(pointer.file, named.line) if named.line else None
    if framed and not (named.is_line_sure or framed["name"] in pasted):
        framed = None

    def score(place: Place) -> float:
        by_name = symbols.get(place.title, 0.0) + symbols.get(place.title.rpartition(".")[2], 0.0)
        total = by_words[place] / top + _BY_NAME * by_name + _BY_LINE * bool(framed and framed["start"] == place.start)
        return total if place.start in functions else total * _NOT_A_FUNCTION

    best = max(by_words, key=score)
    pointer.start, pointer.end, pointer.symbol = best.start, best.end, best.title
    if framed and framed["start"] == best.start:
        pointer.why = f"line {named.line}"


def _by_words(index: CodeIndex, pointer: Pointer, weights: dict[str, float]) -> dict[Place, float]:
    text = index.text(pointer.file)
    counts: dict[str, dict[str, int]] = {}
    for term in weights:
        for description, count in Counter(map(text.description, text.uses(term))).items():
            counts.setdefault(description, {})[term] = count
    scores = {}
    for description, uses in counts.items():
        place = Place(description)
        half = _K1 * (1 - _B + _B * min(place.end - place.start + 1, _MAX_LINES) / _USUAL_LINES)
        in_text = sum(weights[term] * count / (count + half) for term, count in uses.items())
        scores[place] = in_text + _IN_NAME * sum(weights.get(term, 0.0) for term in set(terms(place.title)))
    return scores
