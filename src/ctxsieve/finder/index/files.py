"""Which files a project has, and which of them were worked on lately."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator

from ctxsieve.core import git
from ctxsieve.core.files import modified
from ctxsieve.core.formatting import counted, human_size
from ctxsieve.finder.index import extract, file_roles
from ctxsieve.finder.index.database import stamp_of
from ctxsieve.finder.index.stemming import terms

MAX_FILES = 200_000
MAX_TEXT_BYTES = 1_000_000_000  # which bounds the size of the index
MAX_DEPTH = 40  # outside git
_BUILT = (os.path.join("target", "debug"), os.path.join("target", "release"))
_COMMITS = 60
_SWEEPING = 40  # a commit of more files than this says little about any of them


def stamps(root: str, denial: Callable[[str], object]) -> tuple[dict[str, str], list[str]]:
    """Each file to index with its stamp, and notes on those that had to be left out."""
    found: dict[str, str] = {}
    sizes: dict[str, int] = {}
    deep: list[str] = []
    unnamed = 0
    for path, full, status in _files(root, "", deep):
        if not denial(full):
            if path.isprintable():
                found[path], sizes[path] = stamp_of(status), status.st_size
            else:
                unnamed += 1
    over = _over_the_limits(sizes)
    for path in over:
        del found[path]
    limits = f"the limit of {MAX_FILES:,} files or {human_size(MAX_TEXT_BYTES)} of text"
    left_out = (
        (len(over), "file", f"past {limits}; have git ignore some"),
        (len(deep), "folder", f"more than {MAX_DEPTH} levels deep"),
        (unnamed, "file", "whose name is not printable UTF-8"),
    )
    return found, [f"Not indexed: {counted(count, noun)} {why}." for count, noun, why in left_out if count]


def _files(root: str, prefix: str, deep: list[str]) -> Iterator[tuple[str, str, os.stat_result]]:
    for name in dict.fromkeys(_names(root, deep)):  # git lists a file in conflict several times
        path, full = prefix + name, f"{root}{os.sep}{name}"
        if name.endswith("/") or file_roles.is_skipped(path):  # a checkout inside this one ends in a slash
            continue
        try:
            status = os.lstat(full)  # a link may lead out of the project, or to a file that is listed anyway
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            yield path, full, status
        elif stat.S_ISDIR(status.st_mode) and os.path.exists(os.path.join(full, ".git")):  # a submodule
            yield from _files(full, f"{path}/", deep)


def _names(root: str, deep: list[str]) -> list[str]:
    if listed := _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]:
        return listed
    from itertools import islice

    from ctxsieve.core.walk import Selection, Skipped, walk

    def is_wanted(path: str) -> bool:
        return not (path.endswith(_BUILT) or path.rpartition(os.sep)[2].lower() in file_roles.VENDORED)

    everything = walk(root, Selection(include=["*"], max_depth=MAX_DEPTH), is_wanted, Skipped(deep))
    return [path[len(root) :].lstrip(os.sep).replace(os.sep, "/") for path in islice(everything, 5 * MAX_FILES)]


def _over_the_limits(sizes: dict[str, int]) -> list[str]:
    """The files that there is no room for. Source comes first, then tests, then docs."""
    if len(sizes) <= MAX_FILES and sum(sizes.values()) <= MAX_TEXT_BYTES:
        return []
    paths, room = sorted(sizes, key=lambda path: (file_roles.role_of(path), path)), MAX_TEXT_BYTES
    for count, path in enumerate(paths):
        room -= sizes[path] * (sizes[path] <= extract.most_read(path))
        if count == MAX_FILES or room < 0:
            return paths[count:]
    return []


def recent(root: str) -> list[tuple[str, int, str]]:
    """Latest first: a path, how many commits ago it changed (0: not yet committed), and that commit's terms."""
    changed = _git(root, "diff", "--name-only", "-z", "--relative", "HEAD")
    changed += _git(root, "ls-files", "-z", "--others", "--exclude-standard")
    times = {name: modified(f"{root}/{name}") for name in changed.split("\0")[:-1][:2000]}
    found = [(path, 0, "") for path in sorted(times, key=lambda path: (-times[path], path))[:_SWEEPING]]
    log = _git(
        root, "log", f"-{_COMMITS}", "--no-merges", "--no-renames", "--relative", "--name-only", "-z", "--format=%x01%s"
    )
    for ago, commit in enumerate(log.split("\x01")[1:], 1):
        subject, *paths = commit.removesuffix("\0").split("\0")
        if len(paths) <= _SWEEPING:
            found += [(path.removeprefix("\n"), ago, f" {' '.join(terms(subject))} ") for path in paths]
    return [row for row in found if row[0].isprintable()]


def _git(root: str, *arguments: str) -> str:
    """'' if git is missing or fails."""
    output, complaint = git.run(root, *arguments)
    return "" if complaint else os.fsdecode(output)
