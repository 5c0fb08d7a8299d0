"""What ctx remembers of each file that it has changed, and of each folder that it has made."""

from __future__ import annotations

import hashlib
import json
import os
from typing import NamedTuple

from ctxsieve.core import paths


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
