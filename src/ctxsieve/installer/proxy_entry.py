"""The command line of a server behind the proxy. It ends with the server's own, which runs alone if ctx is gone."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctxsieve.core import launcher

_SHELL = "/bin/sh"
_LABEL = "ctx-proxy"  # the script's $0
_HOST = re.compile(r" -m ctxsieve proxy --host=([\w-]+) ")
# The Python may outlast the package, and the package its Python.
_PACKAGE_FILE = str(Path(__file__).parent.parent / "proxy" / "__init__.py")
_CMD_START = ["cmd", "/d", "/c", "if", "exist"]
_CMD_ELSE = [")", "else"]
_CMD_ALWAYS_READS = re.compile(r'["%\r\n]|\$\{?\w')  # the last is a host's variable, which could hold anything
_CMD_READS_UNLESS_QUOTED = re.compile(r"[&|<>^()]")


class Wrapping(NamedTuple):
    host: str
    length: int  # how many words come before the server's own


def prefix(host: str, name: str, words: list[str]) -> list[str]:
    """The words to put before a server's `words`."""
    plain_name = re.sub(r"[^\w.-]", "_", name)
    # Not `launcher.argv`, by whose text ctx recognises its own server.
    proxy = [*launcher.PYTHON, "-m", "ctxsieve", "proxy", f"--host={host}", f"--name={plain_name}", "--"]
    if sys.platform == "win32":
        # cmd cannot refer to its arguments, so they are there twice. It ties `else` to the nearest `if`: one test only.
        return [*_CMD_START, _PACKAGE_FILE, "(", *proxy, *words, *_CMD_ELSE]
    is_there = f"[ -x {shlex.quote(proxy[0])} ] && [ -f {shlex.quote(_PACKAGE_FILE)} ]"
    return [_SHELL, "-c", f'{is_there} && exec {shlex.join(proxy)} "$@"; exec "$@"', _LABEL]


def wrapping_of(words: list[str]) -> Wrapping | None:
    """How a command line was wrapped, by whichever installation on whichever system; or None."""
    if not (host := _HOST.search(" ".join(words))):
        return None
    if words[:2] == [_SHELL, "-c"] and words[3:4] == [_LABEL] and words[4:]:
        return Wrapping(host[1], 4)
    ends = (index + 2 for index in range(len(words) - 2) if words[index : index + 2] == _CMD_ELSE)
    length = next(ends, 0) if words[: len(_CMD_START)] == _CMD_START else 0
    return Wrapping(host[1], length) if length else None


def obstacle(words: list[str], variables: Iterable[str]) -> str:
    """Why a server with this command line and these environment variables must not be wrapped, or ''."""
    if re.search(r"\b(?:ctx(?:\.exe)?|ctxsieve|main\(\))['\"]? proxy ", " ".join(words)):
        return "it runs `ctx proxy` already"
    if " " in words[0] and not (os.path.isfile(words[0]) or words[0].startswith("${")):
        return 'its "command" is not just a program'
    if sys.platform == "win32":
        changed = next(filter(_is_changed_by_cmd, [launcher.PYTHON[0], _PACKAGE_FILE, *words]), None)
        return "" if changed is None else "cmd.exe would change a word of its command line"
    dropped = next((name for name in variables if not (name.isascii() and name.isidentifier())), None)
    return "" if dropped is None else f"a shell would drop its variable {dropped}"


def _is_changed_by_cmd(word: str) -> bool:
    """A host quotes a word only if it has a space."""
    return bool(_CMD_ALWAYS_READS.search(word) or (" " not in word and _CMD_READS_UNLESS_QUOTED.search(word)))
