"""Where a source file calls a name, or uses it in another way.

The name is searched for as text, and each hit is judged by its place in the syntax tree. A query would take a hook
longer to compile than the file takes to parse. A place is written `parent.field`: the type of a node's parent, and
the field that the node fills, which is `first` or `last` where the grammar has no name for it.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.finder.languages.catalog import LANGUAGES
from ctxsieve.finder.languages.model import Use
from ctxsieve.finder.languages.symbols import field, text_of
from ctxsieve.finder.languages.trees import source_of, syntax_tree, upwards

if TYPE_CHECKING:
    from tree_sitter import Node


class _Syntax(NamedTuple):
    calls: str  # the places of what is called
    wrappers: str  # the places from which a name stands for its parent too, as `b` does for `a.b`
    imports: str  # the types of the statements that import or export
    calling_members: str = ""  # each `m` for which `name.m(…)` calls `name`


_BY_FAMILY = {
    "python": _Syntax(
        "call.function decorator.middle decorator.last",
        "attribute.attribute dotted_name.last list_splat.last",
        "import_statement import_from_statement",
    ),
    "ecmascript": _Syntax(
        "call_expression.function new_expression.constructor decorator.last jsx_opening_element.name "
        "jsx_self_closing_element.name",
        "member_expression.property non_null_expression.first await_expression.last generic_type.name "
        "nested_type_identifier.name",
        "import_statement export_clause object_pattern",
        "call apply",
    ),
    "go": _Syntax(
        "call_expression.function type_conversion_expression.type composite_literal.type",
        "selector_expression.field qualified_type.name generic_type.type index_expression.operand",
        "import_declaration",
    ),
    "rust": _Syntax(
        "call_expression.function macro_invocation.macro struct_expression.name",
        "field_expression.field scoped_identifier.name scoped_type_identifier.name generic_function.function",
        "use_declaration",
    ),
    "jvm": _Syntax(
        "method_invocation.name object_creation_expression.type call_expression.first constructor_invocation.first "
        "infix_expression.middle marker_annotation.name annotation.name",
        "scoped_type_identifier.last generic_type.first navigation_expression.last user_type.last user_type.first "
        "unary_expression.argument qualified_identifier.last",
        "import_declaration import package_declaration package_header",
    ),
    "c": _Syntax(
        "call_expression.function new_expression.type compound_literal_expression.type",
        "field_expression.field qualified_identifier.name template_function.name template_method.name "
        "template_type.name",
        "using_declaration",
    ),
    "csharp": _Syntax(
        "invocation_expression.function object_creation_expression.type attribute.name",
        "member_access_expression.name member_binding_expression.name conditional_access_expression.last "
        "generic_name.first qualified_name.name",
        "using_directive",
    ),
    "ruby": _Syntax("call.method", "scope_resolution.name", "", "new"),
    "php": _Syntax(
        "function_call_expression.function member_call_expression.name nullsafe_member_call_expression.name "
        "scoped_call_expression.name object_creation_expression.middle object_creation_expression.last",
        "qualified_name.last",
        "namespace_use_declaration",
    ),
}
_NAMES = ("identifier", "constant", "name")  # how the type of a name's node ends
# How a place ends in which a name is given to something, as opposed to being used.
_NAMING = (".name", ".declarator", ".key", ".pattern", "assignment.left", "assignment_expression.left")
_SEPARATORS = (".", "?.", "&.", "->", "?->", "::", "\\", "optional_chain")
_MAX_HITS = 1000  # in one file; finding a node's parent takes time in proportion to its depth


def uses_of(name: str, language: str, text: str) -> list[Use] | None:
    """The uses of `name` and of what it is imported as, by line. None if the file is too much work."""
    source = source_of(language, text)
    if len(_hits(name, source)) > _MAX_HITS or not (tree := syntax_tree(language, source)):
        return None
    syntax = _BY_FAMILY[LANGUAGES[language].family]
    nodes = _nodes_spelt(name, tree.root_node, source)
    for alias in {_alias(node, syntax) for node in nodes} - {"", name}:
        nodes += _nodes_spelt(alias, tree.root_node, source)
    variable_scopes = set()
    found = []
    for node in nodes:
        is_call = _is_called(node, syntax)
        is_use = is_call or not (_is_naming(node, syntax) or _is_imported(node, syntax))
        # In Ruby a bare name is a call, unless its method has a variable of that name.
        if language == "ruby" and not is_call and node.type == "identifier":
            if not is_use and not _place(node).endswith("method.name"):
                variable_scopes.add(_ruby_method(node))
            is_use = is_call = is_use and _ruby_method(node) not in variable_scopes
        if is_use:
            found.append(Use(node.start_point[0] + 1, is_call, _receiver(node, syntax)))
    return sorted(found)


def _hits(name: str, source: bytes) -> list[tuple[int, int]]:
    spans = (hit.span() for hit in re.finditer(re.escape(name.encode()) + rb"(?!\w)", source))
    return [(start, end) for start, end in spans if not source[start - 1 : start].replace(b"_", b"a").isalnum()]


def _nodes_spelt(name: str, root: Node, source: bytes) -> list[Node]:
    """Hits in comments and strings fall away here, since no node of a name lies there."""
    hits = (root.descendant_for_byte_range(*span) for span in _hits(name, source))
    return [node for node in hits if node and node.type.endswith(_NAMES) and text_of(node).lstrip("#") == name]


def _place(node: Node) -> str:
    if not (parent := node.parent):
        return ""
    index = parent.children.index(node)
    position = "last" if index == parent.child_count - 1 else "middle" if index else "first"
    return f"{parent.type}.{parent.field_name_for_child(index) or position}"


def _wrapped(node: Node, syntax: _Syntax) -> list[Node]:
    """`node` and the nodes that it stands for, such as `b`, `a.b` and `a.b<T>`."""
    nodes = [node]
    while (parent := nodes[-1].parent) and _place(nodes[-1]) in syntax.wrappers.split():
        nodes.append(parent)
    return nodes


def _is_called(node: Node, syntax: _Syntax) -> bool:
    whole = _wrapped(node, syntax)[-1]
    if _place(whole) in syntax.calls.split():
        return True
    if not (parent := whole.parent):
        return False
    if parent.type == "token_tree":  # Rust's grammar leaves the arguments of a macro unparsed
        return text_of(node.next_sibling).startswith("(") and text_of(node.prev_sibling) not in ("fn", "struct")
    return (field(parent, "property") or field(parent, "method")) in syntax.calling_members.split()


def _is_naming(node: Node, syntax: _Syntax) -> bool:
    place = _place(_wrapped(node, syntax)[-1])
    return place.endswith(_NAMING) or "parameters." in place or place.startswith(("variable_name.", "alias."))


def _is_imported(node: Node, syntax: _Syntax) -> bool:
    types = syntax.imports.split()
    return any(outer.type in types for outer in upwards(node))


def _alias(node: Node, syntax: _Syntax) -> str:
    """The `b` of `import a as b`, or ""."""
    keyword = _wrapped(node, syntax)[-1].next_sibling
    return text_of(keyword.next_sibling) if keyword and keyword.type == "as" and _is_imported(node, syntax) else ""


def _ruby_method(node: Node) -> Node | None:
    return next((outer for outer in upwards(node) if outer.type in ("method", "singleton_method")), None)


def _receiver(node: Node, syntax: _Syntax) -> str:
    for wrapped in _wrapped(node, syntax):
        if (separator := wrapped.prev_sibling) and separator.type in _SEPARATORS:
            word = re.split(r"[.:\\$]", text_of(separator.prev_sibling)[-200:])[-1]
            return word if word.isidentifier() else "?"
    return ""
