"""The languages that are folded. Blocks are found by indentation, so little differs between them."""

from __future__ import annotations

from ctxsieve.sieve.filetypes import extension


class Language:
    def __init__(self, comments: tuple[str, ...], quotes: tuple[str, ...], braces: bool) -> None:
        self.comments = comments  # how a line of a comment starts
        self.quotes = quotes  # what opens and closes a string that may span lines
        self.braces = braces


_C = ("//", "/*", "*")
_BY_EXTENSIONS = {
    "go js jsx mjs cjs ts tsx mts cts vue svelte": Language(_C, ("`",), braces=True),
    "java kt kts scala groovy gradle swift dart cs": Language(_C, ('"""',), braces=True),
    "c h cc cpp cxx hh hpp hxx m mm rs zig php sol": Language(_C, (), braces=True),
    "sh bash zsh pl pm ps1 r": Language(("#",), (), braces=True),
    "py pyi pyx": Language(("#",), ('"""', "'''"), braces=False),
    "rb rake ex exs jl": Language(("#",), ('"""',), braces=False),
    "lua": Language(("--",), (), braces=False),
}
_LANGUAGES = {name: language for names, language in _BY_EXTENSIONS.items() for name in names.split()}


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(extension(path))
