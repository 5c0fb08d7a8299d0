"""The import graph, one file's edges at a time."""

from __future__ import annotations

from importlib import import_module

from ctxsieve.finder.languages.catalog import family_of
from ctxsieve.finder.languages.lookup import Project
from ctxsieve.finder.languages.model import Tree
from ctxsieve.finder.languages.resolvers import Linker

CONFIG_FILES: tuple[str, ...] = (
    "tsconfig*.json",
    "jsconfig*.json",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "go.mod",
    "Cargo.toml",
    "*Usings.cs",
)


class Resolver:
    """Resolves imports against one state of a tree: what it learns is kept, so a changed tree needs a new one."""

    def __init__(self, tree: Tree) -> None:
        self._project = Project(tree)
        self._linkers: dict[str, Linker] = {}

    def edges(self, path: str) -> dict[str, int]:
        """The files that `path` imports, each as DIRECT or INDIRECT."""
        family = family_of(path)
        if not family:
            return {}
        if family not in self._linkers:
            self._linkers[family] = import_module(f"{__package__}.{family}").Links(self._project)
        edges: dict[str, int] = {}
        for target, distance in sorted(self._linkers[family].links(path)):
            if target != path:
                edges.setdefault(target, distance)
        return edges
