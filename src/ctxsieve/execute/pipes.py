"""Reading a process's output pipes as they fill and merging them by line, in bounded memory."""

import math
import queue
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from typing import IO

# How long to go on reading after the command has ended, for a child of its own that still holds the pipe.
LINGER_SECONDS = 1.0
STDOUT = 1
STDERR = 2
MAX_LINE_BYTES = 1 << 20  # a longer line is passed on before its end has come
GAP = "[…]\n".encode()


def shell_status(code: int) -> int:
    """A return code as a shell reports it: 128 + N for a death by signal N."""
    return code if code >= 0 else 128 - code


class Pipes:
    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        self.left_child = False
        self._child = child
        self._chunks: queue.Queue[tuple[int, bytes]] = queue.Queue(maxsize=16)
        self._dropping = False
        self._open_count = 0
        for stream, pipe in ((STDOUT, child.stdout), (STDERR, child.stderr)):
            if pipe:
                self._open_count += 1
                threading.Thread(target=self._pump, args=(stream, pipe), daemon=True).start()

    def read(self, untimed_chunks: float = math.inf) -> Iterator[tuple[int, bytes]]:
        """Each chunk with the stream that it came from.

        So that a slow caller loses nothing, the time that it spends on the first `untimed_chunks` chunks after the
        process's exit does not count towards LINGER_SECONDS.
        """
        deadline = None
        while self._open_count:
            try:
                stream, chunk = self._chunks.get(timeout=0.05)
            except queue.Empty:
                if self._dropping:
                    return
            else:
                if not chunk:
                    self._open_count -= 1
                    continue
                paused = time.monotonic()
                yield stream, chunk
                if deadline and untimed_chunks > 0:
                    deadline += time.monotonic() - paused
                    untimed_chunks -= 1
            if deadline is None and self._child.poll() is not None:
                deadline = time.monotonic() + LINGER_SECONDS
            elif deadline and time.monotonic() > deadline:
                self.left_child = True
                return

    def drop_the_rest(self) -> None:
        """Discard further output, so that the process does not block and `read` ends with what has already come."""
        self._dropping = True

    def _pump(self, stream: int, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(1 << 18):
                self._enqueue(stream, chunk)
        self._enqueue(stream, b"")

    def _enqueue(self, stream: int, chunk: bytes) -> None:
        while not self._dropping:
            try:
                self._chunks.put((stream, chunk), timeout=0.25)
            except queue.Full:
                continue
            return


def merge(chunks: Iterable[tuple[int, bytes]], max_line_bytes: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    """The streams' lines in the order in which they were completed. No line holds text of two streams."""
    unfinished = None
    for stream, text in _whole_lines(chunks, max_line_bytes):
        yield text if unfinished in (None, stream) else b"\n" + text
        unfinished = None if text.endswith(b"\n") else stream


def _whole_lines(chunks: Iterable[tuple[int, bytes]], max_line_bytes: int) -> Iterator[tuple[int, bytes]]:
    pending: dict[int, bytearray] = {}
    for stream, chunk in chunks:
        text = pending.setdefault(stream, bytearray())
        text += chunk
        end = text.rfind(b"\n", len(text) - len(chunk)) + 1
        if len(text) - end > max_line_bytes:
            end = len(text)
        if end:
            yield stream, bytes(text[:end])
            del text[:end]
    yield from ((stream, bytes(text)) for stream, text in pending.items() if text)


class HeadTailBuffer:
    """All of a stream if it fits in `max_bytes` bytes; else its first and last lines, with the gap marked."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._head = self._tail = b""

    def add(self, chunk: bytes) -> None:
        self._head += chunk[: self._max_bytes + 1 - len(self._head)]
        self._tail = (self._tail + chunk)[-self._max_bytes :]

    def __bytes__(self) -> bytes:
        if len(self._head) <= self._max_bytes:
            return self._head
        # A line too long for its share is cut, between characters.
        head = self._head[: (self._max_bytes - len(GAP)) // 2]
        head = head[: head.rfind(b"\n") + 1] or _whole_characters(head) + b" "
        tail = self._tail[len(head) + len(GAP) :]
        _, newline, last_lines = tail.partition(b"\n")
        return head + GAP + (last_lines if newline and last_lines.strip() else _whole_characters(tail))


def _whole_characters(text: bytes) -> bytes:
    return text.decode(errors="ignore").encode()
