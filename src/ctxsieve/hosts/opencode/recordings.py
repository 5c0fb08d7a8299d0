"""OpenCode's database. It also holds credentials, so only the tables of sessions, messages and parts are read.

Version 2 copies version 1's sessions into tables of its own, with the same ids, and leaves the old tables in place.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ctxsieve.conversation.recording import Recording, Usage
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import json_lines, spec
from ctxsieve.hosts.json_lines import Json, count, counting_damage, time_of
from ctxsieve.hosts.opencode import messages

_PARTS_V1 = """
SELECT message.id, CAST(message.data AS BLOB), part.id, CAST(part.data AS BLOB)
FROM message JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_MESSAGES_V2 = "SELECT id, type, CAST(data AS BLOB) FROM session_message WHERE session_id = ? ORDER BY seq"


def find() -> list[Path]:
    folder = Path(spec.in_home(".local", "share", variable="XDG_DATA_HOME"), "opencode")
    named = os.environ.get("OPENCODE_DB")
    return [path for path in ([folder / named] if named else sorted(folder.glob("opencode*.db"))) if path.is_file()]


def recognises(head: bytes) -> bool:
    """The names of the tables may be anywhere in the file, or still in its log. Another database has no recordings."""
    return head.startswith(b"SQLite format 3\0")


def read(path: Path) -> Iterator[Recording]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")  # one state throughout, even while OpenCode writes
            yield from _Database(db).recordings()
    except sqlite3.Error as error:
        raise CtxError(f"cannot read {path}: {error}") from None


class _Database:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        self._sessions_v1 = self._sessions_in("session") if {"session", "message", "part"} <= tables else {}
        self._sessions_v2 = self._sessions_in("session_v2") if "session_v2" in tables else {}
        self._sessions = self._sessions_v1 | self._sessions_v2
        self._originals: dict[str, str] = {}  # the ids of requests, by what a copy keeps of them

    def _sessions_in(self, table: str) -> dict[str, Json]:
        return {str(row["id"]): dict(row) for row in self._db.execute(f"SELECT * FROM {table} ORDER BY time_created")}

    def recordings(self) -> Iterator[Recording]:
        for session_id, session in self._sessions.items():
            root = self._root_of(session_id)
            agent = "" if root == session_id else session_id
            recording = Recording("opencode", root, str(session.get("directory") or ""), agent)
            self._add_messages(recording, session_id)
            json_lines.finished(recording)
            with counting_damage(recording):
                self._identify_copies(recording, time_of(session["time_created"]))
                if session_id in self._sessions_v2:
                    _add_remainder(recording, session)
            yield recording

    def _root_of(self, session_id: str) -> str:
        line = [session_id]
        while (parent := self._sessions.get(line[-1], {}).get("parent_id")) and str(parent) not in line:
            line.append(str(parent))
        return line[-1]

    def _add_messages(self, recording: Recording, session_id: str) -> None:
        """A message that is in both versions' tables is read from the first's, which has the usage of summaries."""
        seen = set()
        if session_id in self._sessions_v1:
            for message_id, message, part_id, part in self._db.execute(_PARTS_V1, (session_id,)):
                seen.add(message_id)
                with counting_damage(recording):
                    messages.add_part_v1(recording, json_lines.decode(message), str(part_id), json_lines.decode(part))
        if session_id in self._sessions_v2:
            for message_id, kind, message in self._db.execute(_MESSAGES_V2, (session_id,)):
                if message_id not in seen:
                    with counting_damage(recording):
                        messages.add_message_v2(recording, str(message_id), kind, json_lines.decode(message))

    def _identify_copies(self, recording: Recording, created: float) -> None:
        """A fork's copies have new ids, but keep their times, so they are older than their session."""
        for request in recording.requests:
            original = self._originals.setdefault(f"{request.time} {request.model} {request.usage}", request.id)
            if request.time < created:
                request.id = original


def _add_remainder(recording: Recording, session: Json) -> None:
    """Version 2 counts a title's tokens only in the session's totals, which name no model and leave copies out."""
    created = time_of(session["time_created"])
    own = [request.usage for request in recording.requests if request.time >= created or not session["fork_session_id"]]
    left = (
        count(session, "tokens_input") - sum(usage.input for usage in own),
        count(session, "tokens_cache_read") - sum(usage.cache_read for usage in own),
        count(session, "tokens_cache_write") - sum(usage.cache_write for usage in own),
        count(session, "tokens_output") + count(session, "tokens_reasoning") - sum(usage.output for usage in own),
    )
    if any(left) and min(left) >= 0:
        recording.add_aside(f"{session['id']} remainder", created, "", Usage(*left))
