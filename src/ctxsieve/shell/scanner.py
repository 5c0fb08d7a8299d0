"""A scanner for shell command lines: which programs run, with what words, in which pipelines.

It is exact for plain commands. What it does not expand (substitutions, variables) stays inside the word.
"""

from __future__ import annotations

from functools import lru_cache

from ctxsieve.core.lazy_regex import lazy

_TOKEN = lazy(
    r"""[ \t]+|\\\n|(?P<comment>\#[^\n]*)|(?P<redirect>\d*+(?:<<<|<<-?|[<>]&|>>|>\||[<>](?!\())|&>>?)"""
    r"""|(?P<operator>&&|\|\||\|&?|[;&\n()])"""
    r"""|(?P<word>(?:[$<>]\((?:[^()]++|\([^()]*+\))*+\)|[^\s'"`\\|&;<>()]|\\.|'[^']*'|"(?:[^"\\]++|\\[\s\S])*+"|`[^`]*`)++)"""
    r"""|(?P<stray>[\s\S])"""
)
_QUOTED = lazy(r"""'([^']*)'|"((?:[^"\\]++|\\[\s\S])*+)"|\\([ '"\\$;()])""")
_SPECIAL = frozenset("'\"`\\|&;<>()#")
_KEYWORDS = frozenset(["if", "then", "else", "elif", "fi", "do", "done", "while", "until", "{", "}", "!"])
# Programs that run the rest of their words, and how many plain words of their own come first.
_WRAPPERS = {"sudo": 0, "env": 0, "time": 0, "nice": 0, "nohup": 0, "command": 0, "exec": 0, "timeout": 1}


class Command:
    """One simple command."""

    def __init__(self) -> None:
        self.words: list[str] = []  # without quotes, assignments, keywords and wrappers
        self.assignments: list[str] = []
        self.reads: list[str] = []  # files on standard input
        self.writes: list[str] = []  # files that standard output is sent to
        self.truncates: list[str] = []  # those of them that are not appended to

    @property
    def program(self) -> str:
        """The program's name, in lower case, without its folder or `.exe`."""
        return _program(self.words[0]) if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]


@lru_cache(maxsize=8)
def pipelines(line: str) -> list[list[Command]]:
    """The pipelines of `line`, in order. Here-documents are skipped.

    Several jobs of one hook ask about the same line. They share the answer, and must not change it.
    """
    if _SPECIAL.isdisjoint(line) and line.isprintable():  # which spares compiling the patterns
        found = [[Command()]]
        found[0][0].words = line.split()
    else:
        found = _scan(line)
    for pipeline in found:
        for command in pipeline:
            _unwrap(command)
    return [p for p in found if p[0].words or p[0].assignments or p[0].writes or len(p) > 1]


def _scan(line: str) -> list[list[Command]]:
    found: list[list[Command]] = [[Command()]]
    redirect, heredocs, at = "", [], 0
    while token := _TOKEN.match(line, at):
        at, text, command = token.end(), token[0], found[-1][-1]
        if token.lastgroup == "redirect":
            redirect = text
        elif token.lastgroup == "word":
            word = _QUOTED.sub(lambda m: m[m.lastindex or 0], text) if set(text) & set("'\"\\") else text
            if redirect in ("<<", "<<-"):
                heredocs.append(word)
            elif redirect == "<":
                command.reads.append(word)
            elif redirect.lstrip("1&") in (">", ">>", ">|"):
                command.writes.append(word)
                command.truncates += [word] * (">>" not in redirect)
            elif not redirect:
                command.words.append(word)
            redirect = ""
        elif text in ("|", "|&"):
            found[-1].append(Command())
        elif token.lastgroup == "operator":
            if command.words or command.writes or (command.reads and len(found[-1]) == 1):  # lines break after a pipe
                found.append([Command()])
            if text == "\n":
                for delimiter in heredocs:
                    at = _after_heredoc(line, at, delimiter)
                heredocs.clear()
    return found


def _after_heredoc(line: str, at: int, delimiter: str) -> int:
    while (end := line.find("\n", at)) >= 0:
        text, at = line[at:end], end + 1
        if text.strip() == delimiter:
            return at
    return len(line)


def _unwrap(command: Command) -> None:
    words, at = command.words, 0
    while at < len(words):
        if words[at] in _KEYWORDS:
            at += 1
        elif "=" in words[at] and words[at].partition("=")[0].isidentifier():
            command.assignments.append(words[at])
            at += 1
        elif (own := _WRAPPERS.get(_program(words[at]))) is not None and (
            operand := next((later for later in range(at + 1, len(words)) if not words[later].startswith("-")), 0)
        ):
            at = operand + own
        else:
            break
    del words[:at]


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
