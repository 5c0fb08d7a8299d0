"""The working state as text: whole, or cut by rank to what may be injected."""

from __future__ import annotations

from ctxsieve.core.units import byte_size
from ctxsieve.memory.sections import LINE, LIST, Item, Section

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
