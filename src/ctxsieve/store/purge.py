"""Deleting stored data on request, so that it is in no file afterwards."""

from __future__ import annotations

import os

from ctxsieve.core import database, faults, files
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.store import retention
from ctxsieve.store.blob import TWIN_SUFFIX
from ctxsieve.store.project import Store

_OF_SESSION = (
    "SELECT substr(handle, 5) FROM results WHERE session = ?1 "
    "UNION SELECT substr(handle, 5) FROM events WHERE session = ?1"
)


def purge(store: Store, session: str | None, kept_marks: int) -> int:
    """Delete one conversation's data, or with None the project's, and return how many outputs that was.

    Marks of the kind `kept_marks` stay: they are hashes of folded lines, which the write guard still needs.
    """
    known = store.exists and store.db.execute(_OF_SESSION, (session,)).fetchone()
    if session is not None and not known:
        raise CtxError(f"this project has no conversation {session!r}")
    if not store.exists:
        return 0
    with database.Transaction(store.db) as db:
        mine = f"SELECT name FROM entries WHERE NOT expired AND (?1 IS NULL OR name IN ({_OF_SESSION}))"
        names = {row["name"] for row in db.execute(mine, (session,))}
        retention.expire(db, names)
        db.execute(
            "DELETE FROM marks WHERE kind != ?2 "
            "AND result IN (SELECT id FROM results WHERE ?1 IS NULL OR session = ?1)",
            (session, kept_marks),
        )
        db.execute(
            "DELETE FROM results WHERE (?1 IS NULL OR session = ?1) AND id NOT IN (SELECT result FROM marks)",
            (session,),
        )
        for table in ("accounts", "running_commands", "events"):
            db.execute(f"DELETE FROM {table} WHERE ?1 IS NULL OR session = ?1", (session,))
        db.execute("DELETE FROM folders WHERE ?1 IS NULL", (session,))
    _scrub(store, None if session is None else names)
    return len(names)


def forget(store: Store, where: str, *values: object) -> None:
    """Delete the events that meet an SQL condition, and the stored texts behind them."""
    with database.Transaction(store.db) as db:
        names = {row[0] for row in db.execute(f"SELECT substr(handle, 5) FROM events WHERE {where}", values)}
        retention.expire(db, names)
        db.execute(f"DELETE FROM events WHERE {where}", values)
    if names:
        _scrub(store, names)


def _scrub(store: Store, names: set[str] | None) -> None:
    """Remove these outputs' files, or with None all, and whatever else may quote deleted text."""
    for file in store.layout.output_files():
        if names is None or file.name.removesuffix(TWIN_SUFFIX) in names:
            files.remove(file.path)
    retention.drop_index(store.layout)
    # The page, damaged databases and the fault log may all quote what was stored.
    for file in os.scandir(store.layout.folder):
        if (
            file.is_file()
            and file.stat().st_size
            and (names is None or not file.name.startswith("code-"))  # which has only the project's own files
            and file.path not in [store.layout.database + suffix for suffix in database.SUFFIXES]
        ):
            files.remove(file.path)
    for log in (faults.log_file(), faults.log_file() + ".1"):
        files.remove(log)
    store.db.execute("VACUUM")
    if store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise StoreError("the data is deleted, but another process kept the database's log in use; purge again")
