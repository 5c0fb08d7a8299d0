"""Sections of ranked items, and the text of those that fit a given size."""

from dataclasses import dataclass, field

from ctxsieve.core.formatting import byte_size, fit, printable

# Items are included in rising order of rank, so everything essential comes before the rest.
ESSENTIAL, USEFUL, OPTIONAL = 0, 1000, 2000
# A section is one line, a list, a list with its gaps marked, or paths.
LINE, LIST, SEQUENCE, PATHS = range(4)
_MAX_MISSES = 30


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def clip(text: str, size: int) -> str:
    return text if byte_size(text) <= size else fit(text, size - 3) + "…"


@dataclass(eq=False)
class Item:
    whole: str
    forms: list[tuple[float, str]]  # ever longer forms, and the rank of each
    needs: list["Item"] = field(default_factory=list)  # it is shown only with these, which must have lower ranks


@dataclass
class Section:
    title: str
    layout: int
    items: list[Item] = field(default_factory=list)
    key: str = ""  # its name in JSON, if that is not its title

    def add(self, rank: float, text: str) -> None:
        text = one_line(text)
        self.items.append(Item(text, [(rank, text)]))


def whole(sections: list[Section]) -> str:
    return _render(sections, {item: item.whole for section in sections for item in section.items})


def cut(sections: list[Section], size: int) -> str:
    forms = [(rank, item, text) for section in sections for item in section.items for rank, text in item.forms]
    included: dict[Item, str] = {}
    misses = 0
    for _, item, text in sorted(forms, key=lambda form: form[0]):
        if not all(needed in included for needed in item.needs) or len(text) <= len(included.get(item, "")):
            continue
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
        more = " (and more)" if len(texts) < len(section.items) else ""
        if section.layout == SEQUENCE:
            rows += [f"{section.title}:", *_with_gaps(section, included)]
        elif section.layout == LIST:
            rows += [f"{section.title}{more}:", *(f"- {text}" for text in texts)]
        else:
            rows.append(f"{section.title}: {'; '.join(texts) if section.layout == LINE else _grouped(texts)}{more}")
    return "\n".join(rows)


def _with_gaps(section: Section, included: dict[Item, str]) -> list[str]:
    rows: list[str] = []
    for item in section.items:
        if item in included:
            rows.append(f"- {included[item]}")
        elif rows[-1:] != ["…"]:
            rows.append("…")
    return rows


def _grouped(paths: list[str]) -> str:
    """Each file keeps its own folder. The path above that is given once for a group, where that saves space."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault("/".join(path.split("/")[:-2]), []).append(path)
    shared = {above: group for above, group in groups.items() if len(above) * (len(group) - 1) > 10}
    plain = [path for above, group in groups.items() if above not in shared for path in group]
    parts = [f"in {above}/: {', '.join(path[len(above) + 1 :] for path in group)}" for above, group in shared.items()]
    return "; ".join([", ".join(plain), *parts] if plain else parts)
