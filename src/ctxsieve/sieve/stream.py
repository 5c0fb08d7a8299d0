"""The sieve between a stream of bytes and a terminal or pipe: `ctx run` and `ctx digest`."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import chain

from ctxsieve.core import error_log, text
from ctxsieve.core.errors import StoreError
from ctxsieve.sieve.pipeline import Digest, finish
from ctxsieve.sieve.request import DigestRequest
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store

# With no host to ask, this is taken as the most that one would pass on uncut.
MAX_BYTES = 30_000


def digest_stream(
    chunks: Iterator[bytes],
    request: DigestRequest,
    store: Store,
    warn: Callable[[str], None],
    on_digest: Callable[[Store, DigestRequest, Digest], None] | None = None,
) -> Iterator[bytes]:
    """What the model should see. `request` needs its exit code only once `chunks` has run out."""
    if request.command_kind.is_exempt(store.settings):
        yield from chunks
        return
    head = bytearray()
    for chunk in chunks:
        head += chunk
        if len(head) > request.max_bytes:
            break
    original = bytes(head)
    if len(original) <= min(request.max_bytes, store.settings.sieve_threshold_bytes) and text.is_plain(original):
        yield original
        return
    spool = entries.new_spool(store)
    digest = None
    try:
        for chunk in chain([original], chunks):
            spool.write(chunk)
        spool.close()
        digest = finish(spool, request, store)
        if digest and on_digest:
            on_digest(store, request, digest)
    except Exception as error:  # whatever went wrong with ctx, the output must still arrive
        error_log.record("sieve", error)
        cause = str(error) if isinstance(error, (StoreError, sqlite3.Error)) else f"see {error_log.log_file()}"
        warn(f"the output is left as it is: {cause}")
    except BaseException:
        spool.discard()
        raise
    if digest:
        yield digest.text.encode(errors="replace") + b"\n"
        return
    try:
        yield from [original] if len(original) <= request.max_bytes else chain(spool.read_back(), chunks)
    finally:
        spool.discard()
