"""The sieve from end to end: store an output, then decide what the model sees of it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ctxsieve.core.formatting import byte_size, counted, human_size
from ctxsieve.core.settings import Settings
from ctxsieve.sieve.command_kind import DATA_FILE, OUTPUT, READ, SOME_FILE, CommandKind
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store
from ctxsieve.store.spool import Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.conversation.earlier_outputs import EarlierOutputs
    from ctxsieve.sieve.digest.render import Row
    from ctxsieve.sieve.digest.selection import LineSelection

MARK = "[ctx] "
_PROSE_BYTES = 16_000  # a command's output that is paragraphs is left whole up to this size
_GAPS = "; […a-b] marks lines left out"
_INTACT = ". All is intact"
_HEADER_BYTES = 260
# A digest is worth a possible follow-up call only below this share of the output's size.
_MAX_SHARE = 0.7
_MAX_SHARE_IF_NOTHING_NEW_IS_CUT = 0.95


class DigestRequest:
    """What is known about the call that gave an output."""

    def __init__(self, label: str, cwd: str, max_bytes: int, *, is_command: bool = False) -> None:
        self.label = label  # the command line, or the tool and its arguments
        self.cwd = cwd
        self.max_bytes = max_bytes  # the most bytes that reach the model uncut
        self.status = ""  # as the digest will state it
        self.failed = False
        self.command_kind = CommandKind(label, is_command)
        self.wants_whole = False  # it repeats a call that was shortened
        self.host_pages = False  # the host saves an output beyond `max_bytes` to a file by itself
        files = self.command_kind.files
        self.origin = os.path.join(cwd, os.path.expanduser(files[0])) if len(files) == 1 else None  # the file printed
        self.is_data = False  # it is a file that is not for reading, even if it looks like source code
        self.is_partial = False  # the host has already cut the output, so the store gets only a part of it
        self.backoff_factor = 1  # how much more generous than usual to be
        self.earlier: EarlierOutputs | None = None  # what the model still has, if repeats may be left out

    @classmethod
    def of_command(cls, command: str, cwd: str, max_bytes: int, exit_code: int | None) -> DigestRequest:
        request = cls(command, cwd, max_bytes, is_command=True)
        request.set_exit_code(exit_code)
        return request

    @property
    def prefix(self) -> str:
        """How any text that ctx puts in place of this call's output begins."""
        return f"{MARK}{self.status}. " if self.status else MARK

    def set_exit_code(self, code: int | None) -> None:
        self.failed = bool(code)
        self.status = "exit status unknown" if code is None else f"exit {code}{' (failed)' if code else ''}"


class Digest:
    """What the model sees in place of a stored output: a header and rows."""

    def __init__(self, title: str, rows: list[Row], handle: str, request: DigestRequest, spool: Spool) -> None:
        self.title = title
        self.rows = rows
        self.handle = handle
        self.prefix = request.prefix
        self.is_partial = request.is_partial
        self.original_size = spool.size
        self.of_lines = None if spool.binary else spool.lines
        self.encoding = spool.utf16_codec or spool.encoding or "utf-8"
        self.is_masked = spool.masked

    @property
    def text(self) -> str:
        return self._header(_GAPS) + "\n" + "\n".join(map(str, self.rows))

    def numbered(self, skip: int) -> list[str]:
        """The header, the notes, and the quoted lines past line `skip`, each with its number. There are no gaps."""
        from ctxsieve.sieve.digest.render import NOTE

        notes = [str(row) for row in self.rows if row.kind == NOTE]
        lines = [f"line {row.number}: {row.text}" for row in self.rows if row.number > skip and row.text]
        return [self._header(""), *notes, *lines]

    def _header(self, legend: str) -> str:
        size = human_size(self.original_size)
        if self.of_lines is not None:
            size = f"{counted(self.of_lines, 'line')}, {size}"
        read_as = "" if self.encoding == "utf-8" else f", read as {self.encoding}"  # named because it is a guess
        stored = ". That much is" if self.is_partial else _INTACT
        masked = ", secrets masked," if self.is_masked else ""
        return (
            f"{self.prefix}{self.title} of {size}{read_as}{legend}{stored}{masked} in {self.handle}: "
            "use ctx_show (lines, grep), ctx_search or `ctx show`."
        )


def store_and_digest(chunks: Iterable[bytes], request: DigestRequest, store: Store) -> Digest | None:
    """Store an output and give its digest; or None, with nothing stored, if it is best left as it is."""
    spool = entries.new_spool(store)
    digest = None
    try:
        for chunk in chunks:
            spool.write(chunk)
        spool.close()
        digest = finish(spool, request, store)
    finally:
        if digest is None:
            spool.discard()
    return digest


def finish(spool: Spool, request: DigestRequest, store: Store) -> Digest | None:
    """Digest an output that is in a closed spool. The caller discards the spool unless a digest comes back."""
    shown = _title_and_rows(spool, request, store.settings)
    if shown is None:
        return None
    handle = entries.commit(store, spool, request.label or "(no command given)", request.origin)
    return Digest(*shown, handle, request, spool)


def _title_and_rows(spool: Spool, request: DigestRequest, settings: Settings) -> tuple[str, list[Row]] | None:
    from ctxsieve.sieve.digest import sampling

    if spool.binary:
        from ctxsieve.sieve.digest.shapes.binary import describe

        return "Digest", describe(spool)
    selection = sampling.load(spool, settings.sieve_keep)
    selection.command = request.label
    selection.failed = request.failed
    selection.always_keep = settings.sieve_keep
    selection.max_bytes = request.max_bytes
    fits = spool.size <= request.max_bytes
    if fits and (selection.text.startswith(MARK) or f"{_GAPS}{_INTACT}" in selection.text):
        return None  # it is a digest already, or quotes one
    if not request.wants_whole and (rows := _shorten(selection, spool.size, request, settings)) is not None:
        return "Digest", rows
    paged = not fits and (request.wants_whole or not request.host_pages)
    if not (paged or spool.encoding or spool.utf8_file != spool.file or "␀" in selection.text):
        return None
    from ctxsieve.sieve.digest.render import first_page

    return "Start and end" if paged else "Decoded text", first_page(spool, request.max_bytes - 2 * _HEADER_BYTES)


def _shorten(selection: LineSelection, size: int, request: DigestRequest, settings: Settings) -> list[Row] | None:
    from ctxsieve.sieve.digest import build, classify, sampling

    is_big = _is_big(selection, size, request, settings)
    diff = classify.diff_form(selection)
    if is_big and not diff and not _is_for_reading(selection, size, request):
        if request.earlier and (last_run := request.earlier.last_run()):
            from ctxsieve.sieve.digest.changes import mark_changes

            mark_changes(selection, sampling.load(last_run), request.earlier.changed_lines())
        rows = build.summarise(selection, size, request.backoff_factor, request.is_data)
        if rows is not None and (size > request.max_bytes or _printed_size(rows) < size * _MAX_SHARE):
            return rows
    from ctxsieve.sieve.digest.reruns import find_repeats

    # What is left is to be read, so only noise and repeats may go.
    repeats = find_repeats(selection, request.earlier, is_text=bool(diff or request.command_kind.files))
    as_diff = diff == classify.UNIFIED and is_big and request.command_kind.kind != READ
    if not (as_diff or (repeats and size <= request.max_bytes)):
        return None
    rows = build.for_reading(selection, request.max_bytes, as_diff, repeats)
    return rows if _printed_size(rows) < size * _MAX_SHARE_IF_NOTHING_NEW_IS_CUT else None


def _is_big(selection: LineSelection, size: int, request: DigestRequest, settings: Settings) -> bool:
    from ctxsieve.sieve.digest.classify import is_mostly_links

    kind = request.command_kind.kind
    threshold = settings.sieve_fold_bytes if kind == DATA_FILE else settings.sieve_threshold_bytes
    if size > threshold * request.backoff_factor:
        return True
    return kind == OUTPUT and size > settings.sieve_small_bytes * request.backoff_factor and is_mostly_links(selection)


def _is_for_reading(selection: LineSelection, size: int, request: DigestRequest) -> bool:
    from ctxsieve.sieve.digest.classify import is_machine_made, is_prose

    if request.command_kind.kind == READ or (request.command_kind.kind == SOME_FILE and not is_machine_made(selection)):
        return True
    return bool(request.status) and size <= _PROSE_BYTES and is_prose(selection)


def _printed_size(rows: list[Row]) -> int:
    return _HEADER_BYTES + byte_size("\n".join(map(str, rows)))
