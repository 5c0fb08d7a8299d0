"""Turning a query's matches into the definitions that are not local.

A pattern captures a definition under its kind, with `@name` and perhaps `@parent`. `@scope` is a parent that
defines nothing, and `@ignored` hides a name from later patterns. `@local` hides all that is inside a node,
as functions do, unless that node is also `@open`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.finder.languages.model import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_NAME = 200
_HIDING = ("function", "method", "local")
_OWNING = ("class", "type", "scope")
_VALUES = ("variable", "constant")
# Nodes that wrap a name in pointers, parameters or qualifiers: the field that leads to the name, or "" for the
# last child.
_WRAPPERS = {
    "array_declarator": "declarator",
    "function_declarator": "declarator",
    "generic_type": "type",
    "init_declarator": "declarator",
    "parenthesized_declarator": "",
    "pointer_declarator": "declarator",
    "pointer_type": "",
    "qualified_identifier": "name",
    "reference_declarator": "",
    "reference_type": "type",
    "scope_resolution": "name",
    "scoped_type_identifier": "name",
    "template_function": "name",
    "template_type": "name",
}


class _Span(NamedTuple):
    start: int
    end: int
    kind: str
    captures: dict[str, list[Node]]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def field(node: Node, name: str) -> str:
    """The text of the child that is `node`'s field `name`, or ""."""
    return text_of(node.child_by_field_name(name))


def outline(matches: list[tuple[int, dict[str, list[Node]]]]) -> list[Symbol]:
    """The symbols in `matches`, in the order of the file."""
    symbols = []
    enclosing: list[tuple[_Span, str]] = []
    hiding: _Span | None = None
    for span in _spans(matches):
        # The names of one declaration share its span, and are not inside each other.
        if hiding and span.start < hiding.end and span[:2] != hiding[:2]:
            continue
        if span.kind in _HIDING:
            hiding = span
        if span.kind in ("local", "ignored"):
            continue
        while enclosing and (enclosing[-1][0].end <= span.start or enclosing[-1][0][:2] == span[:2]):
            enclosing.pop()
        name, parent = _names(span.captures)
        owners = _OWNING + _VALUES if span.kind == "method" else _OWNING
        parent = parent or next((owner for outer, owner in reversed(enclosing) if outer.kind in owners), "")
        enclosing.append((span, name))
        if span.kind != "scope" and name not in ("", "_") and name.isprintable():
            node = span.captures[span.kind][0]
            first = node.start_point[0] + 1
            row, column = node.end_point
            last = row + 1 if column else row
            symbols.append(Symbol(name, _kind(span.kind, name, parent), first, max(first, last), parent))
    return symbols


def _spans(matches: list[tuple[int, dict[str, list[Node]]]]) -> list[_Span]:
    """One span for each name and each local region, outer ones first."""
    named: dict[int, _Span] = {}
    regions: dict[str, set[tuple[int, int]]] = {"local": set(), "open": set()}
    for _, captures in sorted(matches, key=lambda match: match[0]):
        kind = next(key for key in captures if key not in ("name", "parent") and key[0] != "_")
        extent = captures[kind][0].byte_range
        if kind in regions:
            regions[kind].add(extent)
        elif (position := captures["name"][0].start_byte) not in named:
            named[position] = _Span(*extent, kind, captures)
    spans = [*named.values(), *(_Span(*extent, "local", {}) for extent in regions["local"] - regions["open"])]
    return sorted(spans, key=lambda span: (span.start, -span.end))


def _names(captures: dict[str, list[Node]]) -> tuple[str, str]:
    """A definition's name, and the parent that it states itself."""
    name, parent = _unwrapped(captures["name"][0])
    if "parent" in captures:
        parent = _unwrapped(captures["parent"][0])[0]
    return name, parent


def _unwrapped(node: Node) -> tuple[str, str]:
    """The bare name in `node`, and the `A` of a C++ `A::name`."""
    qualifier = ""
    while (field_name := _WRAPPERS.get(node.type)) is not None:
        if node.type == "qualified_identifier":
            qualifier = field(node, "scope").partition("<")[0]
        inner = node.child_by_field_name(field_name) if field_name else next(reversed(node.named_children), None)
        if inner is None:
            return "", ""
        node = inner
    return (text_of(node).strip("\"':") if node.end_byte - node.start_byte <= MAX_NAME else ""), qualifier


def _kind(kind: str, name: str, parent: str) -> str:
    if kind in ("function", "method"):
        return "method" if parent else "function"
    return "constant" if kind == "variable" and name.isupper() else kind
