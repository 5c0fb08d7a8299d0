"""Look-ups of paths and names in the project."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from ctxsieve.core.formatting import common_start
from ctxsieve.core.text import caseless, composed
from ctxsieve.finder.languages.model import SourceTree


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

    def remoteness(other: str) -> tuple[int, int, str]:
        return -common_start([f"{path}/", f"{other}/"]).count("/"), other.count("/"), other

    return min(candidates, key=remoteness, default="")


def setting(config: object, kind: type, *keys: str) -> Any:
    """The value under `keys` in a parsed config file, or an empty `kind` if it is missing or of another type."""
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config if isinstance(config, kind) else kind()


class Lookup:
    """The look-ups in a source tree that all resolvers share."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self.definers = cache(lambda name: frozenset(tree.definers(name)))

    def first_file(self, candidates: Iterable[str]) -> str:
        """The first candidate that is a file, in either Unicode form, or ""."""
        for path in candidates:
            if path in self.tree.paths:
                return path
            if not path.isascii() and (found := self._by_composed.get(composed(path))):
                return found
        return ""

    def named(self, name: str) -> list[str]:
        """The files with this base name."""
        return [path for path in self._by_name.get(caseless(name), ()) if path.rpartition("/")[2] == name]

    def ending_in(self, tail: str) -> list[str]:
        """The files whose last path segments are `tail`; if there are none, those that match when case is ignored."""
        alike = self._by_name.get(caseless(tail.rpartition("/")[2]), ())
        exact = [path for path in alike if f"/{path}".endswith(f"/{tail}")]
        return exact or [path for path in alike if caseless(f"/{path}").endswith(caseless(f"/{tail}"))]

    @cached_property
    def _by_composed(self) -> dict[str, str]:
        return {composed(path): path for path in self.tree.paths if not path.isascii()}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.tree.paths):
            found.setdefault(caseless(path.rpartition("/")[2]), []).append(path)
        return found
