"""Starting the one-shot process that refreshes a project's code index, so that no hook waits for that."""

import os
import sys

from ctxsieve.core import launcher

_ENTRY = "from ctxsieve.cli.indexing import main; main()"


def start(folder: str) -> None:
    """The process inherits none of the caller's streams, since a host waits for those to close."""
    argv = [*launcher.PYTHON, "-X", "utf8", "-c", _ENTRY, folder]
    if sys.platform == "win32":
        import subprocess

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
        none = subprocess.DEVNULL
        subprocess.Popen(argv, stdin=none, stdout=none, stderr=none, creationflags=flags, cwd=sys.prefix)
    else:
        streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", '"$@" &', "sh", *argv], os.environ, file_actions=streams), 0)
