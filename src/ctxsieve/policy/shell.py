"""A scanner for shell command lines: which programs run, with what words, in which pipelines.

It is exact for plain commands. What it does not expand (substitutions, variables) stays inside the word.
"""

from __future__ import annotations

from ctxsieve.core.patterns import lazy

_TOKEN = lazy(
    r"""[ \t]+|\\\n|(?P<comment>\#[^\n]*)|(?P<redirect>\d*(?:<<<|<<-?|[<>]&|>>|>\||[<>](?!\())|&>>?)"""
    r"""|(?P<operator>&&|\|\||\|&?|[;&\n()])"""
    r"""|(?P<word>(?:[$<>]\((?:[^()]|\([^()]*\))*\)|[^\s'"`\\|&;<>()]|\\.|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|`[^`]*`)+)"""
    r"""|(?P<stray>[\s\S])"""
)
_QUOTED = lazy(r"""'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"|\\([ '"\\$;()])""")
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
        name = self.words[0].replace("\\", "/").rpartition("/")[2] if self.words else ""
        return name.lower().removesuffix(".exe")

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]


def pipelines(line: str) -> list[list[Command]]:
    """The pipelines of `line`, in order. Here-documents are skipped."""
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
            if command.words or len(found[-1]) == 1:  # a line may break after a pipe
                found.append([Command()])
            while text == "\n" and heredocs:
                at = _after_heredoc(line, at, heredocs.pop(0))
    for pipeline in found:
        for command in pipeline:
            _unwrap(command)
    return [p for p in found if p[0].words or p[0].assignments or len(p) > 1]


def _after_heredoc(line: str, at: int, delimiter: str) -> int:
    for body_line in line[at:].split("\n"):
        at += len(body_line) + 1
        if body_line.strip() == delimiter:
            break
    return min(at, len(line))


def _unwrap(command: Command) -> None:
    words = command.words
    while words:
        if words[0] in _KEYWORDS:
            del words[0]
        elif "=" in words[0] and words[0].partition("=")[0].isidentifier():
            command.assignments.append(words.pop(0))
        elif command.program in _WRAPPERS and command.operands:
            own = _WRAPPERS[command.program]
            del words[0]
            while words and words[0].startswith("-"):
                del words[0]
            del words[:own]
        else:
            return
