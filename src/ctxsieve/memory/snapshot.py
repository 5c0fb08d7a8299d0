"""The snapshot: the working state as sections of ranked items, and the text of those that fit a given size."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ctxsieve.core.formatting import byte_size, counted, fit
from ctxsieve.memory import log, phrases
from ctxsieve.memory.log import LogEntry
from ctxsieve.memory.open_errors import OpenError
from ctxsieve.memory.state import State

MAX_BYTES = 2048
_MAX_MISSES = 30
# Items are included in rising order of rank, so everything essential comes before the rest.
_ESSENTIAL, _USEFUL, _OPTIONAL = 0, 1000, 2000
LINE, LIST, PATHS = range(3)
_Clip = Callable[[str, int], str]


def _one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _clip(text: str, size: int) -> str:
    return text if byte_size(text) <= size else fit(text, size - 3) + "…"


def _clip_middle(text: str, size: int) -> str:
    """A long request often ends with what is wanted, after something pasted."""
    if byte_size(text) <= size:
        return text
    return f"{fit(text, size * 2 // 3)} … {fit(text[::-1], size // 3 - 5)[::-1]}"


@dataclass(eq=False)
class Item:
    whole: str
    forms: list[tuple[float, str]]  # ever longer forms, and the rank of each


@dataclass
class Section:
    title: str
    layout: int
    items: list[Item] = field(default_factory=list)

    def add(self, rank: float, text: str) -> None:
        text = _one_line(text)
        self.items.append(Item(text, [(rank, text)]))

    def quote(
        self, text: str, *sizes: tuple[float, int], before: str = "", after: str = "", clip: _Clip = _clip
    ) -> None:
        """Add a quotation that is clipped to each of these sizes in bytes, at its rank."""
        text = _one_line(text)
        before = f"{_one_line(before)} " if before else ""
        forms = [(rank, f'{before}"{clip(text, size)}"{after}') for rank, size in sizes]
        self.items.append(Item(f'{before}"{text}"{after}', forms))


def sections(state: State, branch: str) -> list[Section]:
    found = [*_requests(state), _earlier_requests(state), _instructions(state), _tasks(state), _errors(state.errors)]
    found += [*_files(state), _blockers(state), _plan(state), _git(state, branch), _subagents(state), *_extras(state)]
    return [section for section in found if section.items]


def _requests(state: State) -> list[Section]:
    title = "Goal" if state.goal_is_stated else "Goal, as first put"
    goal = Section("Goal and last request" if state.goal is state.last_request else title, LINE)
    last = Section("Last request", LINE)
    if state.goal:
        _quote_request(goal, state.goal, (_ESSENTIAL, 200), (_ESSENTIAL + 25, 330), (_USEFUL + 30, 600))
    if state.last_request and state.last_request is not state.goal:
        _quote_request(last, state.last_request, (_ESSENTIAL, 240), (_ESSENTIAL + 15, 420), (_USEFUL + 10, 700))
    return [goal, last]


def _earlier_requests(state: State) -> Section:
    section = Section("Said before that, latest first", LIST)
    last = state.last_request
    quoted = {instruction.text for instruction in state.instructions}
    others = [entry for entry in state.requests if entry not in (state.goal, last) and entry.text.strip() not in quoted]
    # Instructions are recognised by their wording, which misses some. So older prompts fill the space that is left.
    older = [entry for entry in others[3:] if _may_instruct(entry.text) and not state.is_quoted(entry)]
    for position, entry in enumerate(others[:3] + older[:40]):
        # "Yes, do that" means nothing without the request before it.
        is_needed = position == 0 and last is not None and (last not in state.requests or len(last.text) < 40)
        rank = _ESSENTIAL + 9 if is_needed else _USEFUL + 6 + 4 * position
        if not state.is_overruled(entry):
            _quote_request(section, entry, (rank, 170), (_OPTIONAL + position, 300))
    return section


def _may_instruct(text: str) -> bool:
    is_candidate = len(text) < 200 and phrases.MAY_INSTRUCT.search(text)
    return bool(is_candidate) and not phrases.IS_QUESTION.search(phrases.QUESTION_TAG.sub("", text))


def _quote_request(section: Section, entry: LogEntry, *sizes: tuple[float, int]) -> None:
    before = "on stopping a call:" if entry.kind == log.REJECTION else ""
    after = f" (whole in {entry.handle})" if entry.handle else ""
    section.quote(entry.text, *sizes, before=before, after=after, clip=_clip_middle)


def _instructions(state: State) -> Section:
    section = Section("Instructions, later ones win", LIST)
    # Those given at the outset, and the latest, are the likeliest to hold still.
    kinds = [instruction.kind for instruction in state.instructions]
    nearest = sorted(range(len(kinds)), key=lambda index: (kinds[index], min(len(kinds) - 1 - index, 2 * index + 0.5)))
    for index, instruction in enumerate(state.instructions):
        rank = _ESSENTIAL + 1 + 1.5 * nearest.index(index) + instruction.kind
        entry = instruction.entry
        question = f"{_clip(_one_line(entry.subject), 70)} →" if entry.kind == log.ANSWER else ""
        section.quote(instruction.text, (rank, 260), (rank + 20, 1200), before=question)
    return section


def _tasks(state: State) -> Section:
    section = Section("Open tasks", LIST)
    for position, task in enumerate(state.tasks):
        is_active = task.status == "in_progress"
        prefix = (f"#{task.subject} " if task.subject.isdigit() else "") + ("(in progress) " if is_active else "")
        rank = _ESSENTIAL + (1 if is_active else 3 + 2 * position)
        text = _one_line(task.text)
        forms: list[tuple[float, str]] = [(rank, prefix + _clip(text, 110)), (_USEFUL + 20, prefix + _clip(text, 240))]
        section.items.append(Item(prefix + text, forms))
    return section


def _errors(errors: list[OpenError]) -> Section:
    section = Section("Open errors (quotes are tool output)", LIST)
    for position, error in enumerate(errors):
        entry = error.entry
        facts = [entry.status]
        if error.tries > 2:
            facts.append(f"{error.tries} tries in a row")
        if error.partly_passed or error.edited_since:
            facts.append("part of it passed since" if error.partly_passed else "not rerun since edits")
        command = _one_line(entry.subject).removeprefix(f"cd {entry.place} && ").replace(" 2>&1", "")
        before = f"`{_clip(command.replace(entry.place + os.sep, ''), 90)}` ({'; '.join(filter(None, facts))}):"
        line = entry.text.replace('"', "'")
        after = f" {entry.handle}" if entry.handle else ""
        section.quote(line, (_ESSENTIAL + 2 + 4 * position, 120), (_USEFUL + 15, 200), before=before, after=after)
    return section


def _files(state: State) -> Iterator[Section]:
    for title, paths, first_rank, step in (
        ("Changed", state.changed, _ESSENTIAL + 2, 1),
        ("Deleted", state.deleted, _USEFUL + 8, 3),
        ("Only read", state.read, _USEFUL, 1),
    ):
        section = Section(title, PATHS)
        for position, path in enumerate(paths):
            is_outside = os.path.isabs(path)
            rank = _OPTIONAL if is_outside else first_rank + min(step * position, 900)
            if not (is_outside and paths is state.deleted):
                section.add(rank + position / 1e6, path)
        yield section


def _blockers(state: State) -> Section:
    section = Section("Blocked", LIST)
    for position, sentence in enumerate(state.blockers):
        section.quote(sentence, (_ESSENTIAL + 12 + 8 * position, 200))
    return section


def _plan(state: State) -> Section:
    section = Section("Plan", LINE)
    for entry in state.latest(log.PLAN)[:1]:
        section.add(_ESSENTIAL + 6, f"{entry.status}, in {entry.handle}")
    return section


def _git(state: State, branch: str) -> Section:
    section = Section("Git", LINE)
    if branch:
        section.add(_USEFUL, f"on {_clip(branch, 80)}")
    if commits := [entry for entry in state.entries if entry.kind == log.GIT and entry.status == "commit"]:
        since = state.entries[state.entries.index(commits[-1]) :]
        is_pushed = any(entry.kind == log.GIT and entry.status == "push" for entry in since)
        edits = counted(len({entry.subject for entry in since if entry.kind == log.CHANGED}), "file")
        section.add(_USEFUL + 1, f"committed {commits[-1].text}" + (", pushed" if is_pushed else ""))
        section.add(_USEFUL + 1, f"{edits} changed since")
    return section


def _subagents(state: State) -> Section:
    section = Section("Subagent results", LINE)
    for position, entry in enumerate(state.latest(log.SUBAGENT)):
        section.add(_USEFUL + 12 + 6 * position, f"{_clip(entry.subject, 50)} {entry.handle}")
    if state.changed_by_subagents:
        section.add(_USEFUL + 2, f"they changed {counted(state.changed_by_subagents, 'other file')}")
    return section


def _extras(state: State) -> Iterator[Section]:
    for title, rank, texts in (
        ("The user rejected", _USEFUL + 4, [call.subject for call in state.latest(log.REJECTION) if not call.text]),
        ("References", _USEFUL + 14, state.references),
        ("Environment", _USEFUL + 16, [entry.subject for entry in state.latest(log.ENVIRONMENT)]),
        ("Skills used", _OPTIONAL, [entry.subject for entry in state.latest(log.SKILL)]),
        ("MCP tools used", _OPTIONAL + 5, [entry.subject for entry in state.latest(log.MCP)]),
        ("Project rules", _OPTIONAL + 5, [entry.subject for entry in state.latest(log.RULES)]),
    ):
        section = Section(title, LINE)
        for position, text in enumerate(texts[:20]):
            section.add(rank + 10 * position, _clip(text, 100))
        yield section


def whole(sections: list[Section]) -> str:
    return _render(sections, {item: item.whole for section in sections for item in section.items})


def cut(sections: list[Section], size: int) -> str:
    forms = [(rank, item, text) for section in sections for item in section.items for rank, text in item.forms]
    included: dict[Item, str] = {}
    misses = 0
    for _, item, text in sorted(forms, key=lambda form: form[0]):
        if byte_size(_render(sections, included | {item: text})) <= size:
            included[item] = text
        elif (misses := misses + 1) > _MAX_MISSES:
            break
    return _render(sections, included)


def _render(sections: list[Section], included: dict[Item, str]) -> str:
    rows = []
    for section in sections:
        if not (texts := [included[item] for item in section.items if item in included]):
            continue
        more = f" (+{len(section.items) - len(texts)} more)" if len(texts) < len(section.items) else ""
        if section.layout == LIST:
            rows += [f"{section.title}{more}:", *(f"- {text}" for text in texts)]
        else:
            rows.append(f"{section.title}: {'; '.join(texts) if section.layout == LINE else _grouped(texts)}{more}")
    return "\n".join(rows)


def _grouped(paths: list[str]) -> str:
    """Each file keeps its own folder. The path above that is given once for a group, where that saves space."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault("/".join(path.split("/")[:-2]), []).append(path)
    shared = {above: group for above, group in groups.items() if len(above) * (len(group) - 1) > 10}
    plain = [path for above, group in groups.items() if above not in shared for path in group]
    parts = [f"in {above}/: {', '.join(path[len(above) + 1 :] for path in group)}" for above, group in shared.items()]
    return "; ".join([", ".join(plain), *parts] if plain else parts)
