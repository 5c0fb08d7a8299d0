"""From something named, along the import graph."""

from __future__ import annotations

from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.query import intent
from ctxsieve.finder.query.named_matches import NamedMatch
from ctxsieve.finder.query.results import Pointer

_FEW = 2  # with no more neighbours than this, theirs are given too


def neighbours(index: CodeIndex, anchor: NamedMatch, direction: str) -> list[Pointer]:
    """Breadth first. A score is 1 for a source file next to the anchor, and falls with distance and doubt."""
    best = max(pointer.score for pointer in anchor.pointers)
    origins = [pointer.file for pointer in anchor.pointers if pointer.score >= best * 0.8][:3]
    ids = [file.id for file in origins]
    title = anchor.name or origins[0].path.rpartition("/")[2]
    found: list[Pointer] = []
    if direction != intent.USED:
        found += _users(index, anchor.name, ids) if anchor.name else _walk(index, ids, True, f"imports {title}")
    if direction != intent.USERS:
        found += _walk(index, ids, False, f"imported by {origins[0].path.rpartition('/')[2]}")
    for pointer in found:
        is_barrel = pointer.file.stem in ("__init__", "index", "mod", "lib")
        pointer.score *= (1 if pointer.file.role == file_roles.SOURCE else 0.45) * (0.98 if is_barrel else 1)
    return [pointer for pointer in found if pointer.file.id not in ids]


def _users(index: CodeIndex, name: str, definers: list[int]) -> list[Pointer]:
    """Those that mention the name. If they do not import its file, it may be another thing of that name."""
    importers = {each for definer in definers for each in index.importers(definer)}
    files = index.users(name)
    doubt = 0.9 if len({row["file"] for row in index.definitions(name)}) == 1 and not name.isalpha() else 0.7
    return [Pointer(file, 1.0 if file.id in importers else doubt, f"uses {name}") for file in files]


def _walk(index: CodeIndex, origins: list[int], upward: bool, why: str) -> list[Pointer]:
    step = index.importers if upward else index.imported
    near = {each: kind for origin in origins for each, kind in step(origin).items()}
    # The far end of a re-export counts for less than the file that the import names.
    found = [Pointer(file, 0.6 if near[file.id] else 1.0, why) for file in index.by_id(near)]
    sources = [pointer.file for pointer in found if pointer.file.role == file_roles.SOURCE]
    for via in sources if len(sources) <= _FEW else ():
        further = index.by_id(each for each, kind in step(via.id).items() if each not in near and not kind)
        found += [Pointer(file, 0.35, f"{why}, through {via.path.rpartition('/')[2]}") for file in further]
    return found
