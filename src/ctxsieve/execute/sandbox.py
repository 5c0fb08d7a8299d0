"""The operating system's sandbox, as arguments to put before a command."""

import os
import sys

from ctxsieve.core.errors import CtxError
from ctxsieve.execute import programs

_REFUSAL = "The sandbox is switched on, so nothing was run"
_SEATBELT = """(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny lsopen)
(allow file-write* (subpath (param "ROOT")) (subpath (param "FOLDER")) (subpath "/dev/fd")
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/stdout") (literal "/dev/stderr")
  (literal "/dev/dtracehelper"))"""


def _bubblewrap(root: str, folder: str, network: bool) -> list[str]:
    argv = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    argv += ["--bind", root, root, "--bind", folder, folder]
    # Root could mount the disk again with its capabilities, and anyone could write through another process's /proc.
    argv += ["--cap-drop", "ALL", "--unshare-pid", "--unshare-ipc"]
    return [*argv, *([] if network else ["--unshare-net"]), "--"]


def _seatbelt(root: str, folder: str, network: bool) -> list[str]:
    profile = _SEATBELT if network else f"{_SEATBELT} (deny network*)"
    return ["-D", f"ROOT={root}", "-D", f"FOLDER={folder}", "-p", profile]


_SANDBOXES = {
    "linux": ("bwrap", _bubblewrap, "Install bubblewrap (apt install bubblewrap)"),
    "darwin": ("sandbox-exec", _seatbelt, "Put /usr/bin on PATH"),
}


def prefix(root: str, folder: str, network: bool) -> list[str]:
    """A prefix that lets a command write only under `root` and `folder`. It is tested, as a kernel may forbid it."""
    if sys.platform not in _SANDBOXES:
        raise CtxError(f"{_REFUSAL}: there is a sandbox only on Linux and macOS. Switch it off to run code here.")
    name, arguments, fix = _SANDBOXES[sys.platform]
    if not (program := programs.find(name)):
        raise CtxError(f"{_REFUSAL}: {name} is missing. {fix}, or switch the sandbox off.")
    argv = [program, *arguments(os.path.realpath(root), folder, network)]
    works, error = programs.run(*argv, "/bin/sh", "-c", ":")
    if not works:
        raise CtxError(
            f"{_REFUSAL}: {name} does not work here ({error}). "
            "A container, an outer sandbox or a ban on user namespaces can cause that. Lift it, or switch this one off."
        )
    return argv


def private_caches(folder: str) -> dict[str, str]:
    """Variables that move temporary files and compilers' caches to where a sandboxed command can write."""
    scratch = os.path.join(folder, "tmp")
    os.mkdir(scratch)
    caches = {name: os.path.join(scratch, name.lower()) for name in ("XDG_CACHE_HOME", "GOCACHE", "DENO_DIR")}
    return caches | dict.fromkeys(("TMPDIR", "TMP", "TEMP", "GOTMPDIR"), scratch)
