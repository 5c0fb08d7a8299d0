"""Running a piece of code to its end or to its caps."""

from __future__ import annotations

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
    """A started job. Its public attributes are final once `output` has ended."""

    def __init__(self, job: RunSpec) -> None:
        self.exit_code: int | None = None  # None if it was ended, or is still running
        self.ended_by: Ending = ""
        self.stderr = b""
        self.left_child = False
        self.still_running = False
        self._job = job
        self._folder, self._group = _start(job)
        self._child = self._group.child
        self.pid = self._child.pid
        self._pipes = Pipes(self._child)
        self._stderr = HeadTailBuffer(STDERR_BYTES)
        self._lock = threading.Lock()
        self._reported = False
        self._stop = threading.Event()
        self._group_closed = False
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()

    def output(self) -> Generator[bytes, None, None]:
        """Stdout and stderr, merged by line. Closing it early cancels the job."""
        chunks = self._output()
        next(chunks)  # a generator that has not begun would skip its clean-up when closed
        return chunks

    def cancel(self) -> None:
        """End the whole group, even one that was left running. Returns at once; any thread may call it."""
        self._end("cancelled")

    def _output(self) -> Generator[bytes, None, None]:
        try:
            yield b""
            yield from merge(self._capped())
            while not (self.still_running or self._stop.is_set() or self._exits_within(0.05)):
                pass  # it has closed its pipes, and goes on
        except BaseException:
            self.cancel()
            raise
        finally:
            self._report()

    def _capped(self) -> Iterator[tuple[int, bytes]]:
        room = self._job.max_bytes
        for stream, chunk in self._pipes.read(patience=CHUNKS_IN_FLIGHT):
            if stream == STDERR:
                self._stderr.add(chunk[:room])
            if len(chunk) > room:
                self._end("bytes")
                yield stream, chunk[:room]
                return
            room -= len(chunk)
            yield stream, chunk

    def _exits_within(self, seconds: float) -> bool:
        try:
            self._child.wait(seconds)
        except TimeoutExpired:
            return False
        return True

    def _end(self, reason: Ending) -> None:
        with self._lock:
            if not (self._reported or self.ended_by):
                self.ended_by, self.still_running = reason, False
            self._stop.set()

    def _report(self) -> None:
        self._pipes.drop_the_rest()
        with self._lock:
            self._reported = True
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
        """Keep the time, whatever the reader does, and clean up after the group's last process."""
        deadline = time.monotonic() + self._job.timeout
        while not self._stop.wait(0.05) and self._child.poll() is None:
            if time.monotonic() >= deadline:
                self._expire()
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

    def _expire(self) -> None:
        if self._job.background:
            with self._lock:
                self.still_running = not (self._reported or self.ended_by)
            self._pipes.drop_the_rest()
        else:
            self._end("timeout")


def _start(job: RunSpec) -> tuple[str, Group]:
    if not os.path.isdir(job.cwd):
        raise CtxError(f"Cannot run in {job.cwd}: there is no such folder.")
    if job.file and not os.path.isfile(job.file):
        raise CtxError(f"Cannot read {job.file}: there is no such file.")
    folder = None
    try:
        folder = os.path.realpath(tempfile.mkdtemp(prefix="ctx-run-"))
        argv, env = launch.prepare(job.language, job.code, job.file, job.cwd, job.root, folder)
        if job.sandbox:
            argv = sandbox.prefix(job.root, folder, job.network) + argv
            env |= sandbox.private_caches(folder)
        return folder, Group(argv, job.cwd, env, folder)
    except BaseException as error:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise CtxError(f"Cannot start the {job.language} code: {error}") from error
        raise
