"""Deleting stored data on request, so that it is in no file afterwards."""

from ctxsieve.core import database, error_log, files
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.store import pins, retention
from ctxsieve.store.blob import UTF8_COPY_SUFFIX
from ctxsieve.store.layout import list_folder
from ctxsieve.store.project_store import Store
from ctxsieve.store.spool import remove_abandoned

_NAMES_OF_SESSION = (
    "SELECT substr(handle, 5) FROM results WHERE session = ?1 "
    "UNION SELECT substr(handle, 5) FROM events WHERE session = ?1 UNION SELECT name FROM pins WHERE session = ?1 "
    "UNION SELECT '' FROM shown_texts WHERE session = ?1"
)
_TABLES_BY_SESSION = (
    "accounts",
    "running_commands",
    "events",
    "replacements",
    "unreported_sweeps",
    "file_calls",
    "shown_texts",
)


def purge(store: Store, session: str | None, kept_marks: int) -> int:
    """Delete one conversation's data, or with None the project's, and return how many outputs that was.

    Line hashes of the kind `kept_marks` stay: they are those of folded lines, which the write guard still needs.
    """
    if session is not None and not store.rows(_NAMES_OF_SESSION, session):
        raise CtxError(f"this project has no conversation {session!r}")
    if not store.exists:
        return 0
    query = f"SELECT name FROM entries WHERE NOT expired AND (?1 IS NULL OR name IN ({_NAMES_OF_SESSION}))"
    names = {row["name"] for row in store.rows(query, session)}
    _remove_files(store, names, everything=session is None)  # first, since a full disk takes no transaction
    store.close()
    with database.Transaction(store.db) as db:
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
        pins.release(db, session)
        for table in _TABLES_BY_SESSION:
            db.execute(f"DELETE FROM {table} WHERE ?1 IS NULL OR session = ?1", (session,))
        db.execute("DELETE FROM folders WHERE ?1 IS NULL", (session,))
    _scrub(store)
    return len(names)


def forget(store: Store, where: str, *values: object) -> None:
    """Delete the events that meet an SQL condition, the stored texts behind them, and what may quote them."""
    with database.Transaction(store.db) as db:
        names = {row[0] for row in db.execute(f"SELECT substr(handle, 5) FROM events WHERE {where}", values)}
        retention.expire(db, names)
        sessions = f"SELECT session FROM events WHERE {where}"
        db.execute(f"DELETE FROM shown_texts WHERE kind = 'injected' AND session IN ({sessions})", values)
        db.execute(f"DELETE FROM events WHERE {where}", values)
    if names:
        _remove_files(store, names, everything=False)
        _scrub(store)


def _remove_files(store: Store, names: set[str], everything: bool) -> None:
    """Remove these outputs' files and whatever may quote them: the HTML page, damaged databases, the log."""
    layout = store.layout
    for file in layout.output_files():
        if file.name.removesuffix(UTF8_COPY_SUFFIX) in names:
            files.remove(file.path)
    remove_abandoned(layout.incoming)
    kept = [layout.database + suffix for suffix in database.SUFFIXES]
    for file in list_folder(layout.folder) + list_folder(layout.backlog):
        is_code = file.name.startswith("code-")  # the code index quotes only the project's own files
        if file.is_file() and files.size_of(file.path) and file.path not in kept and (everything or not is_code):
            files.remove(file.path)
    error_log.clear()


def _scrub(store: Store) -> None:
    """Delete the output files that have no row, and erase deleted rows from the disk."""
    with database.Transaction(store.db) as db:  # so that no output arrives meanwhile
        live = {name for (name,) in db.execute("SELECT name FROM entries WHERE NOT expired")}
        for file in store.layout.output_files():
            if file.name.removesuffix(UTF8_COPY_SUFFIX) not in live:
                files.remove(file.path)
    retention.drop_index(store.layout)
    store.db.execute("VACUUM")
    if store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise StoreError("the data is deleted, but another process kept the database's log in use; purge again")
