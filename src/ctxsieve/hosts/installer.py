"""Changing a host's settings files: all planned first, then each backed up and replaced in one step."""

from __future__ import annotations

import codecs
import difflib
import hashlib
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass

from ctxsieve.core import decoding, files, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts.json_edit import JsonText

Editor = Callable[[JsonText], None]


@dataclass(frozen=True)
class Wiring:
    """One settings file, and how to put ctx into it and take ctx out."""

    file: str
    add: Editor
    remove: Editor


@dataclass(frozen=True)
class Change:
    file: str
    before: bytes | None  # None: there is no such file
    after: bytes | None

    def diff(self) -> str:
        old, new = (decoding.decode(data or b"").splitlines() for data in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, self.file, self.file, n=0, lineterm=""))


def plan_install(wiring: Wiring) -> Change:
    before = _read(wiring.file)
    return Change(wiring.file, before, _edited(wiring.file, before, wiring.add))


def plan_uninstall(wiring: Wiring) -> Change:
    """If nobody has touched the file since ctx did, it goes back to the very bytes that it had."""
    before = _read(wiring.file)
    if before is None:
        return Change(wiring.file, None, None)
    receipt = json.loads(_read(_receipt_file(wiring.file)) or "{}")
    if receipt.get("written") == _hash(before):
        original = _read(receipt["backup"]) if receipt["backup"] else None
        if receipt["backup"] is None or original is not None:
            return Change(wiring.file, before, original and _edited(wiring.file, original, wiring.remove))
    return Change(wiring.file, before, _edited(wiring.file, before, wiring.remove))


def apply(change: Change, in_project: bool) -> str | None:
    """Make a planned change, and return the backup's path if there was a file to back up."""
    if _read(change.file) != change.before:
        raise CtxError(f"{change.file} changed meanwhile and was left alone; run the command again")
    backup = None
    try:
        if change.before is not None:
            backup = _backup_name(change.file, in_project)
            files.replace_file(backup, change.before)
        if change.after is None:
            os.remove(os.path.realpath(change.file))
            if not os.listdir(folder := os.path.dirname(change.file)) and os.path.basename(folder)[:1] == ".":
                os.rmdir(folder)
        else:
            files.replace_file(change.file, change.after)
    except OSError as error:
        raise CtxError(f"cannot write {error.filename or change.file}: {error.strerror}") from error
    return backup


def keep_receipt(change: Change, backup: str | None) -> None:
    """Remember what an install wrote, and where the file from before it is."""
    receipt = {"written": _hash(change.after or b""), "backup": backup}
    files.replace_file(_receipt_file(change.file), json.dumps(receipt).encode())


def _edited(file: str, data: bytes | None, edit: Editor) -> bytes:
    data = data or b""
    codec = decoding.wide_encoding(data) or "utf-8"
    mark = next((m for m in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) if data.startswith(m)), b"")
    try:
        text = data[len(mark) :].decode(codec, "surrogateescape")
        document = JsonText(text if text.strip() else "{}\n")
        start = document.text
        edit(document)
    except (ValueError, RecursionError) as error:
        raise CtxError(f"{file} is not valid settings JSON ({error}); nothing was changed. Fix it first") from error
    return data if document.text == start else mark + document.text.encode(codec, "surrogateescape")


def _read(file: str) -> bytes | None:
    try:
        with open(file, "rb") as stream:
            return stream.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CtxError(f"cannot read {file}: {error.strerror}") from error


def _backup_name(file: str, in_project: bool) -> str:
    """Beside the file; but not inside a project, where it would be litter."""
    stem = os.path.join(paths.data_home(), "backups", os.path.basename(file)) if in_project else file
    name = stamped = f"{stem}.ctx-backup-{time.strftime('%Y%m%d-%H%M%S')}"
    count = 1
    while os.path.lexists(name):
        count += 1
        name = f"{stamped}-{count}"
    return name


def _receipt_file(file: str) -> str:
    return os.path.join(paths.data_home(), "installs", _hash(os.fsencode(os.path.abspath(file)))[:16] + ".json")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
