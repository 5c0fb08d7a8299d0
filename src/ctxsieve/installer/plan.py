"""Working out what an install or an uninstall would do to each file, from the file and its receipt."""

import codecs
import difflib
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import WIDE, decode, encoding_of
from ctxsieve.installer.edits import ConfigEdit

HostEdit = tuple[str, ConfigEdit]  # an edit, with the name of the host that it is for
# Each purpose has receipts of its own, so that undoing one leaves the edits of the other.
INSTALLS, TUNINGS = "installs", "tunings"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Receipt(NamedTuple):
    """What ctx remembers about a file that it edited."""

    written: str = ""  # the hash of what ctx left there; '' if the file must never be put back whole
    backup: str | None = None  # the file from before ctx first touched it; None if there was none
    hosts: tuple[str, ...] = ()
    first_backup: str | None = None  # which stays when the user's edits have led to a newer one

    def matches(self, content: bytes | None) -> bool:
        """Is this just what ctx wrote?"""
        return content is not None and self.written == hash_of(content)


def load_receipt(file: str, purpose: str = INSTALLS) -> Receipt:
    """A receipt that is missing or damaged is an empty one."""
    try:
        fields = json.loads(Path(receipt_path(file, purpose)).read_bytes())
        first_backup = fields.get("first_backup", fields["backup"])
        return Receipt(fields["written"], fields["backup"], tuple(fields["hosts"]), first_backup)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Receipt()


def original_text(file: str) -> str:
    """What a file held before ctx first edited it, or '' if that is not known."""
    backup = load_receipt(file).first_backup
    return decode(content_of(backup) or b"") if backup else ""


def receipt_path(path: str, purpose: str = INSTALLS) -> str:
    return os.path.join(paths.data_home(), purpose, hash_of(os.fsencode(os.path.realpath(path)))[:16] + ".json")


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Change:
    file: str
    before: bytes | None  # None: there is no such file
    after: bytes | None
    hosts: tuple[str, ...] = ()  # those that the file serves afterwards
    purpose: str = INSTALLS

    @property
    def is_needed(self) -> bool:
        return self.before != self.after

    def diff(self) -> str:
        old, new = (decode(content or b"").splitlines() for content in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, self.file, self.file, n=0, lineterm=""))


def install(edits: list[HostEdit], purpose: str = INSTALLS) -> list[Change]:
    """One change for each file, however many of these hosts share it."""
    changes = []
    for file, file_edits in _by_file(edits).items():
        before = content_of(file)
        after = _edited(file, before, [edit.add for _, edit in file_edits])
        hosts = dict.fromkeys([*load_receipt(file, purpose).hosts, *(host for host, _ in file_edits)])
        changes.append(Change(file, before, after, tuple(hosts), purpose))
    return changes


def uninstall(edits: list[HostEdit], others: list[HostEdit], purpose: str = INSTALLS) -> list[Change]:
    """A file that nobody else has touched gets its original bytes back. The `others` that are installed in it stay."""
    changes = []
    for file, file_edits in _by_file(edits).items():
        before = start = content_of(file)
        receipt = load_receipt(file, purpose)
        sharing = [(host, edit) for host, edit in others if os.path.realpath(edit.file) == os.path.realpath(file)]
        staying = [(host, edit) for host, edit in sharing if host in receipt.hosts]
        if not staying and receipt.matches(before):
            original = content_of(receipt.backup) if receipt.backup else None
            if original is not None or receipt.backup is None:  # otherwise the backup has been deleted
                start = original
        editors = [edit.remove for _, edit in file_edits] + [edit.add for _, edit in staying]
        after = None if start is None else _edited(file, start, editors)
        is_emptied = bool(start) and not after
        hosts = tuple(host for host, _ in staying)
        changes.append(Change(file, before, None if is_emptied else after, hosts, purpose))
    return changes[::-1]


def _by_file(edits: list[HostEdit]) -> dict[str, list[HostEdit]]:
    """Two names for one file, as where CLAUDE.md is a link to AGENTS.md, count as one."""
    grouped: dict[str, list[HostEdit]] = {}
    first_names: dict[str, str] = {}
    for host, edit in edits:
        file = first_names.setdefault(os.path.realpath(edit.file), edit.file)
        grouped.setdefault(file, []).append((host, edit))
    return grouped


def is_installed(host: str, edits: list[ConfigEdit]) -> bool:
    """Is ctx in these files? A file that hosts share counts for those that it was installed for."""
    return any(
        (content := content_of(edit.file))
        and "ctx" in decode(content)
        and host in (load_receipt(edit.file).hosts or [host])
        and _edited(edit.file, content, [edit.remove]) != content
        for edit in edits
    )


def _edited(file: str, data: bytes | None, editors: list[Callable[[str], str]]) -> bytes:
    data = data or b""
    found = encoding_of(data)
    encoding = found if found in WIDE else "utf-8"  # other bytes pass through unchanged, so no guess can harm them
    mark = next(filter(data.startswith, _BYTE_ORDER_MARKS), b"")
    try:
        text = start = data[len(mark) :].decode(encoding, "surrogateescape")
        for editor in editors:
            text = editor(text)
    except (ValueError, RecursionError) as error:
        raise CtxError(f"{file} is not valid ({error}); nothing was changed. Fix it first") from error
    except CtxError as error:
        raise CtxError(str(error) if file in str(error) else f"{file} was left alone: {error}") from error
    return data if text == start else mark + text.encode(encoding, "surrogateescape")


def content_of(file: str) -> bytes | None:
    """None if there is no such file."""
    try:
        return Path(file).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise CtxError(f"cannot read {file}: {error.strerror}") from error
