"""The working state of one agent in one conversation, as its log leaves it."""

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.redaction import MASK
from ctxsieve.core.tokens import words
from ctxsieve.memory import instructions, log, open_errors, phrases
from ctxsieve.memory.log import LogEntry
from ctxsieve.store.project_store import Store

_DONE = ("completed", "deleted", "cancelled")
_REFERENCE = lazy(
    r"https?://[^\s<>\"')\]]{4,200}(?<![.,;:])|(?<![\w&])#\d{2,6}\b|\b(?!UTF|SHA|ISO|RFC)[A-Z]{2,8}-\d{2,6}\b"
)


class State:
    """Lists are newest first, unless they say otherwise."""

    def __init__(self, store: Store, session: str, agent: str = "") -> None:
        logged = log.select(store, "session = ?", session)
        self.entries = entries = [entry for entry in logged if entry.agent == agent]
        user_entries = [entry for entry in entries if entry.kind in (log.PROMPT, log.REJECTION) and entry.text]
        self.last_request = user_entries[-1] if user_entries else None
        self.requests = [entry for entry in reversed(user_entries) if _says_something(entry.text)]
        self.goal, self.goal_is_stated = _goal(self.requests[::-1])
        self.instructions = instructions.standing(entries)  # oldest first
        self.blockers = instructions.blockers(entries)[::-1]
        self.tasks = _open_tasks(entries)  # in the list's order
        # A subagent's run can show that an error is fixed, but its failures are its own.
        runs = [entry for entry in logged if entry.agent == agent or entry.kind in (log.COMMAND, log.CHANGED)]
        self.errors = open_errors.still_open(runs)[::-1]
        self.changed, self.deleted, self.read = _files(entries)
        by_subagents = {entry.subject for entry in logged if entry.kind == log.CHANGED and entry.agent and not agent}
        self.changed_by_subagents = len(by_subagents - {*self.changed})
        linked = [found for entry in user_entries for found in _REFERENCE.findall(entry.text[:1000])]
        self.references = [*dict.fromkeys(linked[::-1] + [entry.subject for entry in self.latest(log.REFERENCE)])]

    def is_quoted(self, request: LogEntry) -> bool:
        return any(instruction.entry is request for instruction in self.instructions)

    def is_overruled(self, request: LogEntry) -> bool:
        """Does this request hold an instruction that no longer stands?"""
        standing = {instruction.text for instruction in self.instructions}
        return any(instruction.text not in standing for instruction in instructions.standing([request]))

    def latest(self, kind: str) -> list[LogEntry]:
        """The last event of this kind about each subject."""
        found: dict[str, LogEntry] = {}
        for entry in reversed(self.entries):
            if entry.kind == kind:
                found.setdefault(entry.subject, entry)
        return list(found.values())


def _says_something(text: str) -> bool:
    if text.startswith("/") and text.count("/") == 1 and len(text.split()) == 1:
        return False
    return any(
        word not in phrases.SMALL_TALK | phrases.CHORES and word.strip("ᄏ하ᅲ") for word in words(text[:400].lower())
    )


def _goal(requests: list[LogEntry]) -> tuple[LogEntry | None, bool]:
    """The last goal that was called one; else the first request for work."""
    if stated := [entry for entry in requests if phrases.NAMES_GOAL.match(entry.text)]:
        return stated[-1], True
    for entry in requests[:4]:
        is_only_rules = all(map(phrases.FORBIDS.match, instructions.sentences(entry.text) or [""]))
        if (
            MASK not in entry.text[:80]
            and not (instructions.is_question(entry.text) and len(entry.text) < 200)
            and not is_only_rules
            and len(entry.text.split()) > (2 if phrases.IS_SMALL_REQUEST.match(entry.text) else 1)
        ):
            return entry, False
    return (requests[0] if requests else None), False


def _open_tasks(entries: list[LogEntry]) -> list[LogEntry]:
    tasks: dict[str, LogEntry] = {}
    for entry in entries:
        if entry.kind == log.TASK_LIST:
            tasks = {}
        elif entry.kind == log.TASK:
            old = tasks.get(entry.subject, entry)
            tasks[entry.subject] = LogEntry(log.TASK, entry.subject, entry.text or old.text, entry.status or old.status)
    return [task for task in tasks.values() if task.text and task.status not in _DONE]


def _files(entries: list[LogEntry]) -> tuple[list[str], list[str], list[str]]:
    """The files that are changed, deleted and only read."""
    states: dict[str, str] = {}
    for entry in entries:
        if entry.kind in (log.READ, log.CHANGED):
            old = states.pop(entry.subject, log.READ)
            states[entry.subject] = log.CHANGED if log.CHANGED in (old, entry.kind) else log.READ
        elif entry.kind in (log.DELETED, log.REVERTED):
            folder = "" if entry.subject == "." else f"{entry.subject}/"
            inside = [path for path in states if path == entry.subject or path.startswith(folder)]
            if entry.kind == log.DELETED and not inside:
                inside = [entry.subject]
            for path in inside:
                states.pop(path, None)
                states[path] = log.DELETED if entry.kind == log.DELETED else log.READ
    changed, deleted, read = (
        [path for path in reversed(states) if states[path] == kind] for kind in (log.CHANGED, log.DELETED, log.READ)
    )
    return changed, deleted, read
