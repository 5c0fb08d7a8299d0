"""The table of languages: their extensions, grammars, queries and resolvers."""

from typing import NamedTuple


class Language(NamedTuple):
    extensions: str
    grammar: str  # module:function
    queries: str  # files in queries/; where two patterns define one name, the earlier wins
    family: str  # the module here whose `read` reads imports and whose `Resolver` resolves them
    rewrite: tuple[str, str] | None = None  # a pattern that the grammar misreads, and its replacement


# `class EXPORT Name {` loses its macro.
_EXPORT_MACRO = (r"\b(class|struct) [A-Z][A-Z0-9_]+ (?!final\b)(?=\w+(?: final)?\s*(?:\{|:[^:]))", r"\1 ")
# `class A { fun f() }` gets a semicolon, without which the rest of the file is lost.
_ONE_LINE_BODY = (r"(?m)\b((?:class|interface|object)\b[^{\n]{0,200}\{ [^\n]{1,200}) \}(?=\r?$)", r"\1; }")

LANGUAGES = {
    "python": Language("py pyi pyw", "tree_sitter_python:language", "python", "python"),
    "javascript": Language("js jsx mjs cjs", "tree_sitter_javascript:language", "javascript ecmascript", "ecmascript"),
    "typescript": Language(
        "ts mts cts", "tree_sitter_typescript:language_typescript", "typescript ecmascript", "ecmascript"
    ),
    "tsx": Language("tsx", "tree_sitter_typescript:language_tsx", "tsx typescript ecmascript", "ecmascript"),
    "go": Language("go", "tree_sitter_go:language", "go", "go"),
    "rust": Language("rs", "tree_sitter_rust:language", "rust", "rust"),
    "java": Language("java", "tree_sitter_java:language", "java", "jvm"),
    "kotlin": Language("kt kts", "tree_sitter_kotlin:language", "kotlin", "jvm", _ONE_LINE_BODY),
    "c": Language("c", "tree_sitter_c:language", "c", "c"),
    # A .h file may be in either language, and the grammar of C++ reads nearly all of C.
    "cpp": Language("cc cpp cxx h hh hpp hxx", "tree_sitter_cpp:language", "cpp c", "c", _EXPORT_MACRO),
    "csharp": Language("cs", "tree_sitter_c_sharp:language", "csharp", "csharp"),
    "ruby": Language("rb rake gemspec", "tree_sitter_ruby:language", "ruby", "ruby"),
    "php": Language("php", "tree_sitter_php:language_php", "php", "php"),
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
