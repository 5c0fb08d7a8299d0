"""Look-ups of paths and names in the project."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from ctxsieve.finder.languages.model import Tree


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold `path`, nearest first. The last is the project's, ""."""
    while path:
        path = folder_of(path)
        yield path


def join(*parts: str) -> str:
    path = posixpath.normpath("/".join(filter(None, parts)))
    return "" if path == "." else path


def nearest(path: str, candidates: Iterable[str]) -> str:
    """The candidate that shares the most folders with `path`, or ""."""
    folders = path.split("/")

    def remoteness(other: str) -> tuple[int, int, str]:
        shared = posixpath.commonprefix([folders, other.split("/")])
        return -len(shared), other.count("/"), other

    return min(candidates, key=remoteness, default="")


def setting(config: object, kind: type, *keys: str) -> Any:
    """The value under `keys` in a parsed config file, or an empty `kind` if it is missing or of another type."""
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config if isinstance(config, kind) else kind()


class Project:
    """A tree, with the look-ups that resolvers repeat."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.definers = cache(lambda name: frozenset(tree.definers(name)))

    def first(self, candidates: Iterable[str]) -> str:
        """The first candidate that is a file, or ""."""
        paths = self.tree.paths
        return next((path for path in candidates if path in paths), "")

    def named(self, name: str) -> list[str]:
        """The files with this base name."""
        return sorted(self._by_name.get(name, ()))

    def ending(self, tail: str) -> list[str]:
        """The files whose last path segments are `tail`."""
        return [path for path in self.named(tail.rpartition("/")[2]) if f"/{path}".endswith(f"/{tail}")]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.tree.paths:
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found
