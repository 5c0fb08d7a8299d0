"""The imports of JavaScript and TypeScript. An import with no module exports a local name under another name."""

from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from ctxsieve.finder.languages.ecmascript_paths import Specifiers
from ctxsieve.finder.languages.lookup import Lookup, folder_of
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolvers import ModuleResolver
from ctxsieve.finder.languages.symbols import field, text_of


def read(node: Node) -> Iterator[Import]:
    if node.type == "call_expression":
        yield Import(_argument(node))
    elif node.type == "variable_declarator":
        yield from _declared(node)
    elif node.type == "assignment_expression":
        module = _argument(node.child_by_field_name("right"))
        target = field(node, "left")
        yield Import(module, "*") if target == "module.exports" else Import(module, "", target.rpartition(".")[2])
    elif node.type == "import_require_clause":
        yield Import(field(node, "source")[1:-1], "", text_of(node.named_child(0)))
    elif exported := field(node, "value"):
        yield Import("", exported, "default")
    elif module := field(node, "source")[1:-1]:
        yield from list(_clauses(node, module)) or [Import(module)]
    else:
        yield from (clause for clause in _clauses(node, "") if clause.name != clause.alias)


def _argument(call: Node | None) -> str:
    arguments = call.child_by_field_name("arguments") if call else None
    strings = [child for child in arguments.named_children if child.type == "string"] if arguments else []
    return text_of(strings[0])[1:-1] if strings else ""


def _declared(node: Node) -> list[Import]:
    """The imports of `x = require(...)` or `{a, b: c} = require(...)`."""
    module = _argument(node.child_by_field_name("value"))
    target = node.children[0]
    if target.type == "identifier":
        return [Import(module, "", text_of(target))]
    found = []
    for part in target.named_children:
        if part.type == "shorthand_property_identifier_pattern":
            found.append(Import(module, text_of(part), text_of(part)))
        elif part.type == "pair_pattern":
            found.append(Import(module, field(part, "key"), field(part, "value")))
    return found or [Import(module)]


def _clauses(node: Node, module: str) -> Iterator[Import]:
    for child in node.children:
        if child.type in ("import_clause", "named_imports", "export_clause"):
            yield from _clauses(child, module)
        elif child.type in ("import_specifier", "export_specifier"):
            yield Import(module, field(child, "name"), field(child, "alias") or field(child, "name"))
        elif child.type in ("namespace_import", "namespace_export"):
            yield Import(module, "", text_of(child.children[-1]))
        elif child.type == "identifier":
            yield Import(module, "default", text_of(child))
        elif child.type == "*":
            yield Import(module, "*")


class Resolver(ModuleResolver):
    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self._file = cache(Specifiers(lookup).file)

    def locate(self, path: str, imported: Import) -> tuple[str, str]:
        return (self._file(folder_of(path), imported.module) if imported.module else path), imported.name
