"""What the families' resolvers share: look-ups in the project, and the walk through re-exports."""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from ctxsieve.finder.languages.catalog import family_of
from ctxsieve.finder.languages.model import DIRECT, INDIRECT, Import, Tree

MAX_HOPS = 8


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


class Linker(ABC):
    def __init__(self, project: Project) -> None:
        self.project = project
        self.tree = project.tree

    @abstractmethod
    def links(self, path: str) -> Iterator[tuple[str, int]]:
        """Each file that `path` imports, with DIRECT or INDIRECT. A file may come more than once."""


class ModuleLinker(Linker):
    """For languages in which an import names a file, and a file can pass on what it imports."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._origins = cache(self._find_origins)
        self._bindings = cache(self._find_bindings)

    @abstractmethod
    def locate(self, path: str, imported: Import) -> tuple[str, str]:
        """The file that an import of `path` names, or "", and the name that is left to look up in that file."""

    def links(self, path: str) -> Iterator[tuple[str, int]]:
        for imported in self.tree.imports(path):
            target, name = self.locate(path, imported)
            if target and target != path:
                yield target, DIRECT
                for wanted in [name] if name else imported.members.split():
                    for origin in self._origins(target, wanted):
                        yield origin, INDIRECT

    def _find_origins(self, path: str, name: str) -> list[str]:
        return [] if name == "*" else self._follow(path, name, set(), MAX_HOPS)

    def _follow(self, path: str, name: str, seen: set[tuple[str, str]], hops: int) -> list[str]:
        """The files that define what `path` calls `name`."""
        if not path or hops < 0 or (path, name) in seen:
            return []
        seen.add((path, name))
        bindings = self._bindings(path)
        found = []
        for imported in bindings.get(name, ()):
            target, original = self.locate(path, imported)
            further = self._follow(target, original, seen, hops - 1) if original else []
            found += further or ([target] if target and target != path else [])
        if found:
            return found
        if path in self.project.definers(name):
            return [path]
        for imported in bindings.get("*", ()):
            found += self._follow(self.locate(path, imported)[0], name, seen, hops - 1)
        return found

    def _find_bindings(self, path: str) -> dict[str, list[Import]]:
        bindings: dict[str, list[Import]] = {}
        for imported in self.tree.imports(path):
            bindings.setdefault("*" if imported.name == "*" else imported.alias, []).append(imported)
        return bindings


class PackageLinker(Linker):
    """For languages in which a file sees the names of whole packages."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.homes = cache(self._find_homes)

    def package_of(self, path: str) -> str:
        return self.tree.package(path)

    def reaches(self, path: str, name: str, package: str) -> bool:
        """Whether `name` in `path` can mean a definition in `package`."""
        return True

    def used(self, path: str, packages: set[str]) -> Iterator[str]:
        """The files of `packages` that define a name which `path` references."""
        for name in self.tree.references(path):
            homes = self.homes(family_of(path), name)
            for package in homes.keys() & packages:
                if self.reaches(path, name, package) and path not in homes[package]:
                    yield from homes[package]

    def _find_homes(self, family: str, name: str) -> dict[str, list[str]]:
        """The files that define `name`, by package."""
        homes: dict[str, list[str]] = {}
        for path in self.project.definers(name):
            if family_of(path) == family:
                homes.setdefault(self.package_of(path), []).append(path)
        return homes
