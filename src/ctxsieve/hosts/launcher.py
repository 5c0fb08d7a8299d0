"""How a host starts ctx."""

from __future__ import annotations

import os
import sys

# Starts a few milliseconds sooner than `-m ctxsieve`, which loads runpy.
ENTRY = "from ctxsieve.__main__ import main; main()"
# This interpreter, so that no PATH is needed; -E and -P keep PYTHONPATH and the project's modules out.
PYTHON = (sys.executable, "-E", "-P")


def argv(*arguments: str) -> list[str]:
    return [*PYTHON, "-c", ENTRY, *arguments]


def shell_line(*arguments: str) -> str:
    """The same for a POSIX shell, which on Windows is Git Bash."""
    import shlex

    program, *rest = argv(*arguments)
    return shlex.join([program.replace("\\", "/") if os.name == "nt" else program, *rest])


def is_ours(command: object, host: str) -> bool:
    """Is this configured command ctx's hook for `host`, from whichever installation?"""
    ending = f" hook {host}"
    if not isinstance(command, str) or not command.endswith(ending):
        return False
    program = command.removesuffix(ending).strip("'\"").replace("\\", "/")
    return program.endswith((ENTRY, " -m ctxsieve")) or program.rpartition("/")[2] in ("ctx", "ctx.exe")
