"""Source text as a syntax tree, in bounded time."""

from __future__ import annotations

import re
import time
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.finder.languages.catalog import LANGUAGES

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Language, Node, Tree

# Some grammars take quadratic time on garbage. A file gets this much processor time, and more by its size.
SECONDS = 0.5
SECONDS_PER_MB = 10
_PIECE_BYTES = 4096
# Recovering from this many unclosed `<` takes gigabytes, in one step that cannot be stopped.
_MAX_OPEN = 300
_CLOSER = lazy(rb"[>;{}]|\n\r?\n")


@cache
def grammar(language: str) -> Language:
    from tree_sitter import Language

    module, function = LANGUAGES[language].grammar.split(":")
    return Language(getattr(import_module(module), function)())


def source_of(language: str, text: str) -> bytes:
    """What the grammar is given for `text`. Every line keeps its number."""
    if rewrite := LANGUAGES[language].rewrite:
        text = re.sub(*rewrite, text)
    return text.removeprefix("\ufeff").encode("utf-8", "replace")


def syntax_tree(language: str, source: bytes) -> Tree | None:
    """None if it takes too long. The lexer never calls the progress callback, so its input is cut off too."""
    from tree_sitter import Parser

    if source.count(b"<") > _MAX_OPEN and any(part.count(b"<") > _MAX_OPEN for part in _CLOSER.split(source)):
        return None
    end = time.thread_time() + SECONDS + SECONDS_PER_MB * len(source) / 1e6
    is_parsing = True

    def is_late(*_: object) -> bool:
        return is_parsing and time.thread_time() > end

    def piece(offset: int, _: object) -> bytes:
        return b"" if is_late() else source[offset : offset + _PIECE_BYTES]

    try:
        tree = Parser(grammar(language)).parse(piece, progress_callback=is_late)
    except ValueError:
        return None
    if is_late():
        return None
    is_parsing = False  # nodes get their text from `piece` too
    return tree


def upwards(node: Node | None) -> Iterator[Node]:
    """`node`, its parent, and so on up to the root."""
    while node:
        yield node
        node = node.parent
