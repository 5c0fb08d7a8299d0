"""The imports of Java and Kotlin."""

from collections.abc import Iterator

from tree_sitter import Node

from ctxsieve.finder.languages.model import DIRECT, Import
from ctxsieve.finder.languages.resolvers import PackageResolver
from ctxsieve.finder.languages.symbols import text_of


def read(node: Node) -> Iterator[Import]:
    if node.type == "scoped_type_identifier":
        package, _, name = text_of(node).rpartition(".")
        if package[:1].islower():
            yield Import(package, name)
    elif names := [text_of(child).replace("`", "") for child in node.named_children if "identifier" in child.type]:
        package, _, name = names[0].rpartition(".")
        if any(child.type in ("*", "asterisk") for child in node.children):
            yield Import(names[0], "*")
        else:
            yield Import(package, name, names[1] if names[1:] else name)


class Resolver(PackageResolver):
    def reaches(self, path: str, name: str, package: str) -> bool:
        # Java sees Kotlin's top-level functions only through a class.
        return name != "main" and (name[0].isupper() or not path.endswith(".java"))

    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        imports = self.tree.imports(path)
        packages = {self.tree.package(path), *(i.module for i in imports if i.name == "*")}
        files = [file for i in imports for file in self.qualified(path, f"{i.module}.{i.name}")]
        for file in (*files, *self.used(path, packages, {name for i in imports for name in (i.name, i.alias)})):
            yield file, DIRECT
