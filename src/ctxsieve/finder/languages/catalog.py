"""The languages, as data."""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    extensions: str
    grammar: str  # module:function
    queries: str  # files in queries/; where two patterns define one name, the earlier wins
    family: str  # the module here whose `read` reads imports and whose `Links` resolves them


LANGUAGES = {
    "python": Language("py pyi pyw", "tree_sitter_python:language", "python", "python"),
    "javascript": Language("js jsx mjs cjs", "tree_sitter_javascript:language", "javascript ecmascript", "ecmascript"),
    "typescript": Language(
        "ts mts cts", "tree_sitter_typescript:language_typescript", "typescript ecmascript", "ecmascript"
    ),
    "tsx": Language("tsx", "tree_sitter_typescript:language_tsx", "tsx typescript ecmascript", "ecmascript"),
    "go": Language("go", "tree_sitter_go:language", "go", "go"),
}
_BY_EXTENSION = {extension: name for name, language in LANGUAGES.items() for extension in language.extensions.split()}


def language_of(path: str) -> str:
    """The name of the language that `path` is written in, or ""."""
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower(), "") if dot else ""


def family_of(path: str) -> str:
    """The family of the language that `path` is written in, or ""."""
    name = language_of(path)
    return name and LANGUAGES[name].family
