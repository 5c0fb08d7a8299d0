"""A markdown file as a tree of sections."""

from __future__ import annotations

import os

from ctxsieve.blueprint.headings import Heading, headings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size, some
from ctxsieve.core.text import decode, with_line_feeds

MAX_BYTES = 20_000_000


class Section(Heading):
    """A heading and what is under it, by line index: its own text is `body:own_end`, its subsections `own_end:end`."""

    def __init__(self, heading: Heading, parent: Section | None, end: int) -> None:
        super().__init__(heading.level, heading.title, heading.start, heading.body)
        self.parent = parent
        self.own_end = self.end = end

    @property
    def path(self) -> str:
        return f"{self.parent.path} > {self.title}" if self.parent else self.title

    def contains(self, other: Section) -> bool:
        return self.start < other.start < self.end


class MarkdownDocument:
    def __init__(self, name: str, lines: list[str]) -> None:
        self.name = name
        self.lines = lines
        self.sections: list[Section] = []
        parent = None
        for heading in headings(lines):
            if parent:
                parent.own_end = heading.start
            while parent and parent.level >= heading.level:
                parent.end = heading.start
                parent = parent.parent
            parent = Section(heading, parent, len(lines))
            self.sections.append(parent)

    @classmethod
    def read(cls, path: str, name: str) -> MarkdownDocument:
        if not os.path.isfile(path):
            folder = os.path.dirname(path)
            names = os.listdir(folder) if os.path.isdir(folder) else []
            siblings = sorted(sibling for sibling in names if sibling.lower().endswith(".md"))
            hint = f"Its folder has {some(siblings, 300)}." if siblings else "`ctx init` creates the docs."
            raise CtxError(f"there is no file {path}. {hint}")
        return cls(name, read_lines(path))

    def own_text(self, section: Section) -> str:
        return self._block(section.body, section.own_end)

    def whole_text(self, section: Section) -> str:
        """The heading, its text and all subsections, with one blank line between them."""
        parts = [section, *filter(section.contains, self.sections)]
        blocks = (block for part in parts for block in (self._block(part.start, part.body), self.own_text(part)))
        return "\n\n".join(filter(None, blocks))

    def outline(self) -> str:
        rows = [f"{s.start + 1}-{s.end} {'#' * s.level} {s.title}" for s in self.sections]
        return "\n".join([self.name, *(rows or ["(no headings)"])])

    def _block(self, start: int, end: int) -> str:
        start = next((index for index in range(start, end) if self.lines[index].strip()), end)
        return "\n".join(self.lines[start:end]).rstrip()


def read_lines(path: str) -> list[str]:
    with open(path, "rb") as file:
        return lines_of(file.read(MAX_BYTES + 1), path)


def lines_of(data: bytes, path: str) -> list[str]:
    """The lines of a file's content. `path` is only for error messages."""
    if len(data) > MAX_BYTES:
        raise CtxError(f"{path} is larger than the limit of {human_size(MAX_BYTES)}; split it")
    text = with_line_feeds(decode(data))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise CtxError(f"{path} has NUL bytes on line {line}: it is not text, or mixes encodings. Save it as UTF-8.")
    return text.removesuffix("\n").split("\n")
