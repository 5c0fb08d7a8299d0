"""What the readers of transcripts share.

These functions raise if a field is missing or of the wrong type, and `counting_damage` then skips the record.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from ctxsieve.conversation.recording import Part, Recording, Request, Usage
from ctxsieve.core.formatting import byte_size

Json = dict[str, Any]

_DAMAGE = (msgspec.DecodeError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
_OPENING_BYTES = 400
_MOST_TOKENS = 10**12
_LAST_MILLISECOND = 10**13  # in the year 2286


def opening(head: bytes) -> bytes:
    """The start of a file, without white space, by which to tell its format."""
    return b"".join(head[:_OPENING_BYTES].removeprefix(BOM_UTF8).split())


def decode(data: bytes) -> Json:
    try:
        return msgspec.json.decode(data.removeprefix(BOM_UTF8), type=Json)
    except msgspec.DecodeError:
        # JavaScript writes half a surrogate pair where a host has cut a text inside a character.
        return msgspec.json.decode(_SURROGATE.sub(rb"\\ufffd", data.removeprefix(BOM_UTF8)), type=Json)


@contextmanager
def counting_damage(recording: Recording) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        recording.damaged_lines += 1


def read_lines(path: Path, recording: Recording, add: Callable[[Json], None]) -> None:
    """Pass each line's record to `add`."""
    with path.open("rb") as file:
        for line in file:
            if not line.isspace():
                with counting_damage(recording):
                    add(decode(line))


def text(record: Json, key: str) -> str:
    if not isinstance(value := record[key], str):
        raise TypeError(f"{key} is not text")
    return value


def optional_text(record: Json, key: str) -> str:
    return "" if record.get(key) is None else text(record, key)


def count(record: Json, key: str) -> int:
    if type(value := record[key]) is not int or not 0 <= value < _MOST_TOKENS:
        raise ValueError(f"{key} is not a count of tokens")
    return value


def optional_count(record: Json, key: str) -> int:
    return 0 if record.get(key) is None else count(record, key)


def time_of(value: object) -> float:
    """Seconds since 1970, from an ISO time or from milliseconds."""
    milliseconds = datetime.fromisoformat(value).timestamp() * 1000 if isinstance(value, str) else value
    if not isinstance(milliseconds, int | float) or not 0 <= milliseconds < _LAST_MILLISECOND:
        raise ValueError("not a time")
    return milliseconds / 1000


def text_of(content: Any) -> str:
    """The text of a message's content, which is text or a list of blocks. Images and the like are left out."""
    if isinstance(content, str):
        return content
    return "\n".join(text(block, "text") for block in content or [] if "text" in block)


def text_size(content: Any) -> int:
    return byte_size(text_of(content))


def json_size(value: object) -> int:
    return byte_size(value) if isinstance(value, str) else len(msgspec.json.encode(value))


def usage_from_context(context: int, cache_read: int, cache_write: int, output: int) -> Usage:
    """For a host whose count of input tokens includes the cached ones."""
    return Usage(max(0, context - cache_read - cache_write), cache_read, cache_write, output)


def finished(recording: Recording) -> Recording:
    """Drop the requests that have no usage, having failed or been interrupted, and keep what they carried.

    What arrived for such a request, or for an aside, goes to the next step. A reply goes to the step before.
    """
    kept: list[Request] = []
    step = None
    arrived: list[Part] = []
    follows = ""
    for request in recording.requests:
        is_paid = request.usage != Usage()
        arrived += request.arrived
        follows = request.follows or follows
        if request.is_aside:
            request.arrived, request.follows, request.reply = [], "", []
        elif is_paid:
            step = request
            request.arrived, request.follows = arrived, follows
            arrived, follows = [], ""
        elif step:
            step.reply += request.reply
        if is_paid:
            kept.append(request)
    recording.requests = kept
    return recording
