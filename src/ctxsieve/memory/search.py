"""Searching the logs: which events take part, and how a hit is shown."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ctxsieve.core.formatting import some
from ctxsieve.memory import log, ranking
from ctxsieve.memory.log import LogEntry
from ctxsieve.memory.question import Question
from ctxsieve.memory.ranking import Match, Passage, Text
from ctxsieve.store.project_store import Store
from ctxsieve.store.search.engine import Hit, SearchResult

SOURCE = "session-events"
_MESSAGES = (log.PROMPT, log.REPLY)
_SAID = (*_MESSAGES, log.ANSWER, log.PLAN)  # where decisions are made
_UNSEARCHED = (log.TASK_LIST, log.SNAPSHOT, log.END)
# An event as "kind (status): subject → text". A task's subject is only its id, and is left out.
_LINE = f"""
    kind || CASE status WHEN '' THEN ': ' ELSE ' (' || status || '): ' END || CASE
        WHEN subject = '' OR kind = '{log.TASK}' THEN text
        WHEN text = '' THEN subject
        ELSE subject || ' → ' || text
    END
"""


@dataclass(frozen=True)
class Scope:
    asking: str = ""  # the conversation that searches, or '' for a person
    session: str = ""  # only this conversation
    since: float = 0.0
    others_deeds: bool = True  # include the commands, files and errors of conversations other than `asking`?


class History:
    """The events in a scope, read once for any number of questions.

    `notes` are ranked with them. Each is given as the hit that would show the whole of its one line.
    """

    def __init__(self, store: Store, scope: Scope, notes: Sequence[Hit] = ()) -> None:
        self._store = store
        self._scope = scope
        self._texts: list[Text] = []
        self._ids: list[list[int]] = []  # of the events in each text
        log.catch_up(store)
        self._read_messages()
        self._read_other_events()
        self._notes = [note for note in notes if note.created >= scope.since]
        self._texts += [Text([note.lines[0][1]], note.created, ranking.ANSWER, []) for note in self._notes]

    def find(self, question: Question, limit: int, min_coverage: float) -> SearchResult:
        """The best hits, each of which holds at least `min_coverage` of the question."""
        matches, missing = ranking.rank(question, self._texts, limit, min_coverage)
        hits = [hit for match in matches if (hit := self._hit(match))]
        note = f"Nothing in the history holds: {some(missing, 200)}" if hits and missing else ""
        return SearchResult(question.text, hits, {}, note)

    def _read_messages(self) -> None:
        """A prompt and its answer are one text, since a decision is often split between them."""
        scope = self._scope
        query = (
            f"SELECT id, session, agent, created, kind, text FROM events WHERE kind IN {_MESSAGES} "
            "AND ?1 IN ('', session) AND created >= ?2 ORDER BY id"
        )
        rows = self._store.rows(query, scope.session, scope.since)
        own = [row for row in rows if row["session"] == scope.asking]
        # The question that the agent is looking into would match best, and is no answer to itself.
        being_answered = own[-1]["id"] if own and _is_question(own[-1]["kind"], own[-1]["text"]) else None
        last_turns: dict[tuple[str, str], int] = {}
        for event_id, session, agent, created, kind, text in rows:
            if event_id == being_answered:
                continue
            last = last_turns.get((session, agent))
            if kind == log.REPLY and last is not None and self._texts[last].weight != ranking.ANSWER:
                turn = self._texts[last]
                self._texts[last] = Text([*turn.parts, text], created, ranking.ANSWER, turn.neighbours)
                self._ids[last].append(event_id)
                continue
            last_turns[session, agent] = len(self._texts)
            if last is not None:
                self._texts[last].neighbours.append(len(self._texts))
            self._texts.append(Text([text], created, _weight_of(kind, text), [] if last is None else [last]))
            self._ids.append([event_id])

    def _read_other_events(self) -> None:
        scope = self._scope
        query = (
            f"SELECT id, created, kind IN {_SAID}, {_LINE} FROM events "
            f"WHERE kind NOT IN {_MESSAGES + _UNSEARCHED} AND ?1 IN ('', session) AND created >= ?2 "
            f"AND (?3 OR session = ?4 OR kind IN {_SAID}) ORDER BY id"
        )
        rows = self._store.rows(query, scope.session, scope.since, scope.others_deeds, scope.asking)
        rows = list({row[3]: row for row in rows}.values())  # a repeat counts once, as its latest
        self._ids += [[row[0]] for row in rows]
        self._texts += [Text([row[3]], row[1], ranking.STATEMENT if row[2] else ranking.DEED, []) for row in rows]

    def _hit(self, match: Match) -> Hit | None:
        score = round(match.score, 3)
        if match.index >= len(self._ids):
            note = self._notes[match.index - len(self._ids)]
            return replace(note, lines=[(note.lines[0][0], _excerpt(match.passages[0]))], score=score)
        ids = self._ids[match.index]
        found = log.select(self._store, "id IN (?, ?)", ids[0], ids[-1])
        if len(found) < len(ids):  # purged meanwhile
            return None
        best = found[match.best_part]
        lines = [_line(entry, passage, entry is best) for entry, passage in zip(found, match.passages, strict=True)]
        return Hit(f"{log.PREFIX}{best.id}", _origin(best, self._scope.asking), best.created, lines, score)


def whole(store: Store, name: str) -> str:
    """The event that a hit names, uncut."""
    entry = log.named(store, name)
    line = "".join(row[0] for row in store.rows(f"SELECT {_LINE} FROM events WHERE id = ?", entry.id))
    text = f"[ctx] {log.PREFIX}{entry.id} ({_origin(entry, '')}), {line}"
    return f"{text}\n[ctx] Whole in {entry.handle}." if entry.handle else text


def day_of(created: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(created))


def _is_question(kind: str, text: str) -> bool:
    return kind == log.PROMPT and text.endswith(("?", "？"))


def _weight_of(kind: str, text: str) -> float:
    if kind == log.REPLY:
        return ranking.ANSWER
    return ranking.QUESTION if _is_question(kind, text) else ranking.STATEMENT


def _line(entry: LogEntry, passage: Passage, is_named: bool) -> tuple[int, str]:
    """A hit's handle names one of its events, so the other gives its own."""
    text = _excerpt(passage)
    if entry.kind in _MESSAGES or not passage.is_first:
        text = f"{entry.kind}: {text}"
    if entry.agent:
        text = f"(subagent) {text}"
    if entry.handle:
        text += f" (whole in {entry.handle})"
    return passage.line, text if is_named else f"{text} ({log.PREFIX}{entry.id})"


def _excerpt(passage: Passage) -> str:
    return ("" if passage.is_first else "…") + " ".join(passage.text.split()) + ("" if passage.is_last else "…")


def _origin(entry: LogEntry, asking: str) -> str:
    if asking and entry.session == asking:
        return f"{day_of(entry.created)}, this conversation"
    which = "another conversation" if asking else "conversation"
    return f"{day_of(entry.created)}, {which} {entry.session[:8]}, {entry.host or 'MCP'}"
