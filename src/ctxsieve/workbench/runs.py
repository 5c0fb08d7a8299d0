"""Running code for a model: judged by the user's rules, and with its output sieved."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ctxsieve.core.ansi import clean
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import decode
from ctxsieve.execute.run import Run, RunSpec
from ctxsieve.permissions.bash_rules import CommandRules
from ctxsieve.sieve.command_kind import READ
from ctxsieve.sieve.pipeline import MARK, Digest, DigestRequest
from ctxsieve.sieve.stream import digest_stream
from ctxsieve.store.blob import cut_point
from ctxsieve.store.project_store import Store

ROOM = 24_000  # the most of an output that is given whole
MAX_CODE = 256_000  # characters in one call; judging them against the user's rules takes seconds


@dataclass
class Outcome:
    text: str
    failed: bool
    size: int = 0  # of the whole output
    handle: str = ""  # if it was stored
    output: bytes = b""  # if it was not, and may be
    stderr: str = ""
    is_read: bool = False  # it prints text that someone wrote, in which "error" is only a word


class Cancellation:
    """Ends the runs of one tool call, now and later, from any thread."""

    def __init__(self) -> None:
        self._lock, self._runs, self.happened = threading.Lock(), list[Run](), False

    def watch(self, run: Run) -> None:
        with self._lock:
            self._runs.append(run)
            if self.happened:
                run.cancel()

    def cancel(self) -> None:
        with self._lock:
            self.happened = True
            for run in self._runs:
                run.cancel()


def check_size(characters: int) -> None:
    if characters > MAX_CODE:
        raise CtxError(f"not run: a call takes at most {MAX_CODE:,} characters of code. Put the data in a file.")


def check(job: RunSpec, rules: CommandRules) -> None:
    """Raise CtxError unless the user's rules let `job` run without asking."""
    check_size(len(job.code))
    if objection := rules.judge_code(job.language, job.code, cwd=job.cwd):
        advice = "" if objection.kind == "deny" else " Run it with the host's own shell tool, which can ask the user."
        raise CtxError(f"not run: {objection.reason}{advice}")


def execute(job: RunSpec, label: str, store: Store, cancellation: Cancellation) -> Outcome:
    run = Run(job)
    cancellation.watch(run)
    call = DigestRequest.of_command(job.code if job.language == "shell" else "", job.cwd, ROOM, None)
    call.label, call.origin = label, job.file or call.origin
    size, notes, digests = 0, list[str](), list[Digest]()

    def chunks() -> Iterator[bytes]:
        nonlocal size
        for chunk in run.output():
            size += len(chunk)
            yield chunk
        call.status, call.failed = _status(run, job), run.exit_code != 0 and not run.still_running

    try:
        sifted = digest_stream(chunks(), call, store, notes.append, lambda *given: digests.append(given[-1]))
        shown = bounded(sifted, 2 * ROOM)
    except BaseException:
        run.cancel()
        raise
    text = clean(decode(shown)).rstrip("\n")
    stderr = clean(decode(run.stderr))
    if digests:
        text += _unshown(stderr, text)
    else:
        text = f"{MARK}{call.status}.{' No output.' * (not text)}\n{text}".rstrip("\n")
    notes += ["A child process is still running; its further output is not captured."] * run.left_child
    text = "\n".join([text, *(MARK + note for note in notes)])
    is_read = bool(call.intent.files) and call.intent.kind >= READ
    output = b"" if digests or call.intent.is_exempt(store.settings) else shown
    return Outcome(text, call.failed, size, digests[0].handle if digests else "", output, stderr, is_read)


def _status(run: Run, job: RunSpec) -> str:
    if run.still_running:
        return f"still running in the background as process {run.pid} after {job.timeout:g} s; later output is dropped"
    return {
        "timeout": f"timed out after {job.timeout:g} s (failed); it was ended, and the output is partial",
        "bytes": f"ended at the output cap of {human_size(job.max_bytes)} (failed); the output is partial",
        "cancelled": "cancelled (failed); the output is partial",
    }.get(run.ended_by, f"exit {run.exit_code}{' (failed)' * bool(run.exit_code)}")


def _unshown(stderr: str, digest: str) -> str:
    """Standard error is mixed into the output, and a digest may have left it out."""
    lines = dict.fromkeys(line.strip() for line in stderr.split("\n"))
    missing = "\n".join(line for line in lines if line and line[:120] not in digest)
    if not missing:
        return ""
    return f"\n{MARK}Standard error also had:\n{redact_text(missing)}"


def bounded(chunks: Iterable[bytes], room: int) -> bytes:
    """All of an output, or past `room` bytes its two ends. A reply must fit even if nothing can be stored."""
    head, tail, size = bytearray(), bytearray(), 0
    for chunk in chunks:
        size += len(chunk)
        head += chunk[: room - len(head)]
        tail += chunk
        del tail[: -(room // 4)]
    if size <= room:
        return bytes(head)
    del head[cut_point(bytes(head), room // 4, room // 2) :]
    tail = tail.lstrip(bytes(range(0x80, 0xC0)))  # the rest of a cut character
    gap = f"\n{MARK}{human_size(size - len(head) - len(tail))} left out here, and not stored\n"
    return bytes(head + gap.encode() + tail)
