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
from typing import Any

from ctxsieve.core import decoding, files, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts.wiring import Wiring


@dataclass(frozen=True)
class Change:
    file: str
    before: bytes | None  # None: there is no such file
    after: bytes | None
    hosts: tuple[str, ...] = ()  # those that the file serves afterwards

    def old_text(self) -> str:
        return decoding.decode(self.before or b"")

    def new_text(self) -> str:
        return decoding.decode(self.after or b"")

    def diff(self) -> str:
        old, new = self.old_text().splitlines(), self.new_text().splitlines()
        return "\n".join(difflib.unified_diff(old, new, self.file, self.file, n=0, lineterm=""))


def plan_install(wirings: list[tuple[str, Wiring]]) -> list[Change]:
    """One change for each file, however many of these hosts share it."""
    changes = []
    for file, parts in _by_file(wirings).items():
        before = _read(file)
        hosts = dict.fromkeys([*_receipt(file).get("hosts", ()), *(host for host, _ in parts)])
        changes.append(Change(file, before, _edited(file, before, [each.add for _, each in parts]), (*hosts,)))
    return changes


def plan_uninstall(wirings: list[tuple[str, Wiring]], others: list[tuple[str, Wiring]]) -> list[Change]:
    """A file that nobody else has touched goes back to the very bytes that it had.

    What `others` were installed with stays, where they share a file with these."""
    changes = []
    for file, parts in _by_file(wirings).items():
        before, receipt = _read(file), _receipt(file)
        sharing = [pair for pair in others if os.path.realpath(pair[1].file) == os.path.realpath(file)]
        staying = [pair for pair in sharing if pair[0] in receipt.get("hosts", ())]
        after, removers = before, [each.remove for _, each in parts]
        if before is not None and not staying and receipt.get("written") == _hash(before):
            original = _read(receipt["backup"]) if receipt["backup"] else None
            after = original if receipt["backup"] is None or original is not None else before
        if after is not None:
            start, after = after, _edited(file, after, removers + [each.add for _, each in staying])
            after = None if start and not after else after
        changes.append(Change(file, before, after, tuple(host for host, _ in staying)))
    return changes[::-1]


def _by_file(wirings: list[tuple[str, Wiring]]) -> dict[str, list[tuple[str, Wiring]]]:
    """Two names for one file, as where CLAUDE.md is a link to AGENTS.md, count as one."""
    found: dict[str, list[tuple[str, Wiring]]] = {}
    names: dict[str, str] = {}
    for host, wiring in wirings:
        found.setdefault(names.setdefault(os.path.realpath(wiring.file), wiring.file), []).append((host, wiring))
    return found


def apply(change: Change, in_project: bool) -> str | None:
    """Make a planned change, and return the backup's path if the file held anything that has none yet."""
    if _read(change.file) != change.before:
        raise CtxError(f"{change.file} changed meanwhile and was left alone; run the command again")
    backup = None
    try:
        if change.before is not None and _receipt(change.file).get("written") != _hash(change.before):
            backup = _backup_name(change.file, in_project)
            files.replace_file(backup, change.before)
        if change.after is None:
            os.remove(os.path.realpath(change.file))
            _remove_empty_folders(os.path.dirname(change.file))
        else:
            if change.before is None:
                _make_place(change.file, in_project)
            files.replace_file(change.file, change.after)
    except OSError as error:
        raise CtxError(f"cannot write {error.filename or change.file}: {error.strerror}") from error
    return backup


def _make_place(file: str, in_project: bool) -> None:
    """Note the folders that a new file needs. In a project, they and the file get the user's usual mode."""
    folder = os.path.dirname(file)
    for each in paths.ancestors(folder):
        if not os.path.isdir(each):
            files.open_private(_receipt_file(each), "wb").close()
    if in_project:
        os.makedirs(folder, exist_ok=True)
        open(file, "ab").close()


def _remove_empty_folders(folder: str) -> None:
    """Only those that ctx made."""
    for each in paths.ancestors(folder):
        if not os.path.exists(receipt := _receipt_file(each)) or os.listdir(each):
            break
        os.rmdir(each)
        files.remove(receipt)


def keep_receipt(change: Change, backup: str | None) -> None:
    """Remember what ctx wrote, for whom, and where the file from before ctx first touched it is."""
    old = _receipt(change.file)
    if not change.hosts:
        files.remove(_receipt_file(change.file))
        return
    is_untouched = change.before is not None and old.get("written") == _hash(change.before)
    backup = old["backup"] if is_untouched else backup
    # A file that someone else has edited, and of which no backup was just made, must never be put back whole.
    written = _hash(change.after or b"") if is_untouched or change.before != change.after else ""
    receipt = {"file": change.file, "written": written, "backup": backup, "hosts": change.hosts}
    files.replace_file(_receipt_file(change.file), json.dumps(receipt).encode())


def _receipt(file: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_read(_receipt_file(file)) or "{}"))
    except ValueError:
        return {}


def is_installed(host: str, wirings: list[Wiring]) -> bool:
    """Is ctx in these files? A file that hosts share counts for those that it was installed for."""
    return any(
        (text := _read(each.file))
        and "ctx" in decoding.decode(text)
        and host in _receipt(each.file).get("hosts", [host])
        and _edited(each.file, text, [each.remove]) != text
        for each in wirings
    )


def _edited(file: str, data: bytes | None, edits: list[Callable[[str], str]]) -> bytes:
    data = data or b""
    codec = decoding.wide_encoding(data) or "utf-8"
    mark = next((m for m in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) if data.startswith(m)), b"")
    try:
        text = start = data[len(mark) :].decode(codec, "surrogateescape")
        for edit in edits:
            text = edit(text)
    except (ValueError, RecursionError) as error:
        raise CtxError(f"{file} is not valid ({error}); nothing was changed. Fix it first") from error
    except CtxError as error:
        raise CtxError(str(error) if file in str(error) else f"{file} was left alone: {error}") from error
    return data if text == start else mark + text.encode(codec, "surrogateescape")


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
    return os.path.join(paths.data_home(), "installs", _hash(os.fsencode(os.path.realpath(file)))[:16] + ".json")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
