"""Choosing the definition in a file that a long prompt is most likely about."""

from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.file_text import Place
from ctxsieve.finder.index.stemming import terms
from ctxsieve.finder.query.report_names import ReportNames
from ctxsieve.finder.query.results import Pointer

_K1, _B = 0.7, 0.3  # the parameters of BM25
_USUAL_LINES, _MAX_LINES = 30, 150
_MAX_PLACES = 30
_IN_NAME, _BY_NAME, _BY_LINE, _NOT_A_FUNCTION = 0.5, 0.2, 0.7, 0.5  # beside 1 for the best match by words


def narrow(index: CodeIndex, pointer: Pointer, weights: dict[str, float], names: ReportNames) -> None:
    """Make `pointer` lead to a definition. `weights` are those of the prompt's terms."""
    by_words = _by_words(index, pointer, weights)
    top = max(by_words.values(), default=0.0)
    functions = index.function_starts(pointer.file)
    at_line = names.of(pointer.file).at_line
    rivals = (
        [Pointer(pointer.file, _BY_LINE, at_line.why, at_line.start, at_line.end, at_line.symbol)] if at_line else []
    )
    for place, score in by_words.items():
        by_name = names.symbols.get(place.title, 0.0) + names.symbols.get(place.title.rpartition(".")[2], 0.0)
        total = (score / top + _BY_NAME * by_name) * (1 if place.start in functions else _NOT_A_FUNCTION)
        if at_line and at_line.start == place.start:
            rivals[0].score += total
        else:
            rivals.append(Pointer(pointer.file, total, pointer.why, place.start, place.end, place.title))
    best = max(rivals, key=lambda rival: rival.score, default=pointer)
    pointer.start, pointer.end, pointer.symbol, pointer.why = best.start, best.end, best.symbol, best.why


def _by_words(index: CodeIndex, pointer: Pointer, weights: dict[str, float]) -> dict[Place, float]:
    text = index.text(pointer.file)
    counts: dict[str, dict[str, int]] = {}
    for term in weights:
        uses = text.uses(term)
        for chunk in dict.fromkeys(uses):
            in_place = counts.setdefault(text.description(chunk), {})
            in_place[term] = in_place.get(term, 0) + uses.count(chunk)
    scores = {}
    for description in sorted(counts, key=lambda each: -sum(map(weights.__getitem__, counts[each])))[:_MAX_PLACES]:
        place = Place(description)
        half = _K1 * (1 - _B + _B * min(place.end - place.start + 1, _MAX_LINES) / _USUAL_LINES)
        in_text = sum(weights[term] * count / (count + half) for term, count in counts[description].items())
        scores[place] = in_text + _IN_NAME * sum(weights.get(term, 0.0) for term in dict.fromkeys(terms(place.title)))
    return scores
