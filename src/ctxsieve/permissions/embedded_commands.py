"""Commands that are written out as literals in other languages' calls for running a program. A best effort."""

import re
from collections.abc import Iterator

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.lexer import UNKNOWN_TEXT
from ctxsieve.shell.wrappers import Inner

_STRING = (
    r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|`[^`]*`'''
    r"""|(?<!\\)(?:"(?:[^"\\]|\\[\s\S])*+"|'(?:[^'\\\n]|\\[\s\S])*+')"""
)
_LITERAL = lazy(rf"(?:[rbfuRBF@$]{{1,2}}|~c)?({_STRING})")
# What may stand between a call's name and its first literal, or between two literals of one command.
_OPENING = lazy(r"[\s(\[]*(?:(?:args|command|cmd)\s*[=:]\s*\[?\s*|\{\s*cmd:\s*\[\s*|new ProcessStartInfo\(|\w+,\s*)?")
_BETWEEN = lazy(r"\s*(?:,\s*(?:\{\s*)?(?:(?:args|Arguments)\s*[=:]\s*)?(?:\[|c\()?|\]?\)\s*\.args?\(\s*&?\[?)\s*")
_INTERPOLATION = lazy(r"[$#]?\{[^{}]+\}")
_ESCAPE = lazy(r"\\(.)")


class _Language:
    def __init__(self, calls: str, comment: str, quotes: str = "", splits: bool = False) -> None:
        self.calls = calls  # names of functions whose first arguments are a command
        self.comment = comment
        self.quotes = quotes  # literals that are run where they stand; the command is the one group that matches
        self.splits = splits  # is an argument list given as one string?


_PERCENT = r"(?:\(([^)]*)\)?|\{([^}]*)\}?|\[([^\]]*)\]?|/([^/]*)/)"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_JAVASCRIPT = _Language(r"(?:exec|execFile|spawn|execa)(?:Sync)?(?=\s*\()|Deno\.Command", _SLASHES, r"\$`([^`]*)`")
_LANGUAGES = {
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "python": _Language(
        r"(?:system|popen|Popen|run|call|check_call|check_output|getoutput|getstatusoutput|execvp|execlp"
        r"|create_subprocess_(?:shell|exec))(?=\s*\()(?:\(\s*shlex\.split)?",
        "#.*",
    ),
    "ruby": _Language(r"system|exec|spawn|popen[23]?e?|capture[23]e?", "#.*", rf"`([^`]*)`|%x{_PERCENT}"),
    "go": _Language(r"exec\.Command(?:Context)?", _SLASHES),
    "rust": _Language(r"Command::new", _SLASHES),
    "php": _Language(r"shell_exec|exec|system|passthru|popen|proc_open", f"#.*|{_SLASHES}", "`([^`]*)`"),
    "perl": _Language(r"system|exec|readpipe", r"(?<!\$)#.*", rf"`([^`]*)`|\bqx{_PERCENT}"),
    "r": _Language(r"system2?|shell|pipe", "#.*", splits=True),
    "elixir": _Language(r"System\.(?:cmd|shell)|os\.cmd", "#.*"),
    "csharp": _Language(r"Process\.Start|ProcessStartInfo|FileName\s*=", _SLASHES, splits=True),
}


def embedded_commands(language: str, code: str) -> Iterator[Inner]:
    """The scripts and argument lists that `code` hands to the system. Comments and other strings are skipped."""
    if not (syntax := _LANGUAGES.get(language)):
        return
    tokens = rf"{syntax.quotes or '(?!)'}|(?P<call>\b(?:{syntax.calls})(?!\w))|{syntax.comment}|{_STRING}"
    for token in re.finditer(tokens, code):
        if token["call"]:
            words = _literals(code, token.end())
            yield from words[:1]
            if len(words) > 1:
                yield " ".join(words) if syntax.splits else words
        elif token.lastindex:
            yield token[token.lastindex]


def _literals(code: str, position: int) -> list[str]:
    words = []
    gap = _OPENING.match(code, position)
    while gap and (literal := _LITERAL.match(code, gap.end())):
        text = literal[1]
        width = 3 if len(text) >= 6 and text[:3] in ('"""', "'''") else 1
        text = _ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), text[width:-width])
        words.append(_INTERPOLATION.sub(UNKNOWN_TEXT, text))
        gap = _BETWEEN.match(code, literal.end())
    return words
