"""Looking for a string in the stored bytes themselves: for symbols, and for text that the index lacks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ctxsieve.store.entries import Entry
from ctxsieve.store.passages import PASSAGE_BYTES

MAX_HITS = 60


def scan(needles: Sequence[str], places: Iterable[tuple[Entry, int]]) -> dict[str, list[tuple[Entry, int]]]:
    """Up to MAX_HITS (entry, offset) pairs for each lower-case needle, in each entry from the given offset."""
    hits: dict[str, list[tuple[Entry, int]]] = {needle: [] for needle in needles}
    for entry, start in places if needles else ():
        offset = start
        spellings = {(needle, spelling) for needle in needles for spelling in _spellings(needle, entry)}
        for block in entry.blocks(start):
            lower = block.lower()
            for needle, spelling in spellings:
                at = 0
                while len(hits[needle]) < MAX_HITS and (at := lower.find(spelling, at)) >= 0:
                    hits[needle].append((entry, offset + at))
                    at += PASSAGE_BYTES // 4
            if all(len(found) >= MAX_HITS for found in hits.values()):
                return hits
            offset += len(block)
    return hits


def _spellings(needle: str, entry: Entry) -> set[bytes]:
    codecs = {"utf-8", entry.encoding or "utf-8"}
    return {needle.encode(codec, "replace").lower() for codec in codecs if _encodes(needle, codec)}


def _encodes(text: str, codec: str) -> bool:
    return text.encode(codec, "replace").decode(codec, "replace") == text
