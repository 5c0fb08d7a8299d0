"""The working state as titled lists of items, each ranked by how much it would be missed."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from ctxsieve.core.formatting import byte_size, counted, fit
from ctxsieve.memory import log, phrases
from ctxsieve.memory.log import LogEntry
from ctxsieve.memory.open_errors import OpenError
from ctxsieve.memory.state import State

# Ranks, lowest first. All of what the work cannot go on without comes before any of the rest.
_ESSENTIAL, _USEFUL, _SPARE = 0, 1000, 2000
LINE, LIST, PATHS = range(3)


@dataclass(eq=False)
class Item:
    whole: str
    steps: list[tuple[float, str]]  # ever longer forms, and the rank of each


@dataclass
class Section:
    title: str
    form: int
    items: list[Item] = field(default_factory=list)

    def add(self, rank: float, text: str) -> None:
        text = _flat(text)
        self.items.append(Item(text, [(rank, text)]))

    def quote(self, text: str, *sizes: tuple[float, int], before: str = "", after: str = "") -> None:
        """Add a quotation that is clipped to each of these sizes in bytes, at its rank."""
        text, before = _flat(text), _flat(before) + " " * bool(before)
        steps = [(rank, f'{before}"{_clip(text, size)}"{after}') for rank, size in sizes]
        self.items.append(Item(f'{before}"{text}"{after}', steps))


def _flat(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _clip(text: str, size: int) -> str:
    return text if byte_size(text) <= size else fit(text, size - 3) + "…"


def _clip_middle(text: str, size: int) -> str:
    """A long request often ends with what is wanted, after something pasted."""
    if byte_size(text) <= size:
        return text
    return f"{fit(text, size * 2 // 3)} … {fit(text[::-1], size // 3 - 5)[::-1]}"


def sections(state: State, branch: str) -> list[Section]:
    found = [*_requests(state), _instructions(state), _tasks(state), _errors(state.errors), *_files(state)]
    blocked = Section("Blocked", LIST)
    for place, sentence in enumerate(state.blockers):
        blocked.quote(sentence, (_ESSENTIAL + 12 + 8 * place, 200))
    return [section for section in (*found, blocked, *_context(state, branch)) if section.items]


def _requests(state: State) -> list[Section]:
    goal, last = state.goal, state.last_request
    title = "Goal" if state.goal_is_stated else "Goal, as first put"
    first = Section("Goal and last request" if goal is last else title, LINE)
    earlier, final = Section("Said before that, latest first", LIST), Section("Last request", LINE)
    if goal:
        _quote_request(first, goal, (_ESSENTIAL, 200), (_ESSENTIAL + 25, 330), (_USEFUL + 30, 600))
    if last and last is not goal:
        _quote_request(final, last, (_ESSENTIAL, 240), (_ESSENTIAL + 15, 420), (_USEFUL + 10, 700))
    ruled = {each.text for each in state.instructions}
    others = [note for note in state.requests if note not in (goal, last) and note.text.strip() not in ruled]
    # Instructions are told by their wording, which misses some. So older sayings fill the room that is left.
    older = [note for note in others[3:] if len(note.text) < 200 and phrases.MAY_INSTRUCT.search(note.text)]
    older = [note for note in older if not phrases.IS_QUESTION.search(phrases.TAG.sub("", note.text))]
    older = [note for note in older if not state.is_quoted(note)]
    for place, note in enumerate(others[:3] + older[:40]):
        # "Yes, do that" means nothing without the request before it.
        is_needed = place == 0 and last is not None and (last not in state.requests or len(last.text) < 40)
        rank = _ESSENTIAL + 9 if is_needed else _USEFUL + 6 + 4 * place
        if not state.is_overruled(note):
            _quote_request(earlier, note, (rank, 170), (_SPARE + place, 300))
    return [first, final, earlier]


def _quote_request(section: Section, note: LogEntry, *sizes: tuple[float, int]) -> None:
    text, after = _flat(note.text), f" (whole in {note.handle})" * bool(note.handle)
    before = "on stopping a call: " * (note.kind == log.REJECTION)
    steps = [(rank, f'{before}"{_clip_middle(text, size)}"{after}') for rank, size in sizes]
    section.items.append(Item(f'{before}"{text}"{after}', steps))


def _instructions(state: State) -> Section:
    section = Section("Instructions, later ones win", LIST)
    # Those given at the outset, and the latest, are the likeliest to hold still.
    count = len(state.instructions)
    nearest = sorted(range(count), key=lambda at: (state.instructions[at].kind, min(count - 1 - at, 2 * at + 0.5)))
    for at, each in enumerate(state.instructions):
        rank = _ESSENTIAL + 1 + 1.5 * nearest.index(at) + each.kind
        asked = f"{_clip(_flat(each.note.subject), 70)} →" if each.note.kind == log.ANSWER else ""
        section.quote(each.text, (rank, 260), (rank + 20, 1200), before=asked)
    return section


def _tasks(state: State) -> Section:
    section = Section("Open tasks", LIST)
    for place, task in enumerate(state.tasks):
        doing = task.status == "in_progress"
        lead = f"#{task.subject} " * task.subject.isdigit() + "(in progress) " * doing
        rank, text = _ESSENTIAL + (1 if doing else 3 + 2 * place), _flat(task.text)
        section.items.append(
            Item(lead + text, [(rank, lead + _clip(text, 110)), (_USEFUL + 20, lead + _clip(text, 240))])
        )
    return section


def _errors(errors: list[OpenError]) -> Section:
    section = Section("Open errors (quotes are tool output)", LIST)
    for place, error in enumerate(errors):
        note = error.note
        facts = [
            note.status,
            f"{error.tries} tries in a row" * (error.tries > 2),
            "part of it passed since" if error.partly_passed else "not rerun since edits" * error.edited_since,
        ]
        command = _flat(note.subject).removeprefix(f"cd {note.place} && ").replace(" 2>&1", "")
        before = f"`{_clip(command.replace(note.place + os.sep, ''), 90)}` ({'; '.join(filter(None, facts))}):"
        line, after = note.text.replace('"', "'"), f" {note.handle}" * bool(note.handle)
        section.quote(line, (_ESSENTIAL + 2 + 4 * place, 120), (_USEFUL + 15, 200), before=before, after=after)
    return section


def _files(state: State) -> list[Section]:
    changed, deleted, read = Section("Changed", PATHS), Section("Deleted", PATHS), Section("Only read", PATHS)
    for section, paths, rank, step in (
        (changed, state.changed, _ESSENTIAL + 2, 1.0),
        (deleted, state.deleted, _USEFUL + 8, 3.0),
        (read, state.read, _USEFUL, 1.0),
    ):
        for place, path in enumerate(paths):
            is_outside = os.path.isabs(path)
            if not (is_outside and section is deleted):
                section.add((_SPARE if is_outside else min(rank + step * place, rank + 900)) + place / 1e6, path)
    return [changed, deleted, read]


def _context(state: State, branch: str) -> list[Section]:
    plan, git, subagents = Section("Plan", LINE), Section("Git", LINE), Section("Subagent results", LINE)
    for note in state.latest(log.PLAN)[:1]:
        plan.add(_ESSENTIAL + 6, f"{note.status}, in {note.handle}")
    if branch:
        git.add(_USEFUL, f"on {_clip(branch, 80)}")
    operations = [note for note in state.notes if note.kind == log.GIT]
    if commits := [at for at, note in enumerate(operations) if note.status == "commit"]:
        later = {note.status for note in operations[commits[-1] :]}
        since = state.notes[state.notes.index(operations[commits[-1]]) :]
        edits = counted(len({note.subject for note in since if note.kind == log.CHANGED}), "file")
        git.add(_USEFUL + 1, f"committed {operations[commits[-1]].text}" + ", pushed" * ("push" in later))
        git.add(_USEFUL + 1, f"{edits} changed since")
    for place, note in enumerate(state.latest(log.SUBAGENT)):
        subagents.add(_USEFUL + 12 + 6 * place, f"{_clip(note.subject, 50)} {note.handle}")
    if state.changed_by_subagents:
        subagents.add(_USEFUL + 2, f"they changed {counted(state.changed_by_subagents, 'other file')}")
    found = [plan, git, subagents]
    for title, rank, texts in (
        ("The user rejected", _USEFUL + 4, [note.subject for note in state.latest(log.REJECTION) if not note.text]),
        ("References", _USEFUL + 14, state.references),
        ("Environment", _USEFUL + 16, [note.subject for note in state.latest(log.ENVIRONMENT)]),
        ("Skills used", _SPARE, [note.subject for note in state.latest(log.SKILL)]),
        ("MCP tools used", _SPARE + 5, [note.subject for note in state.latest(log.MCP)]),
        ("Project rules", _SPARE + 5, [note.subject for note in state.latest(log.RULES)]),
    ):
        found.append(Section(title, LINE))
        for place, text in enumerate(texts[:20]):
            found[-1].add(rank + 10 * place, _clip(text, 100))
    return found


MAX_BYTES = 2048
_MAX_MISSES = 30


def whole(sections: list[Section]) -> str:
    return _render(sections, {item: item.whole for section in sections for item in section.items})


def cut(sections: list[Section], size: int) -> str:
    steps = [(rank, item, text) for section in sections for item in section.items for rank, text in item.steps]
    chosen: dict[Item, str] = {}
    misses = 0
    for _, item, text in sorted(steps, key=lambda step: step[0]):
        if byte_size(_render(sections, chosen | {item: text})) <= size:
            chosen[item] = text
        elif (misses := misses + 1) > _MAX_MISSES:
            break
    return _render(sections, chosen)


def _render(sections: list[Section], chosen: dict[Item, str]) -> str:
    rows = []
    for section in sections:
        if not (texts := [chosen[item] for item in section.items if item in chosen]):
            continue
        more = f" (+{len(section.items) - len(texts)} more)" * (len(texts) < len(section.items))
        if section.form == LIST:
            rows += [f"{section.title}{more}:", *(f"- {text}" for text in texts)]
        else:
            rows.append(f"{section.title}: {'; '.join(texts) if section.form == LINE else _grouped(texts)}{more}")
    return "\n".join(rows)


def _grouped(paths: list[str]) -> str:
    """Each file keeps its own folder, and what is above that is said once where it saves space."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault("/".join(path.split("/")[:-2]), []).append(path)
    shared = {above: each for above, each in groups.items() if len(above) * (len(each) - 1) > 10}
    plain = [path for above, each in groups.items() if above not in shared for path in each]
    parts = [f"in {above}/: {', '.join(path[len(above) + 1 :] for path in each)}" for above, each in shared.items()]
    return "; ".join([", ".join(plain)] * bool(plain) + parts)
