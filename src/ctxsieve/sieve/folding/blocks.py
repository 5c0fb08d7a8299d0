"""Finding the function bodies and long comments of a source file, from its text alone.

It reads indentation, not syntax, so that it costs a hook a few milliseconds. A mistake folds a little more or
less than it should; it never changes a line or its number.
"""

from __future__ import annotations

from ctxsieve.core.filetypes import EXTENSIONS_BY_SYNTAX, extension
from ctxsieve.core.lazy_regex import lazy


class Language:
    def __init__(self, comments: tuple[str, ...], quotes: tuple[str, ...], braces: bool) -> None:
        self.comments = comments  # how a line of a comment starts
        self.quotes = quotes  # what opens and closes a string that may span lines
        self.braces = braces


_C = ("//", "/*", "*")
_SYNTAXES = {
    "javascript": Language(_C, ("`",), braces=True),
    "java": Language(_C, ('"""',), braces=True),
    "c": Language(_C, (), braces=True),
    "shell": Language(("#",), (), braces=True),
    "python": Language(("#",), ('"""', "'''"), braces=False),
    "ruby": Language(("#",), ('"""',), braces=False),
    "lua": Language(("--",), (), braces=False),
}
_LANGUAGES = {name: _SYNTAXES[syntax] for syntax, names in EXTENSIONS_BY_SYNTAX.items() for name in names.split()}


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(extension(path))


_FUNCTION = lazy(r"\b(?:func|fn|fun|def|defp|defmacro|function|sub)\b(?![.:=,;)\]])")
_CONTAINER = lazy(
    r"\b(?:class|struct|union|interface|enum|trait|impl|namespace|module|defmodule|defimpl|mod|object|protocol"
    r"|extension|record|contract|extern|import|from|use|type)\s+[^\s=(]|\bimpl<"
    r"|^\s*(?:(?:const|var|type|import) \(|(?:if|unless|else|elif|try|except|with)\b"
    r"|(?:\w+\.)?(?:describe|context|suite)\b)"
)
_NAME = lazy(
    r"(?:(?:def|defp|fn|sub|function)\s+(?:self\.)?(\w+))|\b(\w++)\s*+(?:[<\[][^()]{0,160}[>\]])?\s*(?:=[^=(]*)?\("
)
# What opens a long string or a comment; and short strings and regular expressions, in which those mean nothing.
_LEXEME = lazy(
    r"\"{3}|'{3}|`|/\*|//|#|(?<!\\)(?:\"(?:[^\"\\]|\\.)*+\"|'(?:[^'\\]|\\.)*+')"
    r"|(?<=[(=,:] )/(?:[^/\\]|\\.)++/|(?<=\()/(?:[^/\\]|\\.)++/"
)
_NOT_NAMES = ("func", "function", "async", "pub", "fun")
_HEADER_GOES_ON = ("{", "where", "throws", ":", "->", "extends", "implements")
_MAX_HEADER = 25
_LONG_LITERAL = 30
_MAX_DEPTH = 8


class Block:
    """Lines `start` to `end` (exclusive, from 0) can be folded. `header` is where their signature begins."""

    __slots__ = ("end", "header", "name", "start")

    def __init__(self, name: str, header: int, start: int, end: int) -> None:
        self.name, self.header, self.start, self.end = name, header, start, end


class Outline:
    def __init__(self, lines: list[str], language: Language) -> None:
        self._lines, self._language = lines, language
        self._texts = [line.strip() for line in lines]
        self._indents = self._measure()
        self.bodies: list[Block] = []
        self.comments: list[Block] = []  # all of each but its first line of text
        self._walk(0, len(lines), 0)

    def _measure(self) -> list[int]:
        """Each line's indentation; -1 where it says nothing of structure, as inside a long string."""
        indents, closing = [], ""
        for line, text in zip(self._lines, self._texts, strict=True):
            directive = self._language.braces and text[:1] == "#" and "#" not in self._language.comments
            indents.append(-1 if closing or not text or directive else len(line) - len(line.lstrip()))
            if closing or "/*" in text or any(quote in text for quote in self._language.quotes):
                closing = self._still_open(text[:2000], closing)
        return indents

    def _still_open(self, text: str, closing: str) -> str:
        """What must yet be closed after this line: a long string's quote, a comment's end, or nothing."""
        at, language = 0, self._language
        while True:
            if closing:
                if (at := text.find(closing, at)) < 0:
                    return closing
                at, closing = at + len(closing), ""
            if not (found := _LEXEME.search(text, at)):
                return ""
            at = found.end()
            if found[0] in language.quotes or (found[0] == "/*" and "/*" in language.comments):
                closing = found[0].replace("/*", "*/")
            elif found[0] in language.comments:
                return ""

    def _walk(self, at: int, end: int, depth: int) -> None:
        texts = self._texts
        while at < end:
            if self._indents[at] < 0:
                at += 1
            elif texts[at].startswith(self._language.comments):
                at = self._take_comment(at, end)
            elif texts[at].startswith(('"""', "'''")):
                at = self._take_docstring(at, end)
            else:
                at = self._take_block(at, end, depth)

    def _take_comment(self, start: int, end: int) -> int:
        at = start
        in_block = False
        while at < end and (in_block or self._texts[at].startswith(self._language.comments)):
            in_block = (in_block or self._texts[at].startswith("/*")) and "*/" not in self._texts[at]
            at += 1
        self._note_comment(start, at - (self._texts[at - 1] == "*/"))
        return at

    def _take_docstring(self, start: int, end: int) -> int:
        at = start + 1
        while at < end and self._indents[at] < 0:
            at += 1
        self._note_comment(start, max(index for index in range(start, at) if self._texts[index]))
        return at

    def _note_comment(self, start: int, end: int) -> None:
        first = self._first_words(start, end)
        if first + 1 < end:
            self.comments.append(Block("", start, first + 1, end))

    def _first_words(self, start: int, end: int) -> int:
        for index in range(start, end):
            if any(map(str.isalpha, self._texts[index].removeprefix("/// <summary>").removeprefix('r"""'))):
                return index
        return end

    def _take_block(self, header: int, end: int, depth: int) -> int:
        start = self._header_end(header, end) + 1
        stop = self._body_end(header, start, end)
        if stop == start:
            return start
        text = " ".join(self._texts[header:start])[:600]
        lead = text.partition("(")[0] + "("
        named = _FUNCTION.search(lead)
        holds = not named and _CONTAINER.search(lead) and not self._is_c_function(text)
        # A function that is most of the file is a wrapper round the real ones.
        if holds or (stop - start) * 2 > len(self._lines) or not (named or "(" in text or "=>" in text):
            count = len(self.bodies)
            if depth < _MAX_DEPTH:
                self._walk(start, stop, depth + 1)
            if (
                not holds
                and "=" in text
                and "type " not in lead
                and len(self.bodies) == count
                and stop - start > _LONG_LITERAL
            ):
                self.bodies.append(Block(_last_word(text.partition("=")[0]), header, start + 5, stop))
        else:
            if self._texts[start].lstrip("r").startswith(('"""', "'''")):
                start = min(stop, self._first_words(start, stop) + 1)
            names = (found[1] or found[2] for found in _NAME.finditer(text))
            self.bodies.append(Block(next((name for name in names if name not in _NOT_NAMES), ""), header, start, stop))
        return stop

    def _is_c_function(self, header: str) -> bool:
        """`struct item *find(int id) {` only returns a struct."""
        words = header.partition("(")[0].split()
        return "(" in header and len(words) > 2 and words[-3] in ("struct", "union", "enum") and ":" not in words

    def _header_end(self, header: int, end: int) -> int:
        """The last line of a signature, which may be wrapped, or have its brace on a line of its own."""
        texts, brackets, bounds = self._texts, 0, False
        for at in range(header, min(end, header + _MAX_HEADER)):
            text = texts[at]
            brackets += text.count("(") - text.count(")")
            # `function f({` opens its parameters, not its body.
            if (text.endswith("{") and not text.endswith("({")) or (brackets <= 0 and text.endswith((";", ":"))):
                return at
            bounds |= text.startswith("where")  # a Rust clause, which runs on to the brace
            if brackets <= 0 and not (bounds or (at + 1 < end and texts[at + 1].startswith(_HEADER_GOES_ON))):
                return at
        return header

    def _body_end(self, header: int, start: int, end: int) -> int:
        indent, texts, stop = self._indents[header], self._texts, start
        for at in range(start, end):
            if 0 <= self._indents[at] <= indent:
                is_label = self._language.braces and texts[at].endswith(":") and texts[at][:-1].isidentifier()
                is_label &= at - stop < _MAX_HEADER  # or a file of labels would be read again for each
                if not (is_label or (texts[at].startswith(self._language.comments) and self._indents[at] < indent)):
                    break
            elif texts[at][:1] == "#" and self._indents[at] < 0 and not texts[start - 1].endswith("{"):
                break  # a directive is part of a body only between braces
            elif texts[at]:
                stop = at + 1
        return stop


def _last_word(text: str) -> str:
    return ["", *(word for word in text.replace(":", " ").split()[:3] if word.isidentifier())][-1]
