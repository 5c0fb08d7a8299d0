"""Entries that outlast expiry and the quota, because a conversation holds stubs that point to them.

This module owns the tables `pins` and `pinning_conversations`.
"""

import os
import sqlite3
import time
from collections.abc import Iterable

# A pinned entry's name starts with a letter that no other has, so that it is pinned again if the database is lost.
NAME_START = "u"
_UNKNOWN_CONVERSATION = ""


def add(
    db: sqlite3.Connection, names: Iterable[str], session: str = _UNKNOWN_CONVERSATION, transcript: str = ""
) -> None:
    """Pin entries for as long as the file `transcript` exists. Without one, until the conversation is released."""
    db.execute("INSERT OR REPLACE INTO pinning_conversations VALUES (?, ?, ?)", (session, transcript, time.time()))
    for name in names:
        if db.execute("UPDATE entries SET pinned = 1 WHERE name = ? AND NOT expired", (name,)).rowcount:
            db.execute("INSERT OR IGNORE INTO pins VALUES (?, ?)", (session, name))


def release(db: sqlite3.Connection, session: str | None) -> None:
    """Let a conversation's entries, or with None all, expire as any others do, unless another one pins them too."""
    for table in ("pins", "pinning_conversations"):
        db.execute(f"DELETE FROM {table} WHERE ?1 IS NULL OR session = ?1", (session,))
    db.execute("UPDATE entries SET pinned = 0 WHERE pinned AND name NOT IN (SELECT name FROM pins)")


def release_ended(db: sqlite3.Connection, idle_since: float) -> list[str]:
    """Release the conversations that can no longer be resumed, and return them."""
    query = "SELECT session, transcript FROM pinning_conversations WHERE transcript != '' AND updated < ?"
    ended = [session for session, transcript in db.execute(query, (idle_since,)) if not _exists(transcript)]
    for session in ended:
        release(db, session)
    return ended


def _exists(transcript: str) -> bool:
    """Hosts keep a folder of transcripts for each project, and move one if its conversation changes project."""
    from glob import escape, glob

    folder, name = os.path.split(transcript)
    return os.path.exists(transcript) or bool(glob(os.path.join(escape(os.path.dirname(folder)), "*", escape(name))))


def disk_used(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT total(disk) FROM entries WHERE NOT expired AND pinned = 1").fetchone()[0])


def session_of(db: sqlite3.Connection, name: str) -> str:
    """The conversation that has last used this entry's stub, or ''."""
    query = "SELECT session FROM pins JOIN pinning_conversations USING (session) WHERE name = ? ORDER BY updated DESC"
    row = db.execute(query, (name,)).fetchone()
    return str(row[0]) if row else ""
