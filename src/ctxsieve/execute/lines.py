"""Putting two streams together line by line, and keeping the two ends of one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

LONGEST_HELD = 1 << 20
GAP = "[…]\n".encode()


def merge(chunks: Iterable[tuple[int, bytes]], longest: int = LONGEST_HELD) -> Iterator[bytes]:
    """The streams' lines in the order in which they were completed. No line holds text of two streams."""
    unfinished = None
    for stream, text in _whole_lines(chunks, longest):
        yield text if unfinished in (None, stream) else b"\n" + text
        unfinished = None if text.endswith(b"\n") else stream


def _whole_lines(chunks: Iterable[tuple[int, bytes]], longest: int) -> Iterator[tuple[int, bytes]]:
    held: dict[int, bytearray] = {}
    for stream, chunk in chunks:
        text = held.setdefault(stream, bytearray())
        text += chunk
        end = text.rfind(b"\n", len(text) - len(chunk)) + 1
        if len(text) - end > longest:
            end = len(text)
        if end:
            yield stream, bytes(text[:end])
            del text[:end]
    yield from ((stream, bytes(text)) for stream, text in held.items() if text)


class Ends:
    """All of a stream if it fits in `room` bytes; else its first and last lines, with the gap marked."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._head = self._tail = b""

    def add(self, chunk: bytes) -> None:
        self._head += chunk[: self._room + 1 - len(self._head)]
        self._tail = (self._tail + chunk)[-self._room :]

    def __bytes__(self) -> bytes:
        if len(self._head) <= self._room:
            return self._head
        # A line too long for its share is cut, between characters.
        head = self._head[: (self._room - len(GAP)) // 2]
        head = head[: head.rfind(b"\n") + 1] or _whole_characters(head) + b" "
        tail = self._tail[len(head) + len(GAP) :]
        _, newline, last_lines = tail.partition(b"\n")
        return head + GAP + (last_lines if newline and last_lines.strip() else _whole_characters(tail))


def _whole_characters(text: bytes) -> bytes:
    return text.decode(errors="ignore").encode()
