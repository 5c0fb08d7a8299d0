"""Whether an agent can get a stored result back. Each running `ctx mcp` holds a file that says whom it serves.

A proxy whose environment leads to another data folder finds no such file there, and so shortens nothing.
"""

import json
import os
import sys
import time

from ctxsieve.core import files, paths
from ctxsieve.hosts import environment
from ctxsieve.store.layout import list_folder

_STARTING_SECONDS = 60
_held: list[object] = []


def ask_for_announcements() -> None:
    """Until this has been called once, `ctx mcp` writes nothing as it starts."""
    try:
        files.make_private_folder(_folder())
    except OSError:
        pass  # No result will be shortened, and each is logged.


def announce() -> None:
    """For `ctx mcp`. It holds until this process ends, however that happens."""
    if not os.path.isdir(_folder()):
        return
    try:
        _running()  # which clears away the files of those that have ended
        file = files.open_private(os.path.join(_folder(), f"{os.getpid()}-{os.urandom(4).hex()}"), "xb")
        _held.append(file)
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        file.write(json.dumps([os.getppid(), os.path.abspath(environment.project_folder(os.getcwd()))]).encode())
        file.flush()
    except OSError:
        pass  # The store cannot be written either, and the tools say so.


def folder_served(parent: int, folder: str) -> str:
    """The folder of the `ctx mcp` that goes with a proxy, which the process `parent` started in `folder`; or ''.

    That is the one with the same parent. A host may have one for each project, or start each through a launcher.
    """
    running = _running()
    siblings = {served for its_parent, served in running if its_parent == parent}
    if len(siblings) == 1:
        return siblings.pop()
    candidates = siblings or {served for _, served in running}
    return next((each for each in candidates if paths.project_root(each) == paths.project_root(folder)), "")


def _folder() -> str:
    return os.path.join(paths.data_home(), "servers")


def _running() -> list[tuple[int, str]]:
    """The parent and the folder of each."""
    found = []
    for entry in list_folder(_folder()):
        try:
            if _is_held(entry.path):
                with open(entry.path, "rb") as file:
                    parent, folder = json.load(file)
                found.append((parent, folder))
        except (OSError, ValueError):
            continue  # It is just starting, or has just been cleared away.
    return found


def _is_held(path: str) -> bool:
    """A file that is not is deleted."""
    if sys.platform == "win32":  # where an open file cannot be
        files.try_remove(path)
        return os.path.exists(path)
    import fcntl

    with open(path, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    files.try_remove(path, older_than=None if files.size_of(path) else time.time() - _STARTING_SECONDS)
    return False
