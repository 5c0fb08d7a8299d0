"""Every simple command that a Bash script holds, however deeply it is nested.

The scanner makes a quick guess at a line. This parser serves permission rules, so it reports what it cannot read.
"""

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.lexer import UNKNOWN_TEXT, ParseBudget, ScriptError, WordReader

_BLANK = lazy(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_COMMENT = lazy(r"(?:\s|\\\n)*#")
_REDIRECT = lazy(r"(\d+|\{\w+\})?(<<<|<<-?|<>|[<>]&|>>|>\||[<>](?!\())|(&>>?)")
_ASSIGNMENT = lazy(r"[A-Za-z_]\w*(?:\[[^\]]*\]+)?\+?=")
_NO_PARAMETERS = lazy(r"\([ \t]*\)")
_TIME_OPTIONS = lazy(r"(?:[ \t]+(?:-p|--)(?=\s))*")
_COMPOUND = lazy(r"\s*(?:[({!]|\[\[|(?:if|for|while|until|case|select|time)\s)")
_LINE = lazy(r"[^\n]*\n?")
_CONTINUED_LINE = lazy(r"(?:[^\n\\]|\\[\s\S]?)*\n?")
_TEST_OPERATORS = ("(#", "|#", *"|&<>()")  # in a regular expression, a # starts no comment
_CLOSERS = {"if": "fi", "do": "done", "{": "}", "case": "esac"}
_JOINERS = frozenset(["then", "elif", "else", "while", "until", "!", "coproc"])


class SimpleCommand:
    """A program with its arguments."""

    def __init__(self, source: str = "", words: list[str] | None = None, stdin: str = UNKNOWN_TEXT) -> None:
        self.source = source  # as it is written
        self.words = words or []
        self.stdin = stdin  # the text of its here-document or here-string
        self.reads: list[str] = []  # files after `<`


def commands(script: str, budget: ParseBudget) -> tuple[list[SimpleCommand], str]:
    """The commands of `script`, and the reason why the rest of it cannot be read, if there is one."""
    found: list[SimpleCommand] = []
    try:
        _Reader(script, found, budget).script()
    except ScriptError as error:
        return found, str(error)
    except RecursionError:
        return found, "it is nested too deeply"
    return found, ""


class _Reader(WordReader):
    def __init__(self, text: str, found: list[SimpleCommand], budget: ParseBudget) -> None:
        super().__init__(text, budget)
        self._found = found
        self._heredocs: list[tuple[SimpleCommand, str, bool, bool]] = []  # command, delimiter, is quoted, drops tabs
        self._substitutions = 0  # how many are open

    def reader_for(self, text: str) -> WordReader:
        return _Reader(text, self._found, self.budget)

    def script(self) -> None:
        self._command_list("")

    def substitution(self) -> None:
        pending = self._heredocs
        self._heredocs = []
        self._substitutions += 1
        self._command_list(")")
        self._substitutions -= 1
        if self._heredocs:
            raise ScriptError("a here-document has no body")
        self._heredocs = pending

    def _command_list(self, closer: str) -> None:
        """Read commands up to and including `closer`, which is empty for the end of the text."""
        while True:
            self._skip_space()
            if self.position >= len(self.text):
                if closer:
                    raise ScriptError(f"a {closer} is missing")
                return
            if closer == "esac" and self.skip(";;&", ";;", ";&"):
                end = self._case_patterns()
            elif self.skip("&&", "||", "|&", "|", ";", "&") or self.skip_arithmetic():
                continue
            elif self.skip("(", "!("):
                self._command_list(")")
                continue
            else:
                end = self.skip(")") or self._command()
            if end and end != closer:
                raise ScriptError(f"a {end} closes nothing")
            if end:
                return

    def _command(self) -> str:
        """Read a simple command or a keyword's construct. Returns the keyword if it is a closing one."""
        start = end = self.position
        command = SimpleCommand()
        while True:
            self.take(_BLANK)
            is_first = self.position == start
            if redirect := self.take(_REDIRECT):
                self._redirect(command, redirect[2] or redirect[3], is_stdin=redirect[1] in (None, "0"))
            elif token := self._token():
                word, written = token
                if is_first and written in _CLOSERS.values():
                    return written
                if is_first and self._construct(written):
                    return ""
                assigns = _ASSIGNMENT.match(written)
                if assigns and written.endswith("=") and self.skip("("):
                    self._skip_words_until(")")
                elif command.words or not assigns:
                    command.words.append(word)
            elif len(command.words) == 1 and self.take(_NO_PARAMETERS):
                return ""  # a function's name; its body is read like any other command
            else:
                command.source = self.text[start:end]
                self._found.append(command)
                if self.text.startswith("(", self.position):
                    raise ScriptError("a ( is out of place")
                return ""
            end = self.position

    def _construct(self, keyword: str) -> bool:
        """Read what `keyword` starts, if it is one."""
        if keyword in ("for", "select"):
            self.take(_BLANK)
            if not self.skip_arithmetic():
                self._token()
                self._skip_space()
                before_in = self.position
                if self._token() != ("in", "in"):
                    self.position = before_in
                else:
                    while self._token():
                        pass
        elif keyword == "case":
            self._token()
            self._skip_space()
            self._token()
            if not self._case_patterns():
                self._command_list("esac")
        elif keyword in _CLOSERS:
            self._command_list(_CLOSERS[keyword])
        elif keyword == "[[":
            self._skip_words_until("]]")
        elif keyword == "function":
            self._token()
        elif keyword == "time":
            self.take(_TIME_OPTIONS)
            return bool(_COMPOUND.match(self.text, self.position))
        else:
            return keyword in _JOINERS
        return True

    def _case_patterns(self) -> str:
        """Skip `a|b)`, or else skip and return `esac`."""
        self._skip_space()
        if not self.skip("(") and self._token() == ("esac", "esac"):
            return "esac"
        self._skip_words_until(")")
        return ""

    def _skip_words_until(self, closer: str) -> None:
        """Skip words that are not commands: a test, an array or patterns."""
        while True:
            if closer == "]]" and _COMMENT.match(self.text, self.position):
                raise ScriptError("a # in a test may or may not start a comment")
            self._skip_space()
            if token := self._token():
                if token[1] == closer:
                    return
            elif self.skip(closer):
                return
            elif not self.skip(*(_TEST_OPERATORS if closer == "]]" else "|")):
                raise ScriptError(f"a {closer} is missing")

    def _token(self) -> tuple[str, str] | None:
        """The next word on the line: its value, and how it is written."""
        self.take(_BLANK)
        start = self.position
        word = self.word()
        return None if word is None else (word, self.text[start : self.position].replace("\\\n", ""))

    def _redirect(self, command: SimpleCommand, operator: str, is_stdin: bool) -> None:
        if not (token := self._token()):
            raise ScriptError(f"nothing follows a {operator}")
        word, written = token
        if operator in ("<<", "<<-"):
            if UNKNOWN_TEXT in word:
                raise ScriptError("a here-document's delimiter holds an expansion")
            self._heredocs.append((command if is_stdin else SimpleCommand(), word, word != written, operator == "<<-"))
        elif operator.startswith("<"):
            command.stdin = word if operator == "<<<" and is_stdin else UNKNOWN_TEXT
            if operator in ("<", "<>"):
                command.reads.append(word)

    def _skip_space(self) -> None:
        """Skip blanks, comments and line ends, and the here-documents that follow those."""
        while self.take(_BLANK) and self.skip("\n"):
            for heredoc in self._heredocs:
                self._heredoc(*heredoc)
            self._heredocs = []

    def _heredoc(self, command: SimpleCommand, delimiter: str, quoted: bool, drops_tabs: bool) -> None:
        lines = []
        while (match := self.take(_LINE if quoted else _CONTINUED_LINE)) and match[0]:
            line = match[0].lstrip("\t") if drops_tabs else match[0]
            if (line if quoted else line.replace("\\\n", "")).removesuffix("\n") == delimiter:
                break
            if self._substitutions and line.startswith(delimiter) and ")" in line:  # some Bashes stop here
                raise ScriptError("it is unclear where a here-document ends")
            lines.append(line)
        body = "".join(lines)
        command.stdin = body if quoted else self.reader_for(body).interpolated("")
