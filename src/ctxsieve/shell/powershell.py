"""Every command that a PowerShell script holds, however deeply it is nested.

Expressions are not evaluated, and what a method of .NET does is not known. What cannot be read is reported.
"""

import re

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.lexer import MAX_CHARACTERS, UNKNOWN_TEXT, ScriptError

# PowerShell takes curly quotes for quotes, and long dashes for hyphens.
_PLAIN_MARKS = str.maketrans("‘’‚‛“”„–—―\r", "''''\"\"\"---\n")
_BLANK = lazy(r"(?:[^\S\n]|,[\s,]*|`\n|<#[\s\S]*?#>|#[^\n]*)*")
_REDIRECT = lazy(r"([\d*]?)(>>?)(&\d)?")
_PLAIN = lazy(r"""[^\s,;|&(){}'"`$@]+""")
_NAME = lazy(r"[\w:.\[\]]+")
_LITERAL = lazy(r"@'[ \t]*\n(?:([\s\S]*?)\n)??'@|'((?:[^']|'')*+)'")
_HERE_STRING = lazy(r'@"[ \t]*(?=\n)')
_QUOTED_TEXT = lazy(r"""[^"`$\n]+|[\s\S]""")
_VARIABLE = lazy(r"\$(?:\{([^}]*)\}|((?:\w+:)?\w+|[?^$]))")
_TARGET = r"(?:\[[\w.\[\]]+\] *)?(\$[\w:{}]++)[\w.$'\"\[\]]*+"
_ASSIGNMENT = lazy(rf"{_TARGET}[ \t]*=\s*")
_ASSIGNING_SIGN = lazy(r"[-+*/%?]{0,2}=\s*")
_KEY = lazy(r"""(?:[\w.-]+|'[^']*'|"[^"$]*")[ \t]*=\s*""")
_KEYWORD = lazy(r"(?i)(?:return|throw|\$\w+\s+in)\s+")
_EXPRESSION = lazy(r"""['"$(\[{@!+-]|[\d.]*\d(?![\w\\/])""")
_BLOCK_KEYWORDS = (
    "if elseif else for foreach while do switch try catch finally trap function filter begin process end".split()
)
_GROUPS = {"(": ")", "$(": ")", "@(": ")", "{": "}", "@{": "}"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KNOWN_VARIABLES = {"null": "/dev/null", "pwd": ".", "home": "~", "env:userprofile": "~"}


class Stage:
    """One part of a pipeline: a command with its arguments, or an expression."""

    def __init__(self, is_expression: bool) -> None:
        self.is_expression = is_expression
        self.words: list[str] = []  # without quotes, and with the value of a variable that was given a plain string
        self.outputs: list[tuple[str, str]] = []  # `>` or `>>`, and the file that standard output goes to

    @property
    def is_method(self) -> bool:
        """Is it such as `[IO.File]::Delete(path)`? Its words are then the method and its arguments."""
        return self.is_expression and any(word[:1] == "[" and "]::" in word for word in self.words[:1])


def pipelines(script: str) -> tuple[list[list[Stage]], str]:
    """The pipelines of `script`, inner ones first, and the reason why the rest cannot be read, if there is one."""
    reader = _Reader(script[:MAX_CHARACTERS].replace("\r\n", "\n").translate(_PLAIN_MARKS))
    try:
        reader.statements("")
    except ScriptError as error:
        return reader.found, str(error)
    except RecursionError:
        return reader.found, "it is nested too deeply"
    return reader.found, f"it has more than {MAX_CHARACTERS:,} characters" if len(script) > MAX_CHARACTERS else ""


class _Reader:
    def __init__(self, text: str) -> None:
        self.found: list[list[Stage]] = []
        self._text = text
        self._position = 0
        self._variables = dict(_KNOWN_VARIABLES)

    def statements(self, opener: str) -> list[str]:
        """Read up to and including what closes `opener`. Returns the words of the last statement."""
        closer = _GROUPS.get(opener, "")
        words: list[str] = []
        while True:
            self._take(_BLANK)
            if self._position >= len(self._text) and not closer:
                return words
            if self._position >= len(self._text):
                raise ScriptError(f"a {closer} is missing")
            if end := self._skip(")", "}"):
                if end != closer:
                    raise ScriptError(f"a {end} closes nothing")
                return words
            if not (self._skip(";", "\n", "&&", "||") or self._take(_KEY if opener == "@{" else _KEYWORD)):
                words = self._statement()

    def _statement(self) -> list[str]:
        assigned = []
        while assignment := self._take(_ASSIGNMENT):
            assigned.append(assignment[1][1:].strip("{}").lower())
        pipeline = [self._stage()]
        while not self._text.startswith("||", self._position) and self._skip("|"):
            while self._take(_BLANK) and self._skip("\n"):
                pass
            pipeline.append(self._stage())
        first = pipeline[0]
        is_value = first.is_expression and len(pipeline) == 1 and not first.outputs
        if first.is_method or not is_value:
            self.found.append(pipeline)
        for name in assigned:
            # It may be set in a branch or a loop, so only its first value is believed, and only until its next.
            is_known = is_value and not first.is_method and len(first.words) == 1 and name not in self._variables
            self._variables[name] = first.words[0] if is_known else UNKNOWN_TEXT
        return first.words if is_value and not first.is_method else [UNKNOWN_TEXT]

    def _stage(self) -> Stage:
        is_called = self._skip("&", ". ")
        self._take(_BLANK)
        is_block = self._text.startswith("{", self._position)
        stage = Stage(is_block if is_called else bool(_EXPRESSION.match(self._text, self._position)))
        if is_called and self._text.startswith("$", self._position):
            self._word()
            stage.words.append(UNKNOWN_TEXT)  # which program runs is not guessed from a variable
        while self._take(_BLANK):
            if redirect := self._take(_REDIRECT):
                file = "" if redirect[3] else self._take(_BLANK) and self._word()
                if file and redirect[1] in ("", "1", "*"):
                    stage.outputs.append((redirect[2], file))
            elif stage.is_method and len(stage.words) == 1 and self._skip("("):
                stage.words += self.statements("(")
            elif stage.is_expression and self._take(_ASSIGNING_SIGN):
                break  # what is assigned is a statement of its own
            elif (word := self._word()) is None:
                break
            else:
                stage.words.append("Where-Object" if word == "?" and not stage.words else word)
                if self._text[self._position - 1 : self._position] == "}" and stage.words[0].lower() in _BLOCK_KEYWORDS:
                    break  # the next statement may follow at once
        return stage

    def _word(self) -> str | None:
        """The next word, or None if an operator or the end comes next."""
        if opener := self._skip("(", "@(", "{", "@{"):
            self.statements(opener)
            self._take(_NAME)  # a property of the result
            return UNKNOWN_TEXT
        if self._text.startswith(("'", '"'), self._position):
            return self._part()  # a word that starts with a quote ends with it
        parts = []
        while (part := self._part()) is not None:
            parts.append(part)
        return "".join(parts) if parts else None

    def _part(self) -> str | None:
        if plain := self._take(_PLAIN):
            return plain[0]
        if literal := self._take(_LITERAL):
            return literal[1] or (literal[2] or "").replace("''", "'")
        if self._take(_HERE_STRING):
            return self._interpolated('\n"@').removeprefix("\n")
        if self._skip('"'):
            return self._interpolated('"')
        if self._skip("'", "@'"):
            raise ScriptError("a quote is not closed")
        if self._text.startswith(("`\n", "@(", "@{"), self._position):
            return None
        if self._skip("@"):
            return UNKNOWN_TEXT if self._text[self._position - 2].isspace() and self._take(_NAME) else "@"
        return self._expansion()

    def _interpolated(self, closer: str) -> str:
        parts = []
        while True:
            if closer == '"' and self._skip('""'):
                parts.append('"')
            elif self._skip(closer):
                return "".join(parts)
            elif (part := self._expansion()) is not None:
                parts.append(part)
            elif text := self._take(_QUOTED_TEXT):
                parts.append(text[0])
            else:
                raise ScriptError("a quote is not closed")

    def _expansion(self) -> str | None:
        if self._skip("`"):
            self._position += 1
            escaped = self._text[self._position - 1 : self._position]
            return _ESCAPES.get(escaped, escaped)
        if self._skip("$("):
            self.statements("$(")
            return UNKNOWN_TEXT
        if variable := self._take(_VARIABLE):
            return self._variables.get((variable[1] or variable[2] or "").lower(), UNKNOWN_TEXT)
        return self._skip("$") or None

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._position):
            self._position = match.end()
        return match

    def _skip(self, *marks: str) -> str:
        """Skip the first of `marks` that comes next, and return it."""
        mark = next((mark for mark in marks if self._text.startswith(mark, self._position)), "")
        self._position += len(mark)
        return mark
