"""Go's imports."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import folder_of, folders_above, join, nearest
from ctxsieve.finder.languages.model import DIRECT, Import
from ctxsieve.finder.languages.resolvers import PackageResolver
from ctxsieve.finder.languages.symbols import field


def read(node: Node) -> Iterator[Import]:
    yield Import(field(node, "path")[1:-1], "", field(node, "name"))


class Resolver(PackageResolver):
    def package_of(self, path: str) -> str:
        return folder_of(path)

    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        folders = {folder_of(path)}
        imports_own = False
        for imported in self.tree.imports(path):
            if (folder := self._folder(path, imported.module)) is not None:
                folders.add(folder)
                imports_own |= folder == folder_of(path)
                if imported.alias == "_":
                    # Such an import is there to run the package's `init` functions.
                    yield from ((file, DIRECT) for file in self._initialisers(folder))
        own_package = self.tree.package(path)
        for file in self.used(path, folders):
            beside = folder_of(file) == folder_of(path)
            if beside and self.tree.package(file) == own_package:
                visible = path.endswith("_test.go") or not file.endswith("_test.go")
            else:
                visible = not file.endswith("_test.go") and (imports_own or not beside)
            if visible:
                yield file, DIRECT

    def reaches(self, path: str, name: str, package: str) -> bool:
        return name not in ("init", "main") and (name[0].isupper() or package == folder_of(path))

    def _initialisers(self, folder: str) -> list[str]:
        return [file for file in self.definitions("go", "init").get(folder, ()) if not file.endswith("_test.go")]

    def _folder(self, path: str, module: str) -> str | None:
        """The folder of the package with this import path, if it is in the project."""
        for prefix in (module, *folders_above(module)):
            if manifests := self._modules.get(prefix):
                return join(folder_of(nearest(path, manifests)), module[len(prefix) + 1 :])
        return None

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.lookup.named("go.mod"):
            if match := re.search(r'^[ \t]*module[ \t]+"?([^\s"]+)', self.tree.text(path), re.MULTILINE):
                found.setdefault(match[1], []).append(path)
        return found
