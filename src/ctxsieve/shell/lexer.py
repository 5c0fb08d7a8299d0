"""The words of a Bash script: quotes and escapes are removed, and substitutions are entered."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from ctxsieve.core.lazy_regex import lazy

UNKNOWN_TEXT = "\0"  # stands in a word for text that is known only at run time
MAX_CHARACTERS = 400_000

_PLAIN = lazy(r"""[^ \t\n|&;<>()'"`$\\]+""")
_DOUBLE_QUOTED_TEXT = lazy(r"""[^"`$\\]+""")
_ENCLOSED_TEXT = lazy(r"""[^<>()[\]}'"`$\\]+""")
_SINGLE_QUOTED = lazy(r"'([^']*)'")
_ANSI_QUOTED = lazy(r"\$'((?:[^'\\]|\\.)*)'", re.S)
_ANSI_ESCAPE = lazy(r"\\(?:x([0-9a-fA-F]{1,2})|(u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|([0-7]{1,3})|(.))", re.S)
_BACKTICKS = lazy(r"`((?:[^`\\]|\\.)*)`", re.S)
_VARIABLE = lazy(r"\$(?:[A-Za-z_]\w*|[0-9@*#?$!-])")
_GROUP_MARKS = ("?", "*", "+", "@", "!")


class ScriptError(Exception):
    """The script cannot be followed past this point."""


class ParseBudget:
    """How much is left to read for one script. Text that is read again, as wrappers and nesting need, counts again."""

    def __init__(self) -> None:
        self._remaining = MAX_CHARACTERS

    def spend(self, characters: int) -> None:
        self._remaining -= characters
        if self._remaining < 0:
            raise ScriptError(f"it takes reading more than {MAX_CHARACTERS:,} characters")


class WordReader(ABC):
    """Reads words from a text. The subclass reads the commands inside substitutions."""

    def __init__(self, text: str, budget: ParseBudget) -> None:
        budget.spend(len(text))
        self.text = text
        self.position = 0
        self.budget = budget
        self._not_arithmetic: set[int] = set()

    @abstractmethod
    def substitution(self) -> None:
        """Read commands up to and including the `)` that ends them."""

    @abstractmethod
    def script(self) -> None:
        """Read commands up to the end of the text."""

    @abstractmethod
    def reader_for(self, text: str) -> WordReader:
        """A reader of another text, whose commands count as this one's."""

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def skip(self, *marks: str) -> str:
        """Skip the first of `marks` that comes next, and return it."""
        for mark in marks:
            if self.text.startswith(mark, self.position):
                self.position += len(mark)
                return mark
        return ""

    def word(self) -> str | None:
        """The next word, or None if an operator or the end comes next."""
        start = self.position
        parts = []
        while True:
            if plain := self.take(_PLAIN):
                parts.append(plain[0])
                if plain[0].endswith(_GROUP_MARKS) and self.skip("("):  # a pattern such as @(a|b)
                    self._skip_enclosed("(", ")")
                    parts.append(UNKNOWN_TEXT)
            elif self.skip("<(", ">("):
                self.substitution()
                parts.append(UNKNOWN_TEXT)
            elif (part := self._quotation_or_expansion()) is not None:
                parts.append(part)
            else:
                return "".join(parts) if self.position > start else None

    def interpolated(self, closer: str) -> str:
        """Text in double quotes or, with no `closer`, the body of a here-document."""
        parts = []
        while not (self.skip(closer) if closer else self.position >= len(self.text)):
            if self.position >= len(self.text):
                raise ScriptError("a quote is not closed")
            if plain := self.take(_DOUBLE_QUOTED_TEXT):
                parts.append(plain[0])
            elif escape := self.skip("\\\n", "\\$", "\\`", "\\\\", "\\" + closer):
                parts.append(escape[-1].strip("\n"))
            else:
                parts.append(self._expansion(closer) or self.skip("\\", '"'))
        return "".join(parts)

    def skip_arithmetic(self) -> bool:
        """Skip `((...))`, unless it turns out to be two subshells that open together."""
        start = self.position
        if start not in self._not_arithmetic and self.skip("(("):
            self._skip_enclosed("(", ")", quoted=True)
            if self.skip(")"):
                return True
            self._not_arithmetic.add(start)
            self.budget.spend(self.position - start)
        self.position = start
        return False

    def _quotation_or_expansion(self, quote: str | None = None) -> str | None:
        if single := self.take(_SINGLE_QUOTED):
            return single[1]
        if ansi := self.take(_ANSI_QUOTED):
            return _ANSI_ESCAPE.sub(_unescaped, ansi[1])
        if self.skip('"', '$"'):
            return self.interpolated('"')
        if self.skip("\\"):
            self.position += 1
            return self.text[self.position - 1 : self.position].strip("\n")
        if self.skip("'", "$'"):
            raise ScriptError("a quote is not closed")
        return self._expansion(quote)

    def _expansion(self, quote: str | None) -> str | None:
        if ticks := self.take(_BACKTICKS):
            self.reader_for(re.sub(rf"\\([$`\\{quote or ''}])", r"\1", ticks[1])).script()
        elif self.skip("`", "$\\\n", "${ ", "${\t", "${\n", "${|"):
            raise ScriptError("a substitution is not closed or is of an unknown form")
        elif self.skip("${"):
            self._skip_enclosed("", "}", quoted=quote is not None)
        elif not self.take(_VARIABLE):
            if not self.skip("$"):
                return None
            if self.skip("["):
                self._skip_enclosed("[", "]", quoted=True)
            elif not self.skip_arithmetic():
                if not self.skip("("):
                    return "$"
                self.substitution()
        return UNKNOWN_TEXT

    def _skip_enclosed(self, opener: str, closer: str, quoted: bool = False) -> None:
        """Skip text up to the matching `closer`. If it is `quoted`, substitutions run inside single quotes too."""
        depth = 1
        while depth:
            if self.position >= len(self.text):
                raise ScriptError(f"a {closer} is missing")
            if (mark := self.text[self.position]) in (opener, closer):
                depth += 1 if mark == opener else -1
                self.position += 1
            elif self.take(_ENCLOSED_TEXT):
                continue
            elif quoted and (single := self.take(_SINGLE_QUOTED)):
                self.reader_for(single[1]).interpolated("")
            elif not quoted and self.skip("<(", ">("):
                self.substitution()
            elif self._quotation_or_expansion('"' if quoted else None) is None:
                self.position += 1


def _unescaped(escape: re.Match[str]) -> str:
    if escape[4]:
        return {"n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}.get(escape[4], UNKNOWN_TEXT)
    code = int(escape[3], 8) & 0xFF if escape[3] else int(escape[1] or escape[2][1:], 16)
    return chr(code) if code < 0xD800 else UNKNOWN_TEXT
