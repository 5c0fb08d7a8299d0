"""Running a piece of code until it exits or reaches a limit on its time or output."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from subprocess import TimeoutExpired
from typing import Literal

from ctxsieve.core.errors import CtxError
from ctxsieve.execute import launch, sandbox
from ctxsieve.execute.pipes import STDERR, HeadTailBuffer, Pipes, merge, shell_status
from ctxsieve.execute.process_group import Group

STDERR_BYTES = 1500
CHUNKS_IN_FLIGHT = 48  # more than the pipes and their queue can hold when a process exits
Ending = Literal["", "timeout", "bytes", "cancelled"]


@dataclass(frozen=True)
class RunSpec:
    language: str
    code: str
    cwd: str
    root: str  # of the project
    timeout: float  # seconds
    max_bytes: int
    background: bool = False  # at the timeout, leave it running
    file: str | None = None  # an absolute path, which the code gets as FILE_CONTENT and FILE_CONTENT_PATH
    sandbox: bool = False
    network: bool = True  # only a sandbox can cut it


class Run:
    """Code that has been started. Its public attributes are final once `output` has ended."""

    def __init__(self, spec: RunSpec) -> None:
        self.exit_code: int | None = None  # None if it was ended, or is still running
        self.ended_by: Ending = ""
        self.stderr = b""
        self.left_child = False
        self.still_running = False
        self._spec = spec
        self._folder, self._group = _start(spec)
        self._child = self._group.child
        self.pid = self._child.pid
        self._pipes = Pipes(self._child)
        self._stderr = HeadTailBuffer(STDERR_BYTES)
        self._lock = threading.Lock()
        self._finished = False
        self._stop = threading.Event()
        self._group_closed = False
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()

    def output(self) -> Generator[bytes, None, None]:
        """Stdout and stderr, merged by line. Closing it midway cancels the run."""
        try:
            yield from merge(self._capped())
            while not (self.still_running or self._stop.is_set() or self._exits_within(0.05)):
                pass  # it has closed its pipes, but is still running
        except BaseException:
            self.cancel()
            raise
        finally:
            self._finish()

    def cancel(self) -> None:
        """End the whole group, even one that was left running. Returns at once; any thread may call it."""
        self._end("cancelled")

    def _capped(self) -> Iterator[tuple[int, bytes]]:
        bytes_left = self._spec.max_bytes
        for stream, chunk in self._pipes.read(untimed_chunks=CHUNKS_IN_FLIGHT):
            if stream == STDERR:
                self._stderr.add(chunk[:bytes_left])
            if len(chunk) > bytes_left:
                self._end("bytes")
                yield stream, chunk[:bytes_left]
                return
            bytes_left -= len(chunk)
            yield stream, chunk

    def _exits_within(self, seconds: float) -> bool:
        try:
            self._child.wait(seconds)
        except TimeoutExpired:
            return False
        return True

    def _end(self, reason: Ending) -> None:
        with self._lock:
            if not (self._finished or self.ended_by):
                self.ended_by = reason
                self.still_running = False
            self._stop.set()

    def _finish(self) -> None:
        self._pipes.drop_the_rest()
        with self._lock:
            self._finished = True
        self.stderr = bytes(self._stderr)
        if not (self.ended_by or self.still_running):
            self.exit_code = shell_status(self._child.wait())
            self.left_child = self._pipes.left_child
        if self.ended_by or self._group_is_gone():
            self._stop.set()
            self._supervisor.join()

    def _group_is_gone(self) -> bool:
        with self._lock:
            return self._group_closed or not self._group.alive()

    def _supervise(self) -> None:
        """Enforce the timeout even if nobody reads the output, and clean up after the group's last process."""
        deadline = time.monotonic() + self._spec.timeout
        while not self._stop.wait(0.05) and self._child.poll() is None:
            if time.monotonic() >= deadline:
                self._on_timeout()
                break
        while not self._stop.wait(0.5) and self._group.alive():
            pass
        self._group.end()
        if self._child.poll() is None:  # it has become another user's process, and is out of reach
            self._pipes.drop_the_rest()
        with self._lock:
            self._group_closed = True
            self._group.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _on_timeout(self) -> None:
        if self._spec.background:
            with self._lock:
                self.still_running = not (self._finished or self.ended_by)
            self._pipes.drop_the_rest()
        else:
            self._end("timeout")


def _start(spec: RunSpec) -> tuple[str, Group]:
    if not os.path.isdir(spec.cwd):
        raise CtxError(f"Cannot run in {spec.cwd}: there is no such folder.")
    if spec.file and not os.path.isfile(spec.file):
        raise CtxError(f"Cannot read {spec.file}: there is no such file.")
    folder = None
    try:
        folder = os.path.realpath(tempfile.mkdtemp(prefix="ctx-run-"))
        argv, env = launch.prepare(spec.language, spec.code, spec.file, spec.cwd, spec.root, folder)
        if spec.sandbox:
            argv = sandbox.prefix(spec.root, folder, spec.network) + argv
            env |= sandbox.private_caches(folder)
        return folder, Group(argv, spec.cwd, env, folder)
    except BaseException as error:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise CtxError(f"Cannot start the {spec.language} code: {error}") from error
        raise
