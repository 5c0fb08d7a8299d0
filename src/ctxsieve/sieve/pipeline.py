"""The sieve from end to end: store an output, then decide what the model sees of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from ctxsieve.core.formatting import byte_size, counted, human_size
from ctxsieve.core.settings import Settings
from ctxsieve.sieve import command_kind as intents
from ctxsieve.sieve.command_kind import CommandKind
from ctxsieve.store import entries
from ctxsieve.store.blob import Blob
from ctxsieve.store.project_store import Store
from ctxsieve.store.spool import Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.sieve.digest.selection import LineSelection

MARK = "[ctx] "
_PROSE_BYTES = 16_000  # a command's output that is paragraphs is left whole up to this size
_GAPS = "; […a-b] marks lines left out"
_INTACT = ". All is intact"
_HEADING_BYTES = 260
# A digest must be this much smaller to be worth a possible follow-up.
_WORTH, _WORTH_IF_NOTHING_NEW_IS_CUT = 0.7, 0.95


class DigestRequest:
    """What is known about the call that gave an output."""

    def __init__(self, label: str, cwd: str, room: int, *, is_command: bool = False) -> None:
        self.label = label  # the command line, or the tool and its arguments
        self.cwd = cwd
        self.max_bytes = room  # the most bytes that reach the model uncut
        self.status = ""  # as the digest will state it
        self.failed = False
        self.intent = CommandKind(label, is_command)
        self.wants_whole = False  # it repeats a call that was shortened
        self.host_pages = False  # the host saves an output beyond `room` to a file by itself
        self.origin = os.path.join(cwd, os.path.expanduser(files[0])) if len(files := self.intent.files) == 1 else None
        self.is_data = False  # it is a file that is not for reading, even if it looks like source code
        self.is_partial = False  # the host has already cut the output, so the store gets only a part of it
        self.backoff_factor = 1  # how much more generous than usual to be
        self.earlier: list[tuple[int, Sequence[int]]] = []  # line hashes of what the model still has
        self.last_lines: Sequence[int] | None = None  # and of what this same call gave last time
        self.last_run: Blob | None = None

    @classmethod
    def of_command(cls, command: str, cwd: str, room: int, exit_code: int | None) -> DigestRequest:
        call = cls(command, cwd, room, is_command=True)
        call.set_exit_code(exit_code)
        return call

    @property
    def lead(self) -> str:
        """How any text that ctx puts in place of this call's output begins."""
        return f"{MARK}{self.status}. " if self.status else MARK

    def set_exit_code(self, code: int | None) -> None:
        self.failed = bool(code)
        self.status = "exit status unknown" if code is None else f"exit {code}{' (failed)' * self.failed}"


class Digest:
    def __init__(self, text: str, handle: str, of_size: int) -> None:
        self.text, self.handle, self.of_size = text, handle, of_size

    def numbered(self, skip: int) -> list[str]:
        """Its rows, with a number before each quoted line in place of gaps, and without the first `skip` of those."""
        heading, *rows = self.text.split("\n")
        out, number = [heading.replace(_GAPS, "")], 1
        for row in rows:
            if row.startswith("[…") and row[2:-1].replace("-", "").isdigit():
                number = int(row[2:-1].rpartition("-")[2]) + 1
            elif row.startswith("» ") and number == 1:
                out.append(row)
            else:
                out += [f"line {number}: {row}"] * (number > skip and bool(row))
                number += 1
        return out


def store_and_digest(chunks: Iterable[bytes], call: DigestRequest, store: Store) -> Digest | None:
    """Store an output and give its digest; or None, with nothing stored, if it is best left as it is."""
    spool, digest = entries.new_spool(store), None
    try:
        for chunk in chunks:
            spool.write(chunk)
        spool.close()
        digest = finish(spool, call, store)
    finally:
        if digest is None:
            spool.discard()
    return digest


def finish(spool: Spool, call: DigestRequest, store: Store) -> Digest | None:
    """Digest an output that is in a closed spool. The caller discards the spool unless a digest comes back."""
    shown = _show(spool, call, store.settings)
    if shown is None:
        return None
    handle = entries.commit(store, spool, call.label or "(no command given)", call.origin)
    return Digest(f"{_heading(spool, call, handle, shown[0])}\n{shown[1]}", handle, spool.size)


def _show(spool: Spool, call: DigestRequest, settings: Settings) -> tuple[str, str] | None:
    """What to call the view, and the view."""
    from ctxsieve.sieve.digest import sampling

    if spool.binary:
        from ctxsieve.sieve.digest.shapes.binary import describe

        return "Digest", describe(spool)
    sheet = sampling.load(spool)
    sheet.command, sheet.failed = call.label, call.failed
    if spool.size <= call.max_bytes and (sheet.text.startswith(MARK) or f"{_GAPS}{_INTACT}" in sheet.text):
        return None
    if not call.wants_whole and (body := _shorten(sheet, spool.size, call, settings)) is not None:
        return "Digest", body
    paged = spool.size > call.max_bytes and (call.wants_whole or not call.host_pages)
    if not (paged or spool.encoding or spool.utf8_file != spool.file or "␀" in sheet.text):
        return None
    from ctxsieve.sieve.digest.render import first_page

    return "Start and end" if paged else "Decoded text", first_page(spool, call.max_bytes - 2 * _HEADING_BYTES)


def _shorten(sheet: LineSelection, size: int, call: DigestRequest, settings: Settings) -> str | None:
    from ctxsieve.sieve.digest import build, sampling

    kind = call.intent.kind
    big = (
        size
        > (settings.sieve_fold_bytes if kind == intents.DATA_FILE else settings.sieve_threshold_bytes)
        * call.backoff_factor
    )
    big |= (
        size > settings.sieve_small_bytes * call.backoff_factor
        and kind == intents.OUTPUT
        and build.is_mostly_links(sheet)
    )
    diff = build.diff_form(sheet)
    is_read = (
        kind == intents.READ
        or (kind == intents.SOME_FILE and not build.is_machine_made(sheet))
        or (bool(call.status) and size <= _PROSE_BYTES and build.is_prose(sheet))
    )
    if big and not is_read and not diff:
        if call.last_run:
            from ctxsieve.sieve.digest.reruns import mark_changes

            mark_changes(sheet, sampling.load(call.last_run))
        body = build.body(sheet, size, call.backoff_factor, call.is_data)
        if body is not None and (byte_size(body) + _HEADING_BYTES < size * _WORTH or size > call.max_bytes):
            return body
    from ctxsieve.sieve.digest.reruns import seen_runs

    # What is left is to be read, so only noise and repeats may go.
    seen = seen_runs(sheet, call.earlier, call.last_lines, is_text=bool(diff or call.intent.files))
    as_diff = diff == build.UNIFIED and big and kind != intents.READ
    if not (as_diff or (seen and size <= call.max_bytes)):
        return None
    body = build.for_reading(sheet, call.max_bytes, as_diff, seen)
    return body if byte_size(body) + _HEADING_BYTES < size * _WORTH_IF_NOTHING_NEW_IS_CUT else None


def _heading(spool: Spool, call: DigestRequest, handle: str, view: str) -> str:
    size = human_size(spool.size) if spool.binary else f"{counted(spool.lines, 'line')}, {human_size(spool.size)}"
    codec = spool.utf16_codec or spool.encoding
    read_as = f", read as {codec}" * (codec not in (None, "utf-8"))  # it is a guess
    stored = ". That much is" if call.is_partial else _INTACT
    return (
        f"{call.lead}{view} of {size}{read_as}{_GAPS}{stored}"
        f"{', secrets masked,' * spool.masked} in {handle}: use ctx_show (lines, grep), ctx_search or `ctx show`."
    )
