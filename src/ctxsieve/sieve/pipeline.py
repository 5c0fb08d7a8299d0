"""The sieve from end to end: store an output, then decide what the model sees of it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ctxsieve.core.settings import Settings
from ctxsieve.core.units import byte_size, counted, human_size
from ctxsieve.sieve import intent as intents
from ctxsieve.sieve.intent import Intent
from ctxsieve.store import entries
from ctxsieve.store.project import Store
from ctxsieve.store.spool import Spool

MARK = "[ctx] "
BIG_DATA_FILE = 16_000
_HEADING_BYTES = 260
# A digest must be this much smaller to be worth a possible follow-up. A diff loses nothing that is read.
_WORTH, _WORTH_FOR_DIFF = 0.7, 0.9


class Call:
    """What is known about the call that gave an output."""

    def __init__(self, label: str, cwd: str, room: int, status: str = "", *, is_command: bool = False) -> None:
        self.label = label  # the command line, or the tool and its arguments
        self.cwd = cwd
        self.room = room  # the most bytes that reach the model uncut
        self.status = status  # as the digest will state it
        self.failed = False
        self.intent = Intent(label if is_command else "")
        self.wants_whole = False  # it repeats a call that was shortened
        self.host_pages = False  # the host saves an output beyond `room` to a file by itself

    @classmethod
    def of_command(cls, command: str, cwd: str, room: int, exit_code: int | None) -> Call:
        call = cls(command, cwd, room, is_command=True)
        call.set_exit_code(exit_code)
        return call

    def set_exit_code(self, code: int | None) -> None:
        self.failed = bool(code)
        self.status = "exit status unknown" if code is None else f"exit {code}{' (failed)' * self.failed}"

    def is_exempt(self, settings: Settings) -> bool:
        """Has the user switched the sieve off for this call, or is its output ctx's own?"""
        if not settings.sieve_enabled or self.intent.kind == intents.UNTOUCHED:
            return True
        if not settings.sieve_skip:
            return False
        from fnmatch import fnmatchcase

        names = [self.label, self.label.partition(" ")[0], *(" ".join(c.words) for c in self.intent.commands)]
        return any(fnmatchcase(name, pattern) for pattern in settings.sieve_skip for name in names)


class Digest:
    def __init__(self, text: str, handle: str) -> None:
        self.text, self.handle = text, handle


def sift(chunks: Iterable[bytes], call: Call, store: Store) -> Digest | None:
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


def finish(spool: Spool, call: Call, store: Store) -> Digest | None:
    """`sift` for an output that is in a closed spool. The caller discards the spool unless a digest comes back."""
    shown = _show(spool, call, store.settings)
    if shown is None:
        return None
    files = call.intent.files
    origin = os.path.join(call.cwd, os.path.expanduser(files[0])) if len(files) == 1 else None
    handle = entries.commit(store, spool, call.label or "(no command given)", origin)
    return Digest(f"{_heading(spool, call, handle, shown[0])}\n{shown[1]}", handle)


def _show(spool: Spool, call: Call, settings: Settings) -> tuple[str, str] | None:
    """What to call the view, and the view."""
    from ctxsieve.sieve import condense, digest

    if spool.binary:
        from ctxsieve.sieve.binary import describe

        return "Digest", describe(spool)
    sheet = condense.load(spool)
    sheet.command, sheet.failed = call.label, call.failed
    if sheet.text.startswith(MARK) and spool.size <= call.room:
        return None
    kind, body, worth = call.intent.kind, None, _WORTH
    small = BIG_DATA_FILE if kind == intents.DATA_FILE else settings.sieve_threshold_bytes
    if call.wants_whole or kind == intents.READ or spool.size <= small:
        body = None
    elif (body := digest.of_diff(sheet, call.room)) is not None:
        worth = _WORTH_FOR_DIFF
    elif kind != intents.SOME_FILE or digest.is_machine_made(sheet):
        body = digest.body(sheet, spool.size)
    if body is not None and (byte_size(body) + _HEADING_BYTES < spool.size * worth or spool.size > call.room):
        return "Digest", body
    paged = spool.size > call.room and (call.wants_whole or not call.host_pages)
    if not (paged or spool.encoding or spool.narrow_file != spool.file or "␀" in sheet.text):
        return None
    from ctxsieve.sieve.pages import first_page

    return "Start and end" if paged else "Decoded text", first_page(spool, call.room - 2 * _HEADING_BYTES)


def _heading(spool: Spool, call: Call, handle: str, view: str) -> str:
    status = f"{call.status}. " if call.status else ""
    size = human_size(spool.size) if spool.binary else f"{counted(spool.lines, 'line')}, {human_size(spool.size)}"
    return (
        f"{MARK}{status}{view} of {size}; […a-b] marks lines left out. All is intact"
        f"{', secrets masked,' * spool.masked} in {handle}: use ctx_show (lines, grep), ctx_search or `ctx show`."
    )
