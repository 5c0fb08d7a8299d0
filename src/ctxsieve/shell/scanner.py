"""A scanner for shell command lines: which programs run, with what words, in which pipelines.

It is exact for plain commands. What it does not expand (substitutions, variables) stays inside the word.
"""

from functools import lru_cache

from ctxsieve.core.lazy_regex import lazy

SHELLS = ("sh", "bash", "zsh", "dash")

_TOKEN = lazy(
    r"""[ \t]+|\\\n|(?P<comment>\#[^\n]*)|(?P<redirect>\d*+(?:<<<|<<-?|[<>]&|>>|>\||[<>](?!\())|&>>?)"""
    r"""|(?P<operator>&&|\|\||\|&?|[;&\n()])"""
    r"""|(?P<word>(?:[$<>]\((?:[^()]++|\([^()]*+\))*+\)|[^\s'"`\\|&;<>()]|\\.|'[^']*'|"(?:[^"\\]++|\\[\s\S])*+"|`[^`]*`)++)"""
    r"""|(?P<stray>[\s\S])"""
)
_QUOTED = lazy(r"""'([^']*)'|"((?:[^"\\]++|\\[\s\S])*+)"|\\([ '"\\$;()])""")
_SPECIAL = frozenset("'\"`\\|&;<>()#")
_KEYWORDS = frozenset(["if", "then", "else", "elif", "fi", "do", "done", "while", "until", "{", "}", "!"])
# Programs that run the rest of their words, and how many operands of their own come first.
_WRAPPERS = {"sudo": 0, "env": 0, "time": 0, "nice": 0, "nohup": 0, "command": 0, "exec": 0, "timeout": 1}


class Command:
    """One simple command."""

    def __init__(self, words: list[str] | None = None) -> None:
        self.words = words or []  # without quotes, assignments, keywords and wrappers
        self.prefix: list[str] = []  # those assignments, keywords and wrappers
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
    is_plain = _SPECIAL.isdisjoint(line) and line.isprintable()  # such a line spares compiling the patterns
    found = [[Command(line.split())]] if is_plain else _scan(line)
    for pipeline in found:
        for command in pipeline:
            _unwrap(command)
    return [[first, *rest] for first, *rest in found if first.words or first.assignments or first.writes or rest]


def _scan(line: str) -> list[list[Command]]:
    found: list[list[Command]] = [[Command()]]
    redirect = ""
    heredocs = []
    position = 0
    while token := _TOKEN.match(line, position):
        position = token.end()
        text = token[0]
        command = found[-1][-1]
        if token.lastgroup == "redirect":
            redirect = text
        elif token.lastgroup == "word":
            word = _QUOTED.sub(lambda part: part[part.lastindex or 0], text) if set(text) & set("'\"\\") else text
            if redirect in ("<<", "<<-"):
                heredocs.append(word)
            else:
                _add_word(command, word, redirect)
            redirect = ""
        elif text in ("|", "|&"):
            found[-1].append(Command())
        elif token.lastgroup == "operator":
            if command.words or command.writes or (command.reads and len(found[-1]) == 1):  # lines break after a pipe
                found.append([Command()])
            if text == "\n":
                for delimiter in heredocs:
                    position = _after_heredoc(line, position, delimiter)
                heredocs.clear()
    return found


def _add_word(command: Command, word: str, redirect: str) -> None:
    if not redirect:
        command.words.append(word)
    elif redirect == "<":
        command.reads.append(word)
    elif redirect.lstrip("1&") in (">", ">>", ">|"):
        command.writes.append(word)
        if ">>" not in redirect:
            command.truncates.append(word)


def _after_heredoc(line: str, start: int, delimiter: str) -> int:
    while (end := line.find("\n", start)) >= 0:
        if line[start:end].strip() == delimiter:
            return end + 1
        start = end + 1
    return len(line)


def _unwrap(command: Command) -> None:
    """Remove the keywords, assignments and wrappers that come before the program."""
    words = command.words
    index = 0
    while index < len(words):
        word = words[index]
        if word in _KEYWORDS:
            index += 1
        elif "=" in word and word.partition("=")[0].isidentifier():
            command.assignments.append(word)
            index += 1
        elif word.startswith("$env:") and "=" in (setting := "".join(words[index:])):  # PowerShell's, a whole statement
            command.assignments.append(setting.removeprefix("$env:"))
            index = len(words)
        elif _program(word) in _WRAPPERS and (operand := _first_operand(words, index)) < len(words):
            index = operand + _WRAPPERS[_program(word)]
        else:
            break
    command.prefix = words[:index]
    del words[:index]


def _first_operand(words: list[str], start: int) -> int:
    """The index of the first word after the options of the wrapper at `start`; past the end if it runs nothing."""
    index = start + 1
    while index < len(words) and words[index].startswith("-"):
        from ctxsieve.shell.wrappers import SIMPLE_WRAPPERS

        wrapper = SIMPLE_WRAPPERS[_program(words[start])]
        if wrapper.runs_nothing(words[index]):
            return len(words)
        index += 2 if wrapper.takes_value(words[index]) else 1
    return index


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
