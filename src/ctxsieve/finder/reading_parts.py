"""The named parts of a file, and looking one up: the definitions in code, or the sections of Markdown."""

import difflib
import re
from dataclasses import dataclass

from ctxsieve.blueprint.headings import headings
from ctxsieve.core.text import caseless, composed
from ctxsieve.finder.languages.catalog import language_of
from ctxsieve.finder.languages.parsing import parse
from ctxsieve.finder.languages.preambles import Preambles
from ctxsieve.finder.languages.trees import source_of, syntax_tree

SECTION = "section"
_NEAREST = 5


@dataclass(frozen=True)
class Part:
    names: tuple[str, ...]  # of what it is inside, then its own
    kind: str
    start: int  # of its decorators and doc comment, if it has any
    end: int
    depth: int  # how many parts lie around it

    @property
    def title(self) -> str:
        return (" > " if self.kind == SECTION else ".").join(self.names)

    def as_json(self) -> dict[str, object]:
        return {"symbol": self.title, "kind": self.kind, "start_line": self.start, "end_line": self.end}


def definitions(path: str, text: str) -> tuple[list[Part], bool]:
    """The definitions in a source file, and whether the grammar could read all of it."""
    language = language_of(path)
    source = source_of(language, text)
    tree = syntax_tree(language, source)
    preambles = tree and Preambles(tree.root_node, source)
    parsed = parse(path, text)
    parts: list[Part] = []
    around: list[Part] = []
    for symbol in sorted(parsed.symbols if parsed else [], key=lambda symbol: (symbol.start, -symbol.end)):
        # Lines alone would put `b` inside `a` in `a = 1; b = 2`.
        while around and (around[-1].end < symbol.end or _is_beside(around[-1], symbol.start, symbol.parent)):
            around.pop()
        names = around[-1].names if around else ()
        if symbol.parent and symbol.parent not in names[-1:]:  # as for a method in Go, or in a Rust `impl`
            names += (symbol.parent,)
        start = preambles.start_of(symbol.start) if preambles else symbol.start
        parts.append(Part((*names, symbol.name), symbol.kind, start, symbol.end, len(around)))
        around.append(parts[-1])
    return parts, bool(tree and not tree.root_node.has_error)


def _is_beside(outer: Part, start: int, parent: str) -> bool:
    return outer.names[-1] != parent and (outer.kind != "module" or outer.end == start)


def sections(lines: list[str]) -> list[Part]:
    found = headings(lines)
    parts = []
    around: list[int] = []
    for index, heading in enumerate(found):
        around = [*(outer for outer in around if found[outer].level < heading.level), index]
        following = (found[later] for later in range(index + 1, len(found)))
        end = next((other.start for other in following if other.level <= heading.level), len(lines))
        while end > heading.body and not lines[end - 1].strip():
            end -= 1
        names = tuple(found[outer].title for outer in around)
        parts.append(Part(names, SECTION, heading.start + 1, end, len(around) - 1))
    return parts


def matching(parts: list[Part], symbol: str) -> list[Part]:
    """The parts whose full name is `symbol`, or else ends with it. Case counts only if that finds something."""
    wanted = _plain(symbol)
    for fold in (composed, caseless):
        endings = [(part, [fold(ending) for ending in _endings(part)]) for part in parts]
        whole = [part for part, names in endings if fold(wanted) == names[0]]
        if found := whole or [part for part, names in endings if fold(wanted) in names]:
            return found
    return []


def nearest(parts: list[Part], symbol: str) -> list[Part]:
    wanted = caseless(_plain(symbol))

    def likeness(part: Part) -> float:
        names = [caseless(ending) for ending in _endings(part)]
        return max(difflib.SequenceMatcher(None, wanted, name).ratio() for name in names) + (wanted in names[-1]) / 2

    return sorted(parts, key=likeness, reverse=True)[:_NEAREST]


def _endings(part: Part) -> list[str]:
    """`A.B.c`, `B.c` and `c`."""
    return [_plain(".".join(part.names[first:])) for first in range(len(part.names))]


def _plain(name: str) -> str:
    """One spelling for `A::b()`, `A#b`, `A->b`, `A > b` and `## A`."""
    name = name.replace("`", "").strip().removesuffix("()")
    return re.sub(r"::|->|(?<=\w)#(?=\w)| *> *", ".", re.sub(r"^#+ +", "", name))
