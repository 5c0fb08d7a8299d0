"""Following the import graph from a file or symbol that the prompt names."""

from collections.abc import Callable

from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.file_roles import REEXPORTING_STEMS, SOURCE
from ctxsieve.finder.query.direction import USED, USERS, direction
from ctxsieve.finder.query.named_matches import NamedMatch
from ctxsieve.finder.query.prompt import Prompt
from ctxsieve.finder.query.results import Pointer

_FEW_NEIGHBOURS = 2  # with no more than this, their own neighbours are listed too


def by_imports(index: CodeIndex, prompt: Prompt, named: list[NamedMatch]) -> list[Pointer]:
    """What the prompt names and its neighbours, if the prompt asks what uses it or what it uses."""
    best = max(named, key=lambda match: match.confidence, default=None)
    if not best or best.confidence < 0.4 or not (way := direction(prompt, best.mention)):
        return []
    if not (found := neighbours(index, best, way)):
        return []
    origins = best.likeliest()
    for rank, pointer in enumerate(origins):
        pointer.score = 0.5 if rank else 1.1
    return origins + found


def neighbours(index: CodeIndex, named: NamedMatch, way: str) -> list[Pointer]:
    """A source file that is a direct neighbour scores 1. The score falls with distance and with doubt."""
    origins = [pointer.file for pointer in named.likeliest()]
    ids = [file.id for file in origins]
    found: list[Pointer] = []
    if way != USED and named.symbol:
        found += _users(index, named.symbol, ids)
    elif way != USED:
        found += _walk(index, ids, index.importers, f"imports {origins[0].name}")
    if way != USERS:
        found += _walk(index, ids, index.imported, f"imported by {origins[0].name}")
    for pointer in found:
        reexport_factor = 0.98 if pointer.file.stem in REEXPORTING_STEMS else 1
        pointer.score *= (1 if pointer.file.role == SOURCE else 0.45) * reexport_factor
    return [pointer for pointer in found if pointer.file.id not in ids]


def _users(index: CodeIndex, name: str, definers: list[int]) -> list[Pointer]:
    """The files that mention the name. One that does not import its definition may mean something else by it."""
    importers = {importer for definer in definers for importer in index.importers(definer)}
    is_unique = len({row["file"] for row in index.definitions(name)}) == 1 and not name.isalpha()
    unimported_score = 0.9 if is_unique else 0.7
    files = index.users(name)
    return [Pointer(file, 1.0 if file.id in importers else unimported_score, f"uses {name}") for file in files]


def _walk(index: CodeIndex, origins: list[int], edges_of: Callable[[int], dict[int, int]], why: str) -> list[Pointer]:
    near = {file_id: is_indirect for origin in origins for file_id, is_indirect in edges_of(origin).items()}
    # The far end of a re-export counts for less than the file that the import names.
    found = [Pointer(file, 0.6 if near[file.id] else 1.0, why) for file in index.with_ids(near)]
    sources = [pointer.file for pointer in found if pointer.file.role == SOURCE]
    if len(sources) <= _FEW_NEIGHBOURS:
        for via in sources:
            direct = {file_id for file_id, is_indirect in edges_of(via.id).items() if not is_indirect}
            further = index.with_ids(direct - near.keys())
            found += [Pointer(file, 0.35, f"{why}, through {via.name}") for file in further]
    return found
