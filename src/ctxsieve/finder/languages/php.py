"""PHP's `use`, qualified names and `require`. A required file is an import with no name."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import folders_above, join
from ctxsieve.finder.languages.model import DIRECT, Import
from ctxsieve.finder.languages.resolvers import PackageResolver
from ctxsieve.finder.languages.symbols import field, text_of


def read(node: Node) -> Iterator[Import]:
    if node.type == "qualified_name":
        namespace, _, name = text_of(node).rpartition("\\")
        yield Import(namespace or "\\", name)
    elif node.type == "namespace_use_declaration":
        prefix = "".join(text_of(child) + "\\" for child in node.named_children if child.type == "namespace_name")
        for clause in (node.child_by_field_name("body") or node).named_children:
            if clause.type == "namespace_use_clause":
                namespace, _, name = (prefix + text_of(clause.named_child(0))).rpartition("\\")
                yield Import("\\" + namespace.lstrip("\\"), name, field(clause, "alias") or name)
    elif files := re.findall(r"""['"]([^'"]+\.\w+)['"]""", text_of(node)):
        yield Import(files[-1].lstrip("/"))


class Resolver(PackageResolver):
    def reaches(self, path: str, name: str, package: str) -> bool:
        # From a namespace, functions and constants fall back on the global ones. Classes do not.
        return package == self.tree.package(path) or not name[0].isupper() or name.isupper()

    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        own_namespace = self.tree.package(path)
        imports = self.tree.imports(path)
        aliases = {i.alias: f"{i.module}\\{i.name}" for i in imports if i.alias}
        files = list(self.used(path, {own_namespace, ""}, aliases.keys()))
        for imported in imports:
            if imported.name:
                first, _, rest = imported.module.partition("\\")
                start = first and aliases.get(first, f"{own_namespace}\\{first}")
                namespace = "\\".join(filter(None, (start, rest))).strip("\\")
                files += self.definitions("php", imported.name).get(namespace, ())
            else:
                files.append(self.lookup.first_file(join(folder, imported.module) for folder in folders_above(path)))
        yield from ((file, DIRECT) for file in files if file)
