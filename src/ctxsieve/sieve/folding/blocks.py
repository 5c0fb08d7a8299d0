"""Finding the function bodies and long comments of a source file, from its text alone.

It reads indentation, not syntax, so that it costs a hook a few milliseconds. A mistake folds a little more or
less than it should; it never changes a line or its number.
"""

from ctxsieve.core.filetypes import EXTENSIONS_BY_SYNTAX, extension
from ctxsieve.core.lazy_regex import lazy


class Language:
    def __init__(self, comments: tuple[str, ...], quotes: tuple[str, ...], braces: bool) -> None:
        self.comments = comments  # how a line of a comment starts
        self.quotes = quotes  # what opens and closes a string that may span lines
        self.braces = braces


_C_COMMENTS = ("//", "/*", "*")
_SYNTAXES = {
    "javascript": Language(_C_COMMENTS, ("`",), braces=True),
    "java": Language(_C_COMMENTS, ('"""',), braces=True),
    "c": Language(_C_COMMENTS, (), braces=True),
    "shell": Language(("#",), (), braces=True),
    "python": Language(("#",), ('"""', "'''"), braces=False),
    "ruby": Language(("#",), ('"""',), braces=False),
    "lua": Language(("--",), (), braces=False),
}
_LANGUAGES = {name: _SYNTAXES[syntax] for syntax, names in EXTENSIONS_BY_SYNTAX.items() for name in names.split()}
INDENTED_TEXT = Language(("#", "//", "--"), (), braces=False)  # for an outline of YAML, SQL, CSS and the like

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
_CONTINUATIONS = ("{", "where", "throws", ":", "->", "extends", "implements")
_MAX_HEADER = 25
_LONG_LITERAL = 30
_MAX_DEPTH = 8


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(extension(path))


class Block:
    """Lines `start` to `end` (exclusive, from 0) can be folded. `header` is where their signature begins."""

    __slots__ = ("end", "header", "name", "start")

    def __init__(self, name: str, header: int, start: int, end: int) -> None:
        self.name = name
        self.header = header
        self.start, self.end = start, end


class Outline:
    def __init__(self, lines: list[str], language: Language) -> None:
        self._lines = lines
        self._language = language
        self._texts = [line.strip() for line in lines]
        self._indents = self._measure()
        self.bodies: list[Block] = []
        self.blocks: list[Block] = []  # functions, and the classes and other blocks that are not inside one
        self.comments: list[Block] = []  # all of each but its first line of text
        self._walk(0, len(lines), 0)

    def _measure(self) -> list[int]:
        """Each line's indentation; -1 where it says nothing of structure, as inside a long string."""
        indents = []
        closing = ""
        for line, text in zip(self._lines, self._texts, strict=True):
            directive = self._language.braces and text[:1] == "#" and "#" not in self._language.comments
            indents.append(-1 if closing or not text or directive else len(line) - len(line.lstrip()))
            if closing or "/*" in text or any(quote in text for quote in self._language.quotes):
                closing = self._still_open(text[:2000], closing)
        return indents

    def _still_open(self, text: str, closing: str) -> str:
        """What must yet be closed after this line: a long string's quote, a comment's end, or nothing."""
        language = self._language
        index = 0
        while True:
            if closing:
                if (index := text.find(closing, index)) < 0:
                    return closing
                index += len(closing)
                closing = ""
            if not (found := _LEXEME.search(text, index)):
                return ""
            index = found.end()
            if found[0] in language.quotes or (found[0] == "/*" and "/*" in language.comments):
                closing = found[0].replace("/*", "*/")
            elif found[0] in language.comments:
                return ""

    def _walk(self, index: int, end: int, depth: int) -> None:
        texts = self._texts
        while index < end:
            if self._indents[index] < 0:
                index += 1
            elif texts[index].startswith(self._language.comments):
                index = self._take_comment(index, end)
            elif texts[index].startswith(('"""', "'''")):
                index = self._take_docstring(index, end)
            else:
                index = self._take_block(index, end, depth)

    def _take_comment(self, start: int, end: int) -> int:
        index = start
        in_block = False
        while index < end and (in_block or self._texts[index].startswith(self._language.comments)):
            in_block = (in_block or self._texts[index].startswith("/*")) and "*/" not in self._texts[index]
            index += 1
        self._note_comment(start, index - 1 if self._texts[index - 1] == "*/" else index)
        return index

    def _take_docstring(self, start: int, end: int) -> int:
        index = start + 1
        while index < end and self._indents[index] < 0:
            index += 1
        self._note_comment(start, max(index for index in range(start, index) if self._texts[index]))
        return index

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
        is_function = _FUNCTION.search(lead)
        is_container = not is_function and _CONTAINER.search(lead) and not self._is_c_function(text)
        # A function that is most of the file is a wrapper round the real ones.
        if is_container or (stop - start) * 2 > len(self._lines) or not (is_function or "(" in text or "=>" in text):
            self.blocks.append(Block("", header, start, stop))
            count = len(self.bodies)
            if depth < _MAX_DEPTH:
                self._walk(start, stop, depth + 1)
            is_literal = not is_container and "=" in text and "type " not in lead and len(self.bodies) == count
            if is_literal and stop - start > _LONG_LITERAL:
                self.bodies.append(Block(_last_word(text.partition("=")[0]), header, start + 5, stop))
        else:
            if self._texts[start].lstrip("r").startswith(('"""', "'''")):
                start = min(stop, self._first_words(start, stop) + 1)
            names = (found[1] or found[2] for found in _NAME.finditer(text))
            self.bodies.append(Block(next((name for name in names if name not in _NOT_NAMES), ""), header, start, stop))
            self.blocks.append(self.bodies[-1])
        return stop

    def _is_c_function(self, header: str) -> bool:
        """`struct item *find(int id) {` only returns a struct."""
        words = header.partition("(")[0].split()
        return "(" in header and len(words) > 2 and words[-3] in ("struct", "union", "enum") and ":" not in words

    def _header_end(self, header: int, end: int) -> int:
        """The last line of a signature, which may be wrapped, or have its brace on a line of its own."""
        texts = self._texts
        brackets = 0
        in_where = False
        for index in range(header, min(end, header + _MAX_HEADER)):
            text = texts[index]
            brackets += text.count("(") - text.count(")")
            # `function f({` opens its parameters, not its body.
            if (text.endswith("{") and not text.endswith("({")) or (brackets <= 0 and text.endswith((";", ":"))):
                return index
            in_where |= text.startswith("where")  # a Rust clause, which runs on to the brace
            continues = in_where or (index + 1 < end and texts[index + 1].startswith(_CONTINUATIONS))
            if brackets <= 0 and not continues:
                return index
        return header

    def _body_end(self, header: int, start: int, end: int) -> int:
        texts = self._texts
        braces = self._language.braces
        indent = self._indents[header]
        stop = start
        for index in range(start, end):
            if 0 <= self._indents[index] <= indent:
                is_label = braces and texts[index].endswith(":") and texts[index][:-1].isidentifier()
                is_label &= index - stop < _MAX_HEADER  # or a file of labels would be read again for each
                may_be_inside = self._indents[index] < indent or not braces
                if not (is_label or (may_be_inside and texts[index].startswith(self._language.comments))):
                    break
            elif braces and texts[index][:1] == "#" and self._indents[index] < 0 and not texts[start - 1].endswith("{"):
                break  # a directive is part of a body only between braces
            elif texts[index]:
                stop = index + 1
        return stop


def _last_word(text: str) -> str:
    return ["", *(word for word in text.replace(":", " ").split()[:3] if word.isidentifier())][-1]
