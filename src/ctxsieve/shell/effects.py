"""Would a plain command line replace, change or delete a given file? Adding to its end is none of these.

This stops slips and short cuts. It does not see what a script does.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from glob import escape, glob

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.scanner import Command, pipelines

# What these name is lost, with all that is in it.
_REMOVERS = ("rm", "unlink", "shred", "trash", "truncate")
_COPIERS = ("cp", "mv", "install", "ln", "rsync")
_SHELLS = ("sh", "bash", "zsh", "dash")
# Programs that rewrite their operands, and what their arguments look like when they do.
_REWRITERS = {
    **dict.fromkeys(["sed", "gsed", "perl", "ruby"], lazy(r"(?:.* )?(?:-[0-9Eanplrsuwz]*i|--in-place)")),
    **dict.fromkeys(["awk", "gawk"], lazy(r".*\binplace\b")),
    **dict.fromkeys(["tee", "sponge"], lazy(r"(?!(?:.* )?(?:-[ip]*a|--append))")),
    **dict.fromkeys(["ed", "ex"], lazy("")),
    "git": lazy(r"(?:checkout|restore(?! --staged (?!.*--worktree))) "),
}


def overwrites(line: str, cwd: str, path: str) -> bool:
    target = _real(path)
    for command in (command for pipeline in pipelines(line) for command in pipeline):
        if command.program in ("cd", "pushd") and command.operands:
            cwd = os.path.join(cwd, _expanded(command.operands[0]))
        elif command.program in _SHELLS and any(overwrites(script, cwd, path) for script in command.operands):
            return True
        for name, with_contents in _lost(command, cwd):
            for lost in map(_real, _matches(name, cwd)):
                if target == lost or (with_contents and target.startswith(os.path.join(lost, ""))):
                    return True
    return False


def _lost(command: Command, cwd: str) -> Iterator[tuple[str, bool]]:
    """Each name whose content the command does away with, and whether that goes for a folder's files too."""
    program, operands, arguments = command.program, command.operands, command.words[1:]
    yield from ((name, False) for name in command.truncates)
    if program == "git" and operands[:1] in (["rm"], ["mv"]) and "--cached" not in arguments:
        program, *operands = operands
    if program in _REMOVERS:
        yield from ((name, True) for name in operands)
    elif program in _COPIERS and len(operands) > 1:
        *sources, last = operands
        yield last, False
        for source in sources:
            yield from ((os.path.join(last, os.path.basename(path)), False) for path in _matches(source, cwd))
            yield from [(source, True)] * (program == "mv")
    elif program in _REWRITERS and _REWRITERS[program].match(" ".join(arguments).replace("\n", " ")):
        yield from ((name, False) for name in operands)
    elif program == "sort" and "-o" in arguments[:-1]:
        yield arguments[arguments.index("-o") + 1], False
    elif program == "dd" and "oflag=append" not in arguments:
        yield from ((word[3:], False) for word in arguments if word.startswith("of="))


def _matches(name: str, cwd: str) -> list[str]:
    name = _expanded(name)
    return [os.path.join(cwd, name), *glob(os.path.join(escape(cwd), name))] if name and "\0" not in name else []


def _expanded(name: str) -> str:
    return os.path.expanduser(os.path.expandvars(name.replace("${PWD}", ".").replace("$PWD", ".")))


def _real(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
