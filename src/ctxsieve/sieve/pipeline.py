"""The sieve from end to end: store an output, then decide what the model sees of it."""

from __future__ import annotations

from collections.abc import Iterable

from ctxsieve.core import launcher
from ctxsieve.core.formatting import counted, human_size
from ctxsieve.core.settings import Settings
from ctxsieve.sieve.request import MARK, DigestRequest
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store
from ctxsieve.store.spool import Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.sieve.digest.render import Row

_GAPS = "; […a-b] marks lines left out"
_INTACT = ". All is intact"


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
            f"use ctx_show (lines, grep), ctx_search or `{launcher.for_agent()} show`."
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
    from ctxsieve.sieve import policy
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
    if not request.wants_whole and (rows := policy.shorten(selection, spool.size, request, settings)) is not None:
        return "Digest", rows
    if fits and not (spool.encoding or spool.utf8_file != spool.file or "␀" in selection.text):
        return None
    from ctxsieve.sieve.digest.render import first_page

    title = "Decoded text" if fits else "Start and end"
    return title, first_page(spool, request.max_bytes - 2 * policy.HEADER_BYTES)
