"""The snapshot: the user's words, and the facts of the work, each with its evidence."""

import os
from collections.abc import Iterator

from ctxsieve.core.formatting import age, counted
from ctxsieve.memory import log, quotes
from ctxsieve.memory.layout import ESSENTIAL, LINE, LIST, OPTIONAL, PATHS, USEFUL, Item, Section, clip, one_line
from ctxsieve.memory.log import LogEntry
from ctxsieve.memory.runs import Run
from ctxsieve.memory.state import State

MAX_BYTES = 2048
# These say nothing of a conversation in which nothing else has happened.
BACKGROUND = ("Git", "Uncommitted", "Project rules")


def sections(state: State, has_summary: bool = False) -> list[Section]:
    found = [quotes.section(state.messages, state.events, has_summary), _tasks(state), failures(state.failed)]
    found += [_passes(state), *_files(state), _git(state), *_handles(state), *_extras(state)]
    return [section for section in found if section.items]


def _tasks(state: State) -> Section:
    updated = age(max((task.created for task in state.tasks), default=0))
    section = Section(f"Not ticked off in the agent's task list ({updated})", LIST, key="Open tasks")
    for position, task in enumerate(state.tasks):
        is_active = task.status == "in_progress"
        prefix = (f"#{task.subject} " if task.subject.isdigit() else "") + ("(in progress) " if is_active else "")
        rank = ESSENTIAL + (1.5 if is_active else 5 + 3 * position)
        text = one_line(task.text)
        forms = [(rank, prefix + clip(text, 110)), (USEFUL + 20, prefix + clip(text, 240))]
        section.items.append(Item(prefix + text, forms))
    return section


def failures(runs: list[Run]) -> Section:
    key = "Open errors (quotes are tool output)"
    section = Section("Failed when last run (quotes are tool output)", LIST, key=key)
    for position, run in enumerate(runs):
        entry = run.entry
        facts = [entry.status, _when(run)]
        if run.similar_pass:
            facts.append(f"{_command(run.similar_pass, 60)} passed later")
        start = f"{_command(entry, 90)} ({'; '.join(filter(None, facts))}):"
        line = one_line(entry.text).replace('"', "'")
        # A similar run has probably, though not surely, shown it to be fixed.
        rank = USEFUL + 12 + 4 * position if run.similar_pass else ESSENTIAL + 2 + 5 * position
        short, longer, whole = (
            f'{start} "{text}" {entry.handle}'.rstrip() for text in (clip(line, 120), clip(line, 200), line)
        )
        section.items.append(Item(whole, [(rank, short), (max(rank, USEFUL + 15), longer)]))
    return section


def _passes(state: State) -> Section:
    section = Section("Passed", LINE)
    for position, run in enumerate(state.passed):
        rank = USEFUL + 4 * position if position else ESSENTIAL + 11
        command = _command(run.entry, 130)
        if not command.endswith("…`"):  # what is cut off may have narrowed the run
            section.add(rank, f"{command} ({_when(run)}) {run.entry.handle}")
    return section


def _command(entry: LogEntry, size: int) -> str:
    line = one_line(entry.subject).removeprefix(f"cd {entry.place} && ").replace(" 2>&1", "")
    return f"`{clip(line.replace(entry.place + os.sep, '') if entry.place else line, size)}`"


def _when(run: Run) -> str:
    return age(run.entry.created) + (", before later edits" if run.has_edits_since else "")


def _files(state: State) -> Iterator[Section]:
    uncommitted = set(state.uncommitted)
    # Those that this agent has changed come first.
    ours = [path for path in state.changed if path in uncommitted]
    others = [path for path in state.uncommitted if path not in ours]
    section = Section("Uncommitted", PATHS)
    for position, path in enumerate(ours + others):
        section.add((ESSENTIAL + 2 if position < len(ours) else USEFUL + 8) + position, path)
    yield section
    titles = {"Changed": "Also changed" if ours else "Changed", "Deleted": "Deleted or moved", "Only read": "Read"}
    for key, paths, first_rank, step in (
        ("Changed", state.changed, ESSENTIAL + 2 + len(ours), 1),
        ("Deleted", state.deleted, USEFUL + 8, 3),
        ("Only read", state.read, USEFUL, 1),
    ):
        section = Section(titles[key], PATHS, key=key)
        for position, path in enumerate(path for path in paths if path not in uncommitted):
            is_outside = os.path.isabs(path)
            rank = OPTIONAL if is_outside else first_rank + min(step * position, 900)
            if not (is_outside and paths is state.deleted):
                section.add(rank + position / 1e6, path)
        yield section


def _git(state: State) -> Section:
    section = Section("Git", LINE)
    if state.branch:
        section.add(USEFUL, f"on {clip(state.branch, 80)}")
    for commit in state.events.latest([log.GIT], 1, "status = 'commit' AND text != ''"):
        section.add(USEFUL + 1, f"committed {commit.text} ({age(commit.created)})")
    return section


def _handles(state: State) -> Iterator[Section]:
    section = Section("Plan", LINE)
    for entry in state.events.latest([log.PLAN], 1):
        section.add(ESSENTIAL + 6, f"{entry.status} {age(entry.created)}, in {entry.handle}")
    yield section
    section = Section("The agent's last answer", LINE)
    for entry in state.events.latest([log.REPLY], 1):
        section.add(USEFUL + 2, f"{log.PREFIX}{entry.id}")
    yield section
    section = Section("Subagent results", LINE)
    for position, entry in enumerate(state.latest(log.SUBAGENT)):
        section.add(USEFUL + 6 + 6 * position, f"{clip(entry.subject, 50)} {entry.handle}")
    if state.changed_by_subagents:
        section.add(USEFUL + 2, f"they changed {counted(state.changed_by_subagents, 'other file')}")
    yield section


def _extras(state: State) -> Iterator[Section]:
    for title, key, kind, rank in (
        ("Pages fetched", "References", log.REFERENCE, USEFUL + 14),
        ("Environment", "", log.ENVIRONMENT, USEFUL + 16),
        ("Skills used", "", log.SKILL, OPTIONAL),
        ("MCP tools used", "", log.MCP, OPTIONAL + 5),
        ("Project rules", "", log.RULES, OPTIONAL + 5),
    ):
        section = Section(title, LINE, key=key)
        for position, subject in enumerate(dict.fromkeys(entry.subject for entry in state.latest(kind))):
            section.add(rank + 10 * position, clip(subject, 100))
        yield section
