"""One time limit for a whole download. A socket's own timeout starts afresh with each byte, and a lookup has none."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from ctxsieve.core.errors import CtxError

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._timeout_error = CtxError(f"Timed out: the download took more than {seconds:g} seconds.")
        self._sockets: list[socket.socket] = []

    def left(self) -> float:
        """Seconds to go. Raises if there are none."""
        if (seconds := self._end - time.monotonic()) <= 0:
            raise self._timeout_error
        return seconds

    def trace(self, event: str, details: dict[str, Any]) -> None:
        """The HTTP client's trace hook. It keeps a copy of each socket, since TLS takes the original over."""
        if event == "connection.connect_tcp.complete":
            self._sockets.append(details["return_value"].get_extra_info("socket").dup())

    def run(self, work: Callable[[], T]) -> T:
        """The result of `work`, if it comes in time. If not, its connections are cut, which ends it."""
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
            finally:
                self.close_connections()

        threading.Thread(target=attempt, daemon=True).start()
        if not wait([result], self.left()).done:
            self.close_connections()
            raise self._timeout_error
        return result.result()

    def close_connections(self) -> None:
        while self._sockets:
            with contextlib.suppress(IndexError, OSError), self._sockets.pop() as connection:
                connection.shutdown(socket.SHUT_RDWR)
