"""The log of errors in hooks and background work, which `ctx doctor` reports."""

import errno
import os
import sqlite3
import time

from ctxsieve.core import files, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.redaction import redact_text

MAX_LOG_BYTES = 64 * 1024
_ROTATED = ".1"
_DISK_FULL = ".disk-full"  # an empty file, left when there was no space for an entry


def log_file() -> str:
    return os.path.join(paths.data_home(), "faults.log")


def record(where: str, error: BaseException | str) -> None:
    """Add a line to the log, or a traceback if the error is a bug. Never raises."""
    text = str(error)
    if isinstance(error, BaseException) and not isinstance(error, (CtxError, OSError, sqlite3.OperationalError)):
        import traceback

        text = "".join(traceback.format_exception(error))
    entry = redact_text(f"{timestamp(time.time())} {where}: {text.strip()}")[:4000].replace("\n", "\n  ")
    try:
        if files.size_of(log_file()) > MAX_LOG_BYTES:
            os.replace(log_file(), log_file() + _ROTATED)
    except OSError:
        pass  # Another process was quicker, or on Windows has it open.
    try:
        with files.open_private(log_file(), "ab") as file:
            file.write(entry.encode(errors="replace") + b"\n")
    except OSError as write_error:
        try:  # a full disk can usually still take an empty file
            if write_error.errno == errno.ENOSPC:
                files.open_private(log_file() + _DISK_FULL, "wb").close()
        except OSError:
            pass


def clear() -> None:
    for suffix in ("", _ROTATED, _DISK_FULL):
        files.remove(log_file() + suffix)


def timestamp(when: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))


def entries() -> list[tuple[str, str, str]]:
    """When, where and what, oldest first. Of a traceback, only the last line."""
    found = []
    for path in (log_file() + _ROTATED, log_file()):
        if files.size_of(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                for entry in file.read().replace("\n  ", "\0").splitlines():
                    stamp, _, rest = entry.partition(" ")
                    where, _, text = rest.partition(": ")
                    found.append((stamp, where, text.rpartition("\0")[2]))
    if os.path.exists(marker := log_file() + _DISK_FULL):
        found.append((timestamp(os.path.getmtime(marker)), "disk", "it was full, so results went by unstored"))
    return found
