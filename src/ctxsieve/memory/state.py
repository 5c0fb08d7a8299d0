"""The working state of one agent in one conversation, as its log leaves it."""

from __future__ import annotations

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.redaction import MASK
from ctxsieve.core.tokens import words
from ctxsieve.memory import instructions, log, open_errors, phrases
from ctxsieve.memory.log import LogEntry
from ctxsieve.store.project_store import Store

DONE = ("completed", "deleted", "cancelled")
_REFERENCE = lazy(
    r"https?://[^\s<>\"')\]]{4,200}(?<![.,;:])|(?<![\w&])#\d{2,6}\b|\b(?!UTF|SHA|ISO|RFC)[A-Z]{2,8}-\d{2,6}\b"
)


class State:
    """Lists are newest first, unless they say otherwise."""

    def __init__(self, store: Store, session: str, agent: str = "") -> None:
        everyones = log.select(store, "session = ?", session)
        self.notes = notes = [note for note in everyones if note.agent == agent]
        said = [note for note in notes if note.kind in (log.PROMPT, log.REJECTION) and note.text]
        self.last_request = said[-1] if said else None
        self.requests = [note for note in reversed(said) if _says_something(note.text)]
        self.goal, self.goal_is_stated = _goal(self.requests[::-1])
        self.instructions = instructions.standing(notes)  # oldest first
        self.blockers = instructions.blockers(notes)[::-1]
        self.tasks = _open_tasks(notes)  # in the list's order
        # A subagent's run can show that an error is fixed, but its failures are its own.
        runs = [note for note in everyones if note.agent == agent or note.kind in (log.COMMAND, log.CHANGED)]
        self.errors = open_errors.still_open(runs)[::-1]
        self.changed, self.deleted, self.read = _files(notes)
        theirs = {note.subject for note in everyones if note.kind == log.CHANGED and note.agent and not agent}
        self.changed_by_subagents = len(theirs - {*self.changed})
        linked = [found for note in said for found in _REFERENCE.findall(note.text[:1000])]
        self.references = [*dict.fromkeys(linked[::-1] + [note.subject for note in self.latest(log.REFERENCE)])]

    def is_quoted(self, request: LogEntry) -> bool:
        return any(each.note is request for each in self.instructions)

    def is_overruled(self, request: LogEntry) -> bool:
        """Does this request hold an instruction that no longer stands?"""
        standing = {each.text for each in self.instructions}
        return any(each.text not in standing for each in instructions.standing([request]))

    def latest(self, kind: str) -> list[LogEntry]:
        """The last event of this kind about each subject."""
        found: dict[str, LogEntry] = {}
        for note in reversed(self.notes):
            if note.kind == kind:
                found.setdefault(note.subject, note)
        return list(found.values())


def _says_something(text: str) -> bool:
    if text.startswith("/") and text.count("/") == 1 and len(text.split()) == 1:
        return False
    return any(
        word not in phrases.SMALL_TALK | phrases.CHORES and word.strip("ᄏ하ᅲ") for word in words(text[:400].lower())
    )


def _goal(requests: list[LogEntry]) -> tuple[LogEntry | None, bool]:
    """The last goal that was called one; else the first request for work."""
    if stated := [note for note in requests if phrases.NAMES_GOAL.match(note.text)]:
        return stated[-1], True
    for note in requests[:4]:
        is_only_rules = all(phrases.FORBIDS.match(each) for each in instructions.sentences(note.text) or [""])
        if (
            MASK not in note.text[:80]
            and not (instructions.is_question(note.text) and len(note.text) < 200)
            and not is_only_rules
            and len(note.text.split()) > (2 if phrases.IS_ERRAND.match(note.text) else 1)
        ):
            return note, False
    return (requests[0] if requests else None), False


def _open_tasks(notes: list[LogEntry]) -> list[LogEntry]:
    tasks: dict[str, LogEntry] = {}
    for note in notes:
        if note.kind == log.TASK_LIST:
            tasks = {}
        elif note.kind == log.TASK:
            old = tasks.get(note.subject, note)
            tasks[note.subject] = LogEntry(log.TASK, note.subject, note.text or old.text, note.status or old.status)
    return [task for task in tasks.values() if task.text and task.status not in DONE]


def _files(notes: list[LogEntry]) -> tuple[list[str], list[str], list[str]]:
    """The files that are changed, deleted and only read."""
    states: dict[str, str] = {}
    for note in notes:
        if note.kind in (log.READ, log.CHANGED):
            old = states.pop(note.subject, log.READ)
            states[note.subject] = log.CHANGED if log.CHANGED in (old, note.kind) else log.READ
        elif note.kind in (log.DELETED, log.REVERTED):
            folder = "" if note.subject == "." else f"{note.subject}/"
            inside = [path for path in states if path == note.subject or path.startswith(folder)]
            for path in inside or [note.subject] * (note.kind == log.DELETED):
                states.pop(path, None)
                states[path] = log.DELETED if note.kind == log.DELETED else log.READ
    changed, deleted, read = (
        [path for path in reversed(states) if states[path] == kind] for kind in (log.CHANGED, log.DELETED, log.READ)
    )
    return changed, deleted, read
