"""Data that is not text."""

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.render import NOTE, Row
from ctxsieve.store.blob import Blob

_TEXT = lazy(rb"[A-Za-z][ -~]{11,}")


def describe(blob: Blob) -> list[Row]:
    """How it starts, and the text in its first and last megabyte, the most severe first."""
    blocks = blob.raw()
    first = last = next(blocks)
    for last in blocks:  # noqa: B007
        pass
    runs = dict.fromkeys(run.decode() for data in (first, last) for run in _TEXT.findall(data)[:3000])
    worst = sorted(runs, key=lambda run: -severity.severity(run[:300]))[:8]
    notes = [f"binary data, starting {first[:16].hex(' ')}; `ctx show HANDLE --raw` gives the bytes"]
    return [Row(NOTE, note) for note in notes + [f"text in it: {shorten(run, 120)}" for run in worst]]
