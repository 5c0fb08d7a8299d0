"""A fork of a conversation holds its stubs too, and may outlive it."""

import mmap
import re

from ctxsieve.core.database import Transaction
from ctxsieve.store import entries, pins
from ctxsieve.store.project_store import Store

_PINNED_NAME = re.compile(rf"{entries.HANDLE_PREFIX}({pins.NAME_START}[0-9a-z]+)".encode())


def pin(store: Store, session: str, transcript: str) -> None:
    """Keep every retired text that this transcript names, for as long as the transcript is there."""
    with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        names = {name.decode() for name in _PINNED_NAME.findall(data)}
    if names and store.exists:
        with Transaction(store.db) as db:
            pins.add(db, names, session, transcript)
