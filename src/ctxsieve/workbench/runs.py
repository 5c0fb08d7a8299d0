"""Running code for a model: checking it against the user's rules, and shortening its output."""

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
from ctxsieve.sieve.pipeline import Digest
from ctxsieve.sieve.request import MARK, DigestRequest
from ctxsieve.sieve.stream import digest_stream
from ctxsieve.store.blob import cut_point
from ctxsieve.store.project_store import Store

MAX_REPLY_BYTES = 24_000  # a longer output is shortened
MAX_CHARACTERS = 256_000  # of code in one call; checking them against the user's rules takes seconds


@dataclass
class Outcome:
    text: str
    failed: bool
    size: int = 0  # of the whole output
    handle: str = ""  # if it was stored
    output: bytes = b""  # if it was not stored, but may be
    stderr: str = ""
    is_read: bool = False  # it prints text that someone wrote, in which "error" is only a word


class Cancellation:
    """Ends the runs of one tool call, now and later, from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs: list[Run] = []
        self.happened = False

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
    if characters > MAX_CHARACTERS:
        raise CtxError(f"not run: a call takes at most {MAX_CHARACTERS:,} characters of code. Put the data in a file.")


def check(spec: RunSpec, rules: CommandRules) -> None:
    """Raise CtxError unless the user's rules let `spec` run without asking."""
    check_size(len(spec.code))
    if denial := rules.judge_code(spec.language, spec.code, cwd=spec.cwd):
        advice = "" if denial.kind == "deny" else " Run it with the host's own shell tool, which can ask the user."
        raise CtxError(f"not run: {denial.reason}{advice}")


def execute(spec: RunSpec, label: str, store: Store, cancellation: Cancellation) -> Outcome:
    run = Run(spec)
    cancellation.watch(run)
    request = DigestRequest.of_command(spec.code if spec.language == "shell" else "", spec.cwd, MAX_REPLY_BYTES, None)
    request.label = label
    request.origin = spec.file or request.origin
    size = 0
    notes: list[str] = []
    digests: list[Digest] = []

    def chunks() -> Iterator[bytes]:
        nonlocal size
        for chunk in run.output():
            size += len(chunk)
            yield chunk
        request.status = _status(run, spec)
        request.failed = run.exit_code != 0 and not run.still_running

    try:
        stream = digest_stream(chunks(), request, store, notes.append, lambda *arguments: digests.append(arguments[-1]))
        shown = bounded(stream, 2 * MAX_REPLY_BYTES)
    except BaseException:
        run.cancel()
        raise
    text = clean(decode(shown)).rstrip("\n")
    stderr = clean(decode(run.stderr))
    if digests:
        text += _missing_stderr(stderr, text)
    else:
        text = f"{MARK}{request.status}.\n{text}" if text else f"{MARK}{request.status}. No output."
    if run.left_child:
        notes.append("A child process is still running; its further output is not captured.")
    text = "\n".join([text, *(MARK + note for note in notes)])
    is_read = bool(request.command_kind.files) and request.command_kind.kind >= READ
    output = b"" if digests or request.command_kind.is_exempt(store.settings) else shown
    return Outcome(text, request.failed, size, digests[0].handle if digests else "", output, stderr, is_read)


def _status(run: Run, spec: RunSpec) -> str:
    if run.still_running:
        return f"still running in the background as process {run.pid} after {spec.timeout:g} s; later output is dropped"
    return {
        "timeout": f"timed out after {spec.timeout:g} s (failed); it was ended, and the output is partial",
        "bytes": f"ended at the output cap of {human_size(spec.max_bytes)} (failed); the output is partial",
        "cancelled": "cancelled (failed); the output is partial",
    }.get(run.ended_by, f"exit {run.exit_code} (failed)" if run.exit_code else f"exit {run.exit_code}")


def _missing_stderr(stderr: str, digest: str) -> str:
    """Standard error is mixed into the output, and a digest may have left it out."""
    lines = dict.fromkeys(line.strip() for line in stderr.split("\n"))
    missing = "\n".join(line for line in lines if line and line[:120] not in digest)
    if not missing:
        return ""
    return f"\n{MARK}Standard error also had:\n{redact_text(missing)}"


def bounded(chunks: Iterable[bytes], max_bytes: int) -> bytes:
    """All of an output, or past `max_bytes` its two ends. A reply must fit even if nothing can be stored."""
    head = bytearray()
    tail = bytearray()
    size = 0
    for chunk in chunks:
        size += len(chunk)
        head += chunk[: max_bytes - len(head)]
        tail += chunk
        del tail[: -(max_bytes // 4)]
    if size <= max_bytes:
        return bytes(head)
    del head[cut_point(bytes(head), max_bytes // 4, max_bytes // 2) :]
    tail = tail.lstrip(bytes(range(0x80, 0xC0)))  # the rest of a cut character
    gap = f"\n{MARK}{human_size(size - len(head) - len(tail))} left out here, and not stored\n"
    return bytes(head + gap.encode() + tail)
