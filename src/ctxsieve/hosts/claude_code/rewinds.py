"""Finding out from the transcript whether the user has rewound the conversation. No hook fires for that.

Each record names its parent. A rewind starts a new branch, and leaves at least one prompt behind on the old one.
"""

from __future__ import annotations

import json
import mmap
import os
from collections.abc import Iterator
from datetime import datetime

from ctxsieve.core.lazy_regex import lazy

_PARENT = lazy(rb'"parentUuid":(?:null|"([^"]*)")')
_FLUSH_SECONDS = 2  # the host writes its records a moment late


def unbroken_since(transcript: str, oldest: float, last_prompt: float) -> float:
    """A time, no earlier than `oldest`, after which every result is known to be on the current branch."""
    try:
        if os.path.isfile(transcript):
            with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _follow_branch(data, oldest, last_prompt)
    except (OSError, ValueError):
        pass
    return last_prompt  # A rewind is always followed by a prompt.


def _follow_branch(data: mmap.mmap, oldest: float, last_prompt: float) -> float:
    reached = last_prompt
    wanted = None  # the id of the next record back on the current branch; the newest record is on it
    for line in _lines_backwards(data):
        if not (parent := _PARENT.search(line)) or b'"isSidechain":true' in line[:200]:
            continue
        if wanted is not None and b'"uuid":"%s"' % wanted not in line:
            if _is_prompt(line):
                return reached
            continue  # Calls that run side by side make short branches too.
        time = _time_of(line)
        if wanted is None and time < last_prompt - _FLUSH_SECONDS:
            return last_prompt
        if time < oldest:
            return oldest
        reached = min(reached, time)
        wanted = parent[1] or b"none"
    return reached


def _lines_backwards(data: mmap.mmap) -> Iterator[bytes]:
    """The complete lines. The host may be in the middle of writing another."""
    end = data.rfind(b"\n")
    while end > 0:
        start = data.rfind(b"\n", 0, end)
        yield data[start + 1 : end]
        end = start


def _time_of(line: bytes) -> float:
    # A tool's input or result can have a timestamp of its own, and only then is the whole record parsed.
    _, stamp, *others = line.split(b'"timestamp":"')
    text = json.loads(line).get("timestamp") if others else stamp.partition(b'"')[0].decode()
    return datetime.fromisoformat(str(text)).timestamp()


def _is_prompt(line: bytes) -> bool:
    return b'"type":"user"' in line and b'"tool_use_id"' not in line and json.loads(line).get("type") == "user"
