"""Reading the output of grep and its like, and regrouping it by file. Hooks use this without making a digest."""

from collections import Counter
from itertools import groupby, pairwise

from ctxsieve.core.formatting import common_start
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.folding.markers import SEEN

_NUMBERED_HIT = lazy(r"((?:[A-Za-z]:)?[^\s:][^:]{0,500}+):\d+:")
_PLAIN_HIT = lazy(r"((?:[A-Za-z]:)?[^\s:]{1,500}+):")
_FILE = lazy(r"(?:^|[/\\])[^/\\ \t(=\"]*\.[A-Za-z]\w*$|[/\\][\w.-]+$")
_NUMBER = lazy(r"(\d{1,9})([:-])")


class GrepLine:
    """A hit or a line of context. `path` is empty in a search of one file, and `number` is 0 if there is none."""

    __slots__ = ("is_hit", "number", "path", "rest", "text")

    def __init__(self, path: str, number: int, is_hit: bool, rest: str, text: str) -> None:
        self.path = path
        self.number = number
        self.is_hit = is_hit
        self.rest = rest  # the line without its path
        self.text = text  # and without its number too


def read_search(lines: list[str]) -> list[GrepLine]:
    """The rows of any search's output. Those of a list of files, with or without counts, have no path of their own."""
    rows = parse_rows(lines)
    is_counts = all(row.text.isdigit() for row in rows)
    return [GrepLine("", 0, False, line, line) for line in lines] if is_counts else rows


def parse_rows(lines: list[str]) -> list[GrepLine]:
    """Read `path:12:hit` and `path-13-context`, with or without paths and numbers."""
    if root := _root_of_context(lines):
        lines = [line.removeprefix(root) for line in lines]
    for pattern in (_NUMBERED_HIT, _PLAIN_HIT):
        hits = [found[1] if (found := pattern.match(line)) else "" for line in lines]
        # A path may hold "-12-" itself, so a line of context is told by the path of a hit near it.
        paths = {path for path in set(hits) if _FILE.search(path)}
        paths = {path for path in paths if not _is_context(path, paths, pattern is _NUMBERED_HIT)}
        found_rows = _read(lines, [path if path in paths else "" for path in hits], pattern is _NUMBERED_HIT)
        if sum(bool(row.path) or row.rest == "--" for row in found_rows) * 5 >= len(lines) * 4:
            return found_rows
    return [_row("", line, 0, numbered=True) for line in lines]


def _root_of_context(lines: list[str]) -> str:
    """The folder that is written before lines of context, where a host has taken it off the hits beside them."""
    roots: Counter[str] = Counter()
    for pair in pairwise(lines[:400]):
        for hit, context in (pair, pair[::-1]):
            if _is_absolute(context) and not _is_absolute(hit) and ":" in hit:
                root, found, _ = context.partition(hit.partition(":")[0] + "-")
                if found and root.endswith(("/", "\\")):
                    roots[root] += 1
    return roots.most_common(1)[0][0] if roots else ""


def _is_absolute(line: str) -> bool:
    return line[:1] == "/" or line[1:3] in (":\\", ":/")


def _is_context(text: str, paths: set[str], numbered: bool) -> bool:
    dashes = [index for index, character in enumerate(text) if character == "-" and text[:index] in paths]
    return any(_NUMBER.match(text, index + 1) or not numbered for index in dashes)


def _read(lines: list[str], hits: list[str], numbered: bool) -> list[GrepLine]:
    following = list(hits)
    for index in range(len(hits) - 2, -1, -1):
        following[index] = hits[index] or following[index + 1]
    out = []
    last = ""
    for line, hit, ahead in zip(lines, hits, following, strict=True):
        last = hit or last
        path = hit or next((path for path in (ahead, last) if path and line.startswith(path + "-")), "")
        out.append(_row(path, line, len(path) + 1, numbered) if path else GrepLine("", 0, False, line, line))
    return out


def _row(path: str, line: str, start: int, numbered: bool) -> GrepLine:
    if numbered and (found := _NUMBER.match(line, start)):
        return GrepLine(path, int(found[1]), found[2] == ":", line[start:], line[found.end() :])
    return GrepLine(path, 0, bool(path) and line[start - 1] == ":", line[max(0, start - 1) :], line[start:])


def common_folder(paths: set[str]) -> str:
    prefix = common_start(list(paths))
    folder = prefix[: max(prefix.rfind("/"), prefix.rfind("\\")) + 1]
    return folder if len(paths) > 2 and len(folder) > 12 else ""


def _by_folder(paths: list[str]) -> tuple[str, list[str]]:
    """The folder that all paths are under, and the paths in order. Neighbours are indented under their own folder."""
    top = common_folder(set(paths))
    out = []
    for folder, group in groupby((path.removeprefix(top) for path in paths), _folder_of):
        run = list(group)
        if len(folder) * (len(run) - 1) > 2 * len(run) + 2:
            out += [folder, *(f" {path.removeprefix(folder)}" for path in run)]
        else:
            out += run
    return top, out


def _folder_of(path: str) -> str:
    """The folder of a file, with its last slash; '' for a line that may be something else."""
    end = max(path.rfind("/"), path.rfind("\\")) + 1
    return "" if end == len(path) or " " in path[:end] or ":" in path[2:end] else path[:end]


def regrouped(rows: list[GrepLine], seen: list[range]) -> tuple[str, list[str]]:
    """A note that says how to read them, and every line of a search's output with less repetition of paths."""
    notes = []
    if seen or any(row.path or row.number or row.text[:1].isspace() for row in rows):
        folder, body = grouped(rows, seen)
        notes += ["hits grouped by file"] if any(row.path for row in rows) else []
    else:
        folder, body = _by_folder([row.text for row in rows])
        notes += ["indented names are in the folder above them"] if len(body) > len(rows) else []
    if folder:
        notes.append(f"paths are under {folder}")
    notes.append("to see marked lines again, read them or repeat the search" if seen else "nothing is left out")
    return "; ".join(notes), body


def grouped(found: list[GrepLine], seen: list[range]) -> tuple[str, list[str]]:
    """The folder that all paths are under, and the rows under their paths, with a marker for each `seen` run."""
    folder = common_folder({row.path for row in found if row.path})
    out: list[str] = []
    skipped = {index: run for run in seen for index in run}
    path = ""
    for index, row in enumerate(found):
        if row.path and row.path != path:
            path = row.path
            if out[-1:] == ["--"]:
                out.pop()
            out.append(path.removeprefix(folder))
        if index not in skipped:
            out.append(row.rest)
        elif index == skipped[index].start:
            last = found[skipped[index][-1]]
            out.append(f"[ctx] lines {row.number}-{last.number} {SEEN} in this file")
    return folder, out
