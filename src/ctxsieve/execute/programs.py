"""Finding a runtime's program, and running a short command with it."""

import locale
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import PureWindowsPath

from ctxsieve.core.paths import ancestors


def find(name: str, first: Sequence[str] = ()) -> str | None:
    """The program `name`, from the folders in `first` or else from PATH."""
    if os.path.isabs(name):
        return name
    folders = [*first, *os.get_exec_path()]
    if os.name == "nt":
        if git := shutil.which("git"):  # Git for Windows has a bash, but keeps it off PATH
            folders += [os.path.join(folder, "bin") for folder in ancestors(os.path.dirname(git))[1:3]]
        folders = [folder for folder in folders if not holds_windows_stubs(folder)]
    names = [f"{name}.exe", f"{name}.cmd", f"{name}.bat"] if os.name == "nt" else [name]
    paths = (os.path.join(folder, file) for folder in folders if os.path.isabs(folder) for file in names)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def holds_windows_stubs(folder: str) -> bool:
    """In these folders, bash.exe starts WSL and python.exe may open the Store."""
    return PureWindowsPath(folder).name.lower() in ("system32", "sysnative", "syswow64", "windowsapps")


def environment() -> dict[str, str]:
    """The environment for a program whose output ctx reads. Left alone, Python writes a pipe in the code page."""
    is_utf8 = locale.getencoding().lower() in ("utf-8", "cp65001")
    return dict(os.environ) if is_utf8 else {"PYTHONIOENCODING": "utf-8:surrogateescape", **os.environ}


def run(*argv: str) -> tuple[bool, str]:
    """Whether the command succeeded, and what it printed."""
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=20,
            check=False,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, str(error)
    return done.returncode == 0, done.stdout.decode(errors="replace").strip()
