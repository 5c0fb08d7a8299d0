"""C#'s `using` and qualified names. An attribute is an import of its class, with no module."""

from collections.abc import Iterator

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import folders_above, join
from ctxsieve.finder.languages.model import DIRECT, Import
from ctxsieve.finder.languages.resolvers import MAX_SEGMENTS, PackageResolver
from ctxsieve.finder.languages.symbols import field, text_of

# A `global using` may stand in any file. These are where it does by convention.
GLOBAL_USINGS = ("GlobalUsings.cs", "Usings.cs", "Properties/GlobalUsings.cs")


def read(node: Node) -> Iterator[Import]:
    if node.type == "identifier":
        yield Import("", f"{text_of(node)}Attribute")
        return
    is_using = node.type == "using_directive"
    target = next((child for child in reversed(node.named_children) if not child.is_extra), None) if is_using else node
    dotted = text_of(target).partition("<")[0].removeprefix("global::")
    alias = field(node, "name") if is_using else ""
    namespace, _, name = dotted.rpartition(".")
    yield Import(dotted, "*") if is_using and not alias else Import(namespace, name, alias)


class Resolver(PackageResolver):
    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        imports = [*self.tree.imports(path), *self._global_usings(path)]
        parts = self.tree.package(path).split(".")[:MAX_SEGMENTS]
        enclosing = {".".join(parts[:length]) for length in range(len(parts) + 1)}
        packages = set(enclosing)
        for imported in imports:
            for outer in enclosing if imported.module else ():
                namespace = f"{outer}.{imported.module}".lstrip(".")
                if imported.name == "*":
                    packages.add(namespace)
                yield from ((file, DIRECT) for file in self.qualified(path, f"{namespace}.{imported.name}"))
        files = list(self.used(path, packages, {i.alias for i in imports}))
        for imported in imports:
            if not imported.module:
                by_package = self.definitions("csharp", imported.name)
                files += [file for package in by_package.keys() & packages for file in by_package[package]]
        yield from ((file, DIRECT) for file in files)

    def _global_usings(self, path: str) -> list[Import]:
        file = self.lookup.first_file(join(folder, name) for folder in folders_above(path) for name in GLOBAL_USINGS)
        return self.tree.imports(file) if file else []
