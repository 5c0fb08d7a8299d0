"""Joining what a short prompt names, what its words match and what the imports say into one list of pointers."""

from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.query.direction import BOTH, USERS
from ctxsieve.finder.query.named_matches import NamedMatch
from ctxsieve.finder.query.neighbours import neighbours
from ctxsieve.finder.query.ranking import BY_WORDS, Match
from ctxsieve.finder.query.results import Pointer

CONFIDENT = 0.6  # a named match with this score is taken to be what the user means
_MAX_SURROUNDING = 4


def blend(index: CodeIndex, matches: list[Match], named: list[NamedMatch]) -> list[Pointer]:
    """Words, names and imports each add to a file's score, so that no one of them has to be right.

    The best match by words scores 1, and a file that is certainly named gains 1.6.
    """
    top = max((match.score for match in matches), default=0.0) or 1.0
    found = {
        m.file.id: Pointer(m.file, m.score / top, BY_WORDS, m.place.start, m.place.end, m.place.title) for m in matches
    }
    by_file: dict[int, list[Pointer]] = {}
    for pointer in (pointer for match in named for pointer in match.pointers if pointer.score):
        by_file.setdefault(pointer.file.id, []).append(pointer)
    for file_id, pointers in by_file.items():
        best = max(pointers, key=lambda pointer: (pointer.score >= CONFIDENT and bool(pointer.start), pointer.score))
        by_words = found[file_id].score if file_id in found else 0.0
        by_name = best.score + 0.3 * (sum(pointer.score for pointer in pointers) - best.score)
        if best.score >= 0.3 or file_id not in found:
            found[file_id] = best
        found[file_id].score = by_words + 1.6 * by_name
    # Source files that import something named gain a little, and so does what the leading files import.
    for match in [match for match in named if match.pointers[0].score >= CONFIDENT][:3]:
        for file_id in found.keys() & index.importers(match.pointers[0].file.id):
            if found[file_id].file.role == file_roles.SOURCE:
                found[file_id].score += 0.3
    for leader in sorted(found.values(), key=lambda pointer: (-pointer.score, pointer.file.path))[:3]:
        for file_id in found.keys() & index.imported(leader.file.id):
            found[file_id].score *= 1.08
    return list(found.values())


def surroundings(index: CodeIndex, named: NamedMatch, pointers: list[Pointer]) -> list[Pointer]:
    """A few neighbours, for a question that names something but gives no direction."""
    top = max(pointer.score for pointer in pointers)
    scores = {pointer.file.id: pointer.score for pointer in pointers}
    direction = USERS if named.symbol else BOTH
    near = [pointer for pointer in neighbours(index, named, direction) if pointer.score > CONFIDENT]
    for pointer in near:
        pointer.score = top * (0.4 * pointer.score + 0.05) + 0.1 * scores.get(pointer.file.id, 0)
    return sorted(near, key=lambda pointer: (-pointer.score, pointer.file.path))[:_MAX_SURROUNDING]
