"""The files that plain readers such as `cat` are told to read."""

import glob
import os
from collections.abc import Iterator
from itertools import islice

from ctxsieve.shell.lexer import UNKNOWN_TEXT
from ctxsieve.shell.parser import SimpleCommand
from ctxsieve.shell.wrappers import program

_MAX_MATCHES = 1000
_PRINTERS = "cat tac nl head tail less more bat cut sort uniq paste diff strings od xxd hexdump base64".split()
_PRINTERS += ["get-content", "gc", "select-string", "sls"]
_SEARCHERS = "grep egrep fgrep rg sed awk jq".split()


def files_read(command: SimpleCommand, folder: str) -> Iterator[str]:
    """The existing files and folders that `command` names, if it runs in `folder`."""
    name, *arguments = command.words or [""]
    operands = [word for word in arguments if not word.startswith("-")]
    if program(name) in _SEARCHERS:
        if not any(word.startswith(("-e", "-f", "--regexp", "--file")) for word in arguments):
            operands = operands[1:]  # the first is the pattern
    elif program(name) not in _PRINTERS:
        operands = []
    for word in (*operands, *command.reads):
        if UNKNOWN_TEXT not in word:
            path = os.path.expanduser(word)
            exists = os.path.lexists(os.path.join(folder, path))
            matches = [path] if exists else islice(glob.iglob(path, root_dir=folder), _MAX_MATCHES)
            yield from (os.path.join(folder, match) for match in matches)


def folder_after(command: SimpleCommand, folder: str) -> str:
    """Where a `cd` to a literal path leads from `folder`."""
    if command.words[:1] in (["cd"], ["pushd"]) and UNKNOWN_TEXT not in command.words[-1]:
        target = os.path.normpath(os.path.join(folder, os.path.expanduser(command.words[-1])))
        return target if os.path.isdir(target) else folder
    return folder
