"""Filling a new database after the old one was found damaged. The outputs are files of their own, and whole."""

from __future__ import annotations

import sqlite3

from ctxsieve.core import database, decoding, faults
from ctxsieve.store import retention
from ctxsieve.store.blob import Blob
from ctxsieve.store.layout import Layout
from ctxsieve.store.schema import INSERT_ENTRY


def rebuild(db: sqlite3.Connection, layout: Layout, aside: str) -> str:
    """Enter every output file, and return what to tell the user."""
    retention.drop_index(layout)
    with database.Transaction(db):
        for file in sorted(layout.output_files(), key=lambda file: file.stat().st_mtime):
            if "." not in file.name:
                lines, encoding, last = 0, None, b"\n"
                for last in Blob(file.path).blocks():
                    lines += last.count(b"\n")
                    encoding = encoding or decoding.legacy_encoding(last)
                lines += not last.endswith(b"\n")
                size, created = file.stat().st_size, file.stat().st_mtime
                db.execute(
                    INSERT_ENTRY, (file.name, "recovered output", None, created, size, size, lines, encoding, None)
                )
    notice = f"ctx's store was damaged and has been rebuilt; handles still work. The old file is {aside}"
    faults.record("store", notice)
    return notice
