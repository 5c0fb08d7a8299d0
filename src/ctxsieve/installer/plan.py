"""Working out what an install or an uninstall would do to each file. Nothing is written."""

from __future__ import annotations

import codecs
import difflib
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import decode, wide_encoding
from ctxsieve.installer.edits import ConfigEdit


class Receipt(NamedTuple):
    written: str = ""  # the hash of what ctx left there; '' if the file must never be put back whole
    backup: str | None = None  # the file from before ctx first touched it; None if there was none
    hosts: tuple[str, ...] = ()

    def is_of(self, content: bytes | None) -> bool:
        """Is this just what ctx wrote?"""
        return content is not None and self.written == hash_of(content)

    def encoded(self, file: str) -> bytes:
        return json.dumps({"file": file, **self._asdict()}).encode()


def load(file: str) -> Receipt:
    """A receipt that is missing or damaged is an empty one."""
    try:
        with open(place_of(file), "rb") as stream:
            fields = json.load(stream)
        return Receipt(fields["written"], fields["backup"], tuple(fields["hosts"]))
    except (OSError, ValueError, LookupError, TypeError):
        return Receipt()


def place_of(path: str) -> str:
    return os.path.join(paths.data_home(), "installs", hash_of(os.fsencode(os.path.realpath(path)))[:16] + ".json")


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Change:
    file: str
    before: bytes | None  # None: there is no such file
    after: bytes | None
    hosts: tuple[str, ...] = ()  # those that the file serves afterwards

    def old_text(self) -> str:
        return decode(self.before or b"")

    def new_text(self) -> str:
        return decode(self.after or b"")

    def diff(self) -> str:
        old, new = self.old_text().splitlines(), self.new_text().splitlines()
        return "\n".join(difflib.unified_diff(old, new, self.file, self.file, n=0, lineterm=""))


def install(edits_for: list[tuple[str, ConfigEdit]]) -> list[Change]:
    """One change for each file, however many of these hosts share it."""
    changes = []
    for file, parts in _by_file(edits_for).items():
        before = content_of(file)
        hosts = dict.fromkeys([*load(file).hosts, *(host for host, _ in parts)])
        changes.append(Change(file, before, _edited(file, before, [each.add for _, each in parts]), (*hosts,)))
    return changes


def uninstall(edits_for: list[tuple[str, ConfigEdit]], others: list[tuple[str, ConfigEdit]]) -> list[Change]:
    """A file that nobody else has touched goes back to the very bytes that it had.

    What `others` were installed with stays, where they share a file with these."""
    changes = []
    for file, parts in _by_file(edits_for).items():
        before, receipt = content_of(file), load(file)
        sharing = [pair for pair in others if os.path.realpath(pair[1].file) == os.path.realpath(file)]
        staying = [pair for pair in sharing if pair[0] in receipt.hosts]
        after, removers = before, [each.remove for _, each in parts]
        if not staying and receipt.is_of(before):
            original = content_of(receipt.backup) if receipt.backup else None
            after = original if receipt.backup is None or original is not None else before
        if after is not None:
            start, after = after, _edited(file, after, removers + [each.add for _, each in staying])
            after = None if start and not after else after
        changes.append(Change(file, before, after, tuple(host for host, _ in staying)))
    return changes[::-1]


def _by_file(edits_for: list[tuple[str, ConfigEdit]]) -> dict[str, list[tuple[str, ConfigEdit]]]:
    """Two names for one file, as where CLAUDE.md is a link to AGENTS.md, count as one."""
    found: dict[str, list[tuple[str, ConfigEdit]]] = {}
    names: dict[str, str] = {}
    for host, wiring in edits_for:
        found.setdefault(names.setdefault(os.path.realpath(wiring.file), wiring.file), []).append((host, wiring))
    return found


def is_installed(host: str, edits_for: list[ConfigEdit]) -> bool:
    """Is ctx in these files? A file that hosts share counts for those that it was installed for."""
    return any(
        (text := content_of(each.file))
        and "ctx" in decode(text)
        and host in (load(each.file).hosts or [host])
        and _edited(each.file, text, [each.remove]) != text
        for each in edits_for
    )


def _edited(file: str, data: bytes | None, edits: list[Callable[[str], str]]) -> bytes:
    data = data or b""
    codec = wide_encoding(data) or "utf-8"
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


def content_of(file: str) -> bytes | None:
    """None if there is no such file."""
    try:
        with open(file, "rb") as stream:
            return stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise CtxError(f"cannot read {file}: {error.strerror}") from error
