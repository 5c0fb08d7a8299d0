"""Search hits and path lists written again without their repeated paths. Nothing is left out."""

from __future__ import annotations

import os

from ctxsieve.core.patterns import lazy

_HIT = lazy(r"((?:[A-Za-z]:)?[^\s:][^:]*+):\d+:")
_NUMBERED = lazy(r"(\d+)[:-]")


class Row:
    """A hit or a line of context. A line that is neither has no number."""

    __slots__ = ("number", "path", "rest")

    def __init__(self, path: str, number: int, rest: str) -> None:
        self.path, self.number, self.rest = path, number, rest  # `rest` is the line from its number on

    @property
    def text(self) -> str:
        return self.rest[len(str(self.number)) + 1 :]


def rows(lines: list[str]) -> list[Row]:
    """Read `path:12:hit` and `path-13-context`. With no path in them, as from one file, the path is empty."""
    hits = [found[1] if line[:1] and (found := _HIT.match(line)) else "" for line in lines]
    # A path may hold "-12-" itself, so a line of context is told by the path of a hit near it.
    paths = {path for path in hits if "." in path or "/" in path or "\\" in path}
    paths = {path for path in paths if not (" " in path and (_NUMBERED.match(path) or _is_context(path, paths)))}
    out, near = [], ""
    for index, line in enumerate(lines):
        if hits[index] in paths:
            near = hits[index]
        elif not line.startswith(near + "-") or not near:
            ahead = next((path for path in hits[index : index + 400] if path in paths), "")
            near = ahead if line.startswith(ahead + "-") else near
        start = len(near) + 1 if near and line.startswith(near) else 0
        found = _NUMBERED.match(line, start) if start or not paths else None
        out.append(Row(near, int(found[1][:9]), line[start:]) if found else Row("", 0, line))
    return out


def _is_context(path: str, paths: set[str]) -> bool:
    return any(path[:at] in paths for at, character in enumerate(path) if character == "-")


def common_folder(paths: set[str]) -> str:
    prefix = os.path.commonprefix(list(paths))
    folder = prefix[: max(prefix.rfind("/"), prefix.rfind("\\")) + 1]
    return folder if len(paths) > 2 and len(folder) > 12 else ""


def grouped(found: list[Row], seen: list[range]) -> tuple[str, list[str]]:
    """The folder that all paths are under, and the rows under their paths, with a marker for each `seen` run."""
    folder = common_folder({row.path for row in found if row.path})
    out: list[str] = []
    skipped = {index: run for run in seen for index in run}
    path = ""
    for index, row in enumerate(found):
        if row.number and row.path != path:
            path = row.path
            out[len(out) - (out[-1:] == ["--"]) :] = [path.removeprefix(folder)]
        if index not in skipped:
            out.append(row.rest)
        elif index == skipped[index].start:
            out.append(f"[ctx] lines {row.number}-{found[skipped[index][-1]].number} unchanged since you saw them")
    return folder, out
