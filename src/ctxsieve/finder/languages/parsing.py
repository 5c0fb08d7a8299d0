"""A source file's symbols, imports and references.

Besides the captures that `symbols` reads, a query marks `@prose` (comments and the content of strings),
`@import` (a node for the family's `read`) and `@package`.
"""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.finder.languages.catalog import LANGUAGES, language_of
from ctxsieve.finder.languages.model import Import, Parsed, Symbol
from ctxsieve.finder.languages.symbols import outline, text_of
from ctxsieve.finder.languages.trees import grammar, source_of, syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node, Query

# A query's cost at each node grows with the matches that are open above it, so it looks no deeper than this.
MAX_DEPTH = 120
_DEFINITION = lazy(r"(?m)^(?:[a-z]+ ){0,3}?(function|def|func|fn|fun|class|interface|struct) (\w+)")
# A query's cost in a stretch of broken code grows with the square of its tokens, so a longer one is taken apart.
MAX_ERROR_WIDTH = 500
# A table that turns into a space each byte that is no part of a dotted name.
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_." else 32 for byte in range(256))


def parse(path: str, text: str) -> Parsed | None:
    """What `text` defines, imports and uses, as far as it can be read. None if `path` has no language."""
    name = language_of(path)
    if not name:
        return None
    from tree_sitter import QueryCursor

    source = source_of(name, text)
    if not (tree := syntax_tree(name, source)):
        return Parsed(_plain_definitions(text, source, set()), [], _identifiers(bytearray(source))[0], "")
    cursor = QueryCursor(_query(name))
    cursor.set_max_start_depth(MAX_DEPTH)

    code = bytearray(source)
    statements: list[Node] = []
    definitions = []
    packages: list[Node] = []
    for match in (match for piece in _subtrees(tree.root_node) for match in cursor.matches(piece)):
        captures = match[1]
        if "prose" in captures:
            start, end = captures["prose"][0].byte_range
            code[start:end] = bytes(end - start)
        elif "import" in captures:
            statements.append(captures["import"][0])
        elif "package" in captures:
            packages.append(captures["package"][0])
        else:
            definitions.append(match)

    references, members = _identifiers(code)
    read = import_module(f"{__package__}.{LANGUAGES[name].family}").read
    imports: dict[Import, None] = dict.fromkeys(found for node in _outermost(statements) for found in read(node))
    listed = {alias: " ".join(sorted(members.get(alias, ()))) for alias in {found.alias for found in imports}}
    completed = [found._replace(members=listed[found.alias]) for found in imports]
    symbols = outline(definitions)
    if tree.root_node.has_error:
        symbols += _plain_definitions(code.decode("utf-8", "replace"), source, {symbol.name for symbol in symbols})
    return Parsed(symbols, completed, references, _package(packages))


def _plain_definitions(code: str, source: bytes, known: set[str]) -> list[Symbol]:
    """Top-level definitions found by pattern, since a grammar loses those that follow code that it cannot read."""
    lines = source.split(b"\n")
    found = []
    names = {match[2]: match[1] for match in _DEFINITION.finditer(code) if match[2] not in known}
    for number, line in enumerate(lines if names else (), 1):
        if (match := _DEFINITION.match(line.decode("utf-8", "replace"))) and names.pop(match[2], None):
            rest = (index for index in range(number, len(lines)) if lines[index][:1] not in b" \t\r)")
            end = next(rest, len(lines) - 1)
            if lines[end].startswith(b"}"):
                end += 1
            kind = "class" if match[1] in ("class", "interface", "struct") else "function"
            found.append(Symbol(match[2], kind, number, max(number, end), ""))
    return found


@cache
def _query(name: str) -> Query:
    from tree_sitter import Query

    patterns = ""
    for stem in LANGUAGES[name].queries.split():
        with open(os.path.join(os.path.dirname(__file__), "queries", f"{stem}.scm"), encoding="utf-8") as file:
            patterns += file.read()
    return Query(grammar(name), patterns)


def _subtrees(node: Node, depth: int = MAX_DEPTH) -> list[Node]:
    """The subtrees to query: `node`, or if it holds a long stretch of broken code, those in and around that."""
    if not node.has_error or not depth:
        return [node]
    children = node.named_children
    pieces = [piece for child in children for piece in _subtrees(child, depth - 1)]
    return pieces if pieces != children or (node.is_error and node.child_count > MAX_ERROR_WIDTH) else [node]


def _package(names: list[Node]) -> str:
    """The file's first package, continued by those that are declared inside it."""
    parts: list[str] = []
    end = 0
    for name in names:
        if parts and name.start_byte >= end:
            break
        parts.append(text_of(name))
        end = (name.parent or name).end_byte
    return ".".join(parts)


def _outermost(nodes: list[Node]) -> list[Node]:
    kept: list[Node] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        if not kept or node.start_byte >= kept[-1].end_byte:
            kept.append(node)
    return kept


def _identifiers(code: bytearray) -> tuple[set[str], dict[str, set[str]]]:
    """The identifiers in `code`, and for each that starts a dotted name, those that come second."""
    words: set[str] = set()
    members: dict[str, set[str]] = {}
    for dotted in set(code.translate(_SEPARATORS).decode("utf-8", "replace").split()):
        parts = dotted.split(".")
        words.update(parts)
        if len(parts) > 1 and parts[0] and parts[1]:
            members.setdefault(parts[0], set()).add(parts[1])
    return {word for word in words if word.isidentifier()}, members
