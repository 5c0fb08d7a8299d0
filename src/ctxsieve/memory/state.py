"""The facts about one agent's work in one conversation, from its log and from git."""

from ctxsieve.core import git
from ctxsieve.memory import log, messages, runs
from ctxsieve.memory.log import AgentLog, LogEntry
from ctxsieve.store.project_store import Store

_DONE = ("completed", "deleted", "cancelled")
_MAX_FILE_EVENTS = 300
_MAX_TASK_EVENTS = 300
_MAX_OF_A_KIND = 20
_GIT_SECONDS = 1.0


class State:
    """Lists are newest first, unless they say otherwise. `root` is the checkout, if git is to be asked."""

    def __init__(self, store: Store, session: str, agent: str = "", root: str = "") -> None:
        self.events = events = AgentLog(store, session, agent)
        self.messages = messages.load(events)  # oldest first
        self.tasks = _open_tasks(events)  # in the list's order
        self.failed = runs.failed(events)
        self.passed = runs.passed(events, self.failed)
        self.changed, self.deleted, self.read = _files(events)
        by_subagents = events.with_all_agents().latest_of_each([log.CHANGED], _MAX_FILE_EVENTS, "agent != ''")
        self.changed_by_subagents = 0 if agent else len({entry.subject for entry in by_subagents} - {*self.changed})
        self.branch = git.branch_of(root) if root else ""
        self.uncommitted = _uncommitted(root) if root else []

    def latest(self, kind: str) -> list[LogEntry]:
        """The last event of this kind about each subject."""
        return self.events.latest_of_each([kind], _MAX_OF_A_KIND)


def _uncommitted(root: str) -> list[str]:
    listed, _ = git.run(
        root, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", seconds=_GIT_SECONDS
    )
    return [row[3:] for row in listed.decode(errors="replace").split("\0")[:_MAX_FILE_EVENTS] if row]


def _open_tasks(events: AgentLog) -> list[LogEntry]:
    start = max((entry.id for entry in events.latest([log.TASK_LIST], 1)), default=0)
    tasks: dict[str, LogEntry] = {}
    own = events.latest([log.TASK], _MAX_TASK_EVENTS, "id > ?", start)
    # Numbered tasks are shared, so a subagent may have ticked one off.
    numbered = {entry.subject for entry in own if entry.subject.isdigit()}
    shared = events.with_all_agents().latest(
        [log.TASK], _MAX_TASK_EVENTS, "id > ? AND agent != '' AND text = ''", start
    )
    for entry in sorted(own + [each for each in shared if each.subject in numbered], key=lambda each: each.id):
        old = tasks.get(entry.subject, entry)
        entry.text = entry.text or old.text
        entry.status = entry.status or old.status
        tasks[entry.subject] = entry
    return [task for task in tasks.values() if task.text and task.status not in _DONE]


def _files(events: AgentLog) -> tuple[list[str], list[str], list[str]]:
    """The files that are changed, deleted and only read."""
    entries = events.latest_of_each([log.CHANGED, log.DELETED, log.REVERTED], _MAX_FILE_EVENTS)
    # With more changes than were loaded, a file that was read may have been changed too.
    entries += events.latest_of_each([log.READ], _MAX_FILE_EVENTS) if len(entries) < _MAX_FILE_EVENTS else []
    states: dict[str, str] = {}
    for entry in sorted(entries, key=lambda entry: entry.id):
        if entry.kind in (log.READ, log.CHANGED):
            old = states.pop(entry.subject, log.READ)
            states[entry.subject] = log.CHANGED if log.CHANGED in (old, entry.kind) else log.READ
        else:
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
