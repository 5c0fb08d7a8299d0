"""Python's imports."""

import sys
from collections.abc import Iterator
from functools import cache, cached_property

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import Lookup, folder_of, folders_above, join
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolvers import ModuleResolver
from ctxsieve.finder.languages.symbols import field, text_of

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
SOURCE_FOLDERS = ("src", "lib", "python")
ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def read(node: Node) -> Iterator[Import]:
    module = field(node, "module_name")
    for child in node.children_by_field_name("name"):
        name = field(child, "name") or text_of(child)
        alias = field(child, "alias") or name
        yield Import(module, name, alias) if module else Import(name, "", alias)
    if node.children[-1].type == "wildcard_import":
        yield Import(module, "*")


class Resolver(ModuleResolver):
    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self._roots = cache(self._find_roots)
        self._roots_with = cache(self._find_roots_with)
        self._file = cache(lambda stem: lookup.first_file((stem + ending).lstrip("/") for ending in ENDINGS))
        self._under = cache(lambda root, module: join(root, module.replace(".", "/")))

    def locate(self, path: str, imported: Import) -> tuple[str, str]:
        module = imported.module.lstrip(".")
        if dots := len(imported.module) - len(module):
            roots = list(folders_above(path))[dots - 1 : dots]
        elif module.partition(".")[0] in sys.stdlib_module_names:
            roots = []
        else:
            roots = self._roots(folder_of(path)) + self._roots_with(module.partition(".")[0])
        for root in roots:
            stem = self._under(root, module)
            if imported.name and (submodule := self._file(f"{stem}/{imported.name}")):
                return submodule, ""
            if file := self._file(stem):
                return file, imported.name
        return "", ""

    def _find_roots(self, folder: str) -> list[str]:
        """The folders near `folder` that an absolute import there may start from, likeliest first."""
        above = [root for root in folders_above(f"{folder}/_") if not root or not self._is_package(root)]
        sources = [join(root, name) for root in above for name in SOURCE_FOLDERS]
        return list(dict.fromkeys([*above, *filter(self._source_roots.__contains__, sources)]))

    def _find_roots_with(self, name: str) -> list[str]:
        """The source roots that have a module or a folder of this name."""
        stems = ((root, join(root, name)) for root in self._source_roots)
        return [
            root for root, stem in stems if stem in self._folders or self.lookup.first_file(stem + e for e in ENDINGS)
        ]

    @cached_property
    def _folders(self) -> set[str]:
        """The folders with Python files in or below them."""
        folders = {folder_of(path) for path in self.tree.paths if path.endswith((".py", ".pyi"))}
        return {above for folder in folders for above in folders_above(f"{folder}/_")}

    @cached_property
    def _source_roots(self) -> dict[str, None]:
        """The folders that the whole project can import from."""
        projects = {"", *(folder_of(path) for name in MANIFESTS for path in self.lookup.named(name))}
        roots = (root for root in self._folders if root in projects or root.rpartition("/")[2] in SOURCE_FOLDERS)
        return dict.fromkeys(sorted(root for root in roots if not self._in_package(root)))

    def _is_package(self, folder: str) -> bool:
        return f"{folder}/__init__.py" in self.tree.paths

    def _in_package(self, folder: str) -> bool:
        return any(map(self._is_package, folders_above(f"{folder}/_")))
