"""The three ways in which languages bind files together: modules, packages and includes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Set
from functools import cache

from ctxsieve.finder.languages.catalog import family_of
from ctxsieve.finder.languages.lookup import Project, folder_of
from ctxsieve.finder.languages.model import DIRECT, INDIRECT, Import

MAX_HOPS = 8
MAX_INCLUDE_HOPS = 3
MAX_SEGMENTS = 16
MAX_DEFINERS = 100  # a name that more files of one package define leads to none of them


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
        self.bindings = cache(self._find_bindings)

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
        bindings = self.bindings(path)
        found = [path] if path in self.project.definers(name) else []
        for imported in bindings.get(name, ()):
            target, original = self.locate(path, imported)
            further = self._follow(target, original, seen, hops - 1) if original else []
            found += further or ([target] if target and target != path else [])
        if found:
            return found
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

    def used(self, path: str, packages: Set[str], shadowed: Set[str] = frozenset()) -> Iterator[str]:
        """The files of `packages` that define a name which `path` references, other than the `shadowed` names."""
        family, folder = family_of(path), folder_of(path)
        for name in self.tree.references(path) - shadowed:
            homes = self.homes(family, name)
            for package in homes.keys() & packages:
                if len(homes[package]) <= MAX_DEFINERS and self.reaches(path, name, package):
                    # A name of the file's own is shared only with its neighbours, as a partial class is.
                    own = path in homes[package]
                    yield from (file for file in homes[package] if not own or folder_of(file) == folder)

    def qualified(self, path: str, dotted: str) -> list[str]:
        """The files that define the outermost type or function in a dotted name that starts with a package."""
        parts = dotted.split(".", MAX_SEGMENTS)
        for index in range(1, len(parts)):
            if files := self.homes(family_of(path), parts[index]).get(".".join(parts[:index])):
                return files
        return []

    def _find_homes(self, family: str, name: str) -> dict[str, list[str]]:
        """The files that define `name`, by package."""
        homes: dict[str, list[str]] = {}
        for path in self.project.definers(name):
            if family_of(path) == family:
                homes.setdefault(self.package_of(path), []).append(path)
        return homes


class IncludeLinker(Linker):
    """For languages in which a file takes in all of another, with all that the other has taken in."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.included = cache(lambda path: {self.locate(path, i) for i in self.tree.imports(path)} - {""})

    @abstractmethod
    def locate(self, path: str, imported: Import) -> str:
        """The file that an import of `path` names, or ""."""

    def is_distinctive(self, name: str) -> bool:
        """Whether a use of `name` is likely to mean a top-level definition."""
        return True

    def links(self, path: str) -> Iterator[tuple[str, int]]:
        frontier: set[str] = self.included(path)
        yield from ((file, DIRECT) for file in frontier)
        reached = {path, *frontier}
        for _ in range(MAX_INCLUDE_HOPS):
            frontier = {further for file in frontier for further in self.included(file)} - reached
            reached |= frontier
        for name in filter(self.is_distinctive, self.tree.references(path)):
            # A name that several files define is a namespace or a common word.
            if len(files := self.project.definers(name) & reached) == 1:
                yield from ((file, INDIRECT) for file in files)
