"""Resolving imports to files. Each language's `Resolver` extends the base for modules, packages or includes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Set
from functools import cache
from importlib import import_module

from ctxsieve.finder.languages.catalog import family_of
from ctxsieve.finder.languages.lookup import Lookup, folder_of
from ctxsieve.finder.languages.model import DIRECT, INDIRECT, Import, SourceTree

# A change to one of these files can change where any import leads.
CONFIG_FILES = (
    "tsconfig*.json jsconfig*.json package.json pyproject.toml setup.py setup.cfg go.mod Cargo.toml *Usings.cs".split()
)
MAX_HOPS = 8
MAX_INCLUDE_HOPS = 3
MAX_SEGMENTS = 16
MAX_DEFINERS = 100  # a name that more files of one package define leads to none of them


class BaseResolver(ABC):
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup
        self.tree = lookup.tree

    @abstractmethod
    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        """Each file that `path` imports, with DIRECT or INDIRECT. A file may come more than once."""


class ModuleResolver(BaseResolver):
    """For languages in which an import names a file, and a file can pass on what it imports."""

    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self._origins = cache(self._find_origins)
        self.bindings = cache(self._find_bindings)

    @abstractmethod
    def locate(self, path: str, imported: Import) -> tuple[str, str]:
        """The file that an import of `path` names, or "", and the name that is left to look up in that file."""

    def targets(self, path: str) -> Iterator[tuple[str, int]]:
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
        found = [path] if path in self.lookup.definers(name) else []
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


class PackageResolver(BaseResolver):
    """For languages in which a file sees the names of whole packages."""

    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self.definitions = cache(self._find_definitions)

    def package_of(self, path: str) -> str:
        return self.tree.package(path)

    def reaches(self, path: str, name: str, package: str) -> bool:
        """Whether `name` in `path` can mean a definition in `package`."""
        return True

    def used(self, path: str, packages: Set[str], shadowed: Set[str] = frozenset()) -> Iterator[str]:
        """The files of `packages` that define a name which `path` references, other than the `shadowed` names."""
        family = family_of(path)
        folder = folder_of(path)
        for name in self.tree.references(path) - shadowed:
            by_package = self.definitions(family, name)
            for package in by_package.keys() & packages:
                if len(by_package[package]) <= MAX_DEFINERS and self.reaches(path, name, package):
                    # If the file defines the name itself, only files beside it share it, as with a partial class.
                    own = path in by_package[package]
                    yield from (file for file in by_package[package] if not own or folder_of(file) == folder)

    def qualified(self, path: str, dotted: str) -> list[str]:
        """The files that define the outermost type or function in a dotted name that starts with a package."""
        parts = dotted.split(".", MAX_SEGMENTS)
        for index in range(1, len(parts)):
            if files := self.definitions(family_of(path), parts[index]).get(".".join(parts[:index])):
                return files
        return []

    def _find_definitions(self, family: str, name: str) -> dict[str, list[str]]:
        """The files that define `name`, by package."""
        by_package: dict[str, list[str]] = {}
        for path in self.lookup.definers(name):
            if family_of(path) == family:
                by_package.setdefault(self.package_of(path), []).append(path)
        return by_package


class IncludeResolver(BaseResolver):
    """For languages in which a file takes in all of another, with all that the other has taken in."""

    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self.included = cache(lambda path: {self.locate(path, i) for i in self.tree.imports(path)} - {""})

    @abstractmethod
    def locate(self, path: str, imported: Import) -> str:
        """The file that an import of `path` names, or ""."""

    def is_distinctive(self, name: str) -> bool:
        """Whether a use of `name` is likely to mean a top-level definition."""
        return True

    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        frontier: set[str] = self.included(path)
        yield from ((file, DIRECT) for file in frontier)
        reached = {path, *frontier}
        for _ in range(MAX_INCLUDE_HOPS):
            frontier = {further for file in frontier for further in self.included(file)} - reached
            reached |= frontier
        for name in filter(self.is_distinctive, self.tree.references(path)):
            # A name that several files define is a namespace or a common word.
            if len(files := self.lookup.definers(name) & reached) == 1:
                yield from ((file, INDIRECT) for file in files)


class ImportGraph:
    """Resolves imports against one state of a tree: it caches, so a changed tree needs a new graph."""

    def __init__(self, tree: SourceTree) -> None:
        lookup = Lookup(tree)
        self._resolver = cache(lambda family: import_module(f"{__package__}.{family}").Resolver(lookup))

    def edges(self, path: str) -> dict[str, int]:
        """The files that `path` imports, each as DIRECT or INDIRECT."""
        family = family_of(path)
        if not family:
            return {}
        edges: dict[str, int] = {}
        for target, distance in sorted(self._resolver(family).targets(path)):
            if target != path:
                edges.setdefault(target, distance)
        return edges
