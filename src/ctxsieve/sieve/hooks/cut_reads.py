"""The whole of a file whose read the host has cut short."""

import os

from ctxsieve.conversation.events import Event
from ctxsieve.core import files, hook_deadline
from ctxsieve.core.text import decode

_MAX_FILE_BYTES = 20_000_000
_COMPARED_WIDTH = 200  # hosts also cut long lines


class CutFile:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.lines = decode(content).replace("\r\n", "\n").removesuffix("\n").split("\n")


def load(event: Event, shown: list[str]) -> CutFile | None:
    """The file from the disk, provided that it begins with the lines `shown` and goes on after them."""
    path = os.path.join(event.cwd, os.path.expanduser(event.call.path))
    size = files.size_of(path)
    if not (os.path.isfile(path) and size <= _MAX_FILE_BYTES):
        return None
    hook_deadline.allow_for(size)
    with open(path, "rb") as file:
        whole = CutFile(file.read(size))
    if len(whole.lines) > len(shown) and all(map(_is_same_line, shown, whole.lines)):
        return whole
    return None


def _is_same_line(shown: str, on_disk: str) -> bool:
    start = shown[:_COMPARED_WIDTH].rstrip()
    return on_disk.startswith(start) or not start.isascii()  # the host may have taken it for another encoding
