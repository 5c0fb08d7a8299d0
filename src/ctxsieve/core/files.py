"""Files and folders that only their owner can read, from the moment they exist."""

import os
import sys
import time
from io import BufferedIOBase

_PROBE_BYTES = 65_536
_RENAME_TRIES = 10


def make_private_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        parent = os.path.dirname(folder)
        if parent != folder:
            make_private_folder(parent)
        os.makedirs(folder, 0o700, exist_ok=True)


def open_private(path: str, mode: str) -> BufferedIOBase:
    """Open `path` in a binary `mode`, creating it and its folder for the owner alone."""
    make_private_folder(os.path.dirname(path))
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))  # type: ignore[return-value]


def replace_file(path: str, data: bytes) -> None:
    """Give `path` new content in one step. A symlink stays a link, and an existing file keeps its mode."""
    target = os.path.realpath(path)
    temporary = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open_private(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if os.path.exists(target):
            old = os.stat(target)
            os.chmod(temporary, old.st_mode & 0o7777)
            if sys.platform != "win32" and os.geteuid() == 0:
                os.chown(temporary, old.st_uid, old.st_gid)
        _rename(temporary, target)
    finally:
        remove(temporary)


def _rename(old: str, new: str) -> None:
    """Windows refuses while another program, such as a virus scanner, has either file open."""
    for _ in range(_RENAME_TRIES if os.name == "nt" else 0):
        try:
            return os.replace(old, new)
        except PermissionError:
            time.sleep(0.05)
    return os.replace(old, new)


def remove(path: str) -> None:
    """Delete `path` if it is there."""
    try:
        os.remove(path)
    except FileNotFoundError:
        pass


def try_remove(path: str, older_than: float | None = None) -> None:
    """Delete `path` if possible; with `older_than`, only if it was last modified before that time."""
    try:
        if older_than is None or os.path.getmtime(path) < older_than:
            os.remove(path)
    except OSError:
        pass  # Gone already, or open in another process on Windows; a later sweep gets it.


def why_unwritable(folder: str) -> str:
    """What keeps ctx from writing in `folder`, or ''."""
    probe = os.path.join(folder, f"{os.urandom(4).hex()}.tmp")
    try:
        with open_private(probe, "xb") as file:
            file.write(bytes(_PROBE_BYTES))
    except OSError as error:
        return str(error.strerror).lower()
    finally:
        try_remove(probe)
    locked = [file.path for file in os.scandir(folder) if not os.access(file, os.W_OK) and os.path.exists(file)]
    return f"{min(locked)} is read-only" if locked else ""


def size_of(path: str) -> int:
    """The size of `path`, or 0 if it is not there."""
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def stamp(path: str) -> str:
    """A text that changes whenever the file does; '' if there is no such file."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_mtime_ns} {found.st_size} {found.st_ino}"


def modified(path: str) -> float:
    """When `path` was last modified, or 0 if it is not there."""
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0.0
