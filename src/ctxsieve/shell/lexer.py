"""The words of a Bash script: quotes and escapes are removed, and substitutions are entered."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from ctxsieve.core.lazy_regex import lazy

UNKNOWN_TEXT = "\0"  # stands in a word for text that is known only at run time
MAX_CHARACTERS = 400_000

_PLAIN = lazy(r"""[^ \t\n|&;<>()'"`$\\]+""")
_TEXT = lazy(r"""[^"`$\\]+""")
_INERT = lazy(r"""[^<>()[\]}'"`$\\]+""")
_SINGLE = lazy(r"'([^']*)'")
_ANSI = lazy(r"\$'((?:[^'\\]|\\.)*)'", re.S)
_ANSI_ESCAPE = lazy(r"\\(?:x([0-9a-fA-F]{1,2})|(u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|([0-7]{1,3})|(.))", re.S)
_BACKTICKS = lazy(r"`((?:[^`\\]|\\.)*)`", re.S)
_VARIABLE = lazy(r"\$(?:[A-Za-z_]\w*|[0-9@*#?$!-])")
_GROUP_MARKS = ("?", "*", "+", "@", "!")


class ScriptError(Exception):
    """The script cannot be followed past this point."""


class ParseBudget:
    """How much is left to read for one script. Text that is read again, as wrappers and nesting need, counts again."""

    def __init__(self) -> None:
        self._left = MAX_CHARACTERS

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise ScriptError(f"it takes reading more than {MAX_CHARACTERS:,} characters")


class WordReader(ABC):
    """A position in a text. What a substitution holds is left to the subclass."""

    def __init__(self, text: str, allowance: ParseBudget) -> None:
        allowance.spend(len(text))
        self.text, self.at, self.allowance = text, 0, allowance
        self._not_arithmetic: set[int] = set()

    @abstractmethod
    def substitution(self) -> None:
        """Read commands up to and including the `)` that ends them."""

    @abstractmethod
    def script(self) -> None:
        """Read commands up to the end of the text."""

    @abstractmethod
    def inner(self, text: str) -> WordReader:
        """A reader of another text, whose commands count as this one's."""

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip(self, *marks: str) -> str:
        """Pass the first of `marks` that comes next, and return it."""
        for mark in marks:
            if self.text.startswith(mark, self.at):
                self.at += len(mark)
                return mark
        return ""

    def word(self) -> str | None:
        """The next word, or None if an operator or the end comes next."""
        start, parts = self.at, [""]
        while True:
            if plain := self.take(_PLAIN):
                parts.append(plain[0])
                if plain[0].endswith(_GROUP_MARKS) and self.skip("("):  # a pattern such as @(a|b)
                    self._enclosed("(", ")")
                    parts.append(UNKNOWN_TEXT)
            elif self.skip("<(", ">("):
                self.substitution()
                parts.append(UNKNOWN_TEXT)
            elif (part := self._quoted() or self._expansion()) is not None:
                parts.append(part[0])
            else:
                return "".join(parts) if self.at > start else None

    def interpolated(self, closer: str) -> str:
        """Text in double quotes or, with no `closer`, the body of a here-document."""
        parts = []
        while not (self.skip(closer) if closer else self.at >= len(self.text)):
            if self.at >= len(self.text):
                raise ScriptError("a quote is not closed")
            if plain := self.take(_TEXT):
                parts.append(plain[0])
            elif escape := self.skip("\\\n", "\\$", "\\`", "\\\\", "\\" + closer):
                parts.append(escape[-1].strip("\n"))
            else:
                parts.append((self._expansion(closer) or [self.skip("\\", '"')])[0])
        return "".join(parts)

    def arithmetic(self) -> bool:
        """Pass `((...))`. Two subshells that open together are not that."""
        start = self.at
        if start not in self._not_arithmetic and self.skip("(("):
            self._enclosed("(", ")", quoted=True)
            if self.skip(")"):
                return True
            self._not_arithmetic.add(start)
            self.allowance.spend(self.at - start)
        self.at = start
        return False

    def _quoted(self) -> tuple[str] | None:
        if single := self.take(_SINGLE):
            return (single[1],)
        if ansi := self.take(_ANSI):
            return (_ANSI_ESCAPE.sub(_unescaped, ansi[1]),)
        if self.skip('"', '$"'):
            return (self.interpolated('"'),)
        if self.skip("\\"):
            self.at += 1
            return (self.text[self.at - 1 : self.at].strip("\n"),)
        if self.skip("'", "$'"):
            raise ScriptError("a quote is not closed")
        return None

    def _expansion(self, quote: str | None = None) -> tuple[str] | None:
        if ticks := self.take(_BACKTICKS):
            self.inner(re.sub(rf"\\([$`\\{quote or ''}])", r"\1", ticks[1])).script()
        elif self.skip("`", "$\\\n", "${ ", "${\t", "${\n", "${|"):
            raise ScriptError("a substitution is not closed or is of an unknown form")
        elif self.skip("${"):
            self._enclosed("", "}", quoted=quote is not None)
        elif not self.take(_VARIABLE):
            if not self.skip("$"):
                return None
            if self.skip("["):
                self._enclosed("[", "]", quoted=True)
            elif not self.arithmetic():
                if not self.skip("("):
                    return ("$",)
                self.substitution()
        return (UNKNOWN_TEXT,)

    def _enclosed(self, opener: str, closer: str, quoted: bool = False) -> None:
        """Pass text up to the matching `closer`. If it is `quoted`, single quotes stop no substitution."""
        depth = 1
        while depth:
            if self.at >= len(self.text):
                raise ScriptError(f"a {closer} is missing")
            if (mark := self.text[self.at]) in (opener, closer):
                depth += 1 if mark == opener else -1
                self.at += 1
            elif self.take(_INERT):
                continue
            elif quoted and (single := self.take(_SINGLE)):
                self.inner(single[1]).interpolated("")
            elif not quoted and self.skip("<(", ">("):
                self.substitution()
            elif not (self._quoted() or self._expansion('"' if quoted else None)):
                self.at += 1


def _unescaped(escape: re.Match[str]) -> str:
    if escape[4]:
        return {"n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}.get(escape[4], UNKNOWN_TEXT)
    code = int(escape[3], 8) & 0xFF if escape[3] else int(escape[1] or escape[2][1:], 16)
    return chr(code) if code < 0xD800 else UNKNOWN_TEXT
