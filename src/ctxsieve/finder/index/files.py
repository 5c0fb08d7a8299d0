"""Which files a project has, and which of them were worked on lately."""

import os
import stat
from collections.abc import Callable, Iterator
from itertools import islice

from ctxsieve.core import git
from ctxsieve.core.files import modified
from ctxsieve.core.formatting import counted, human_size
from ctxsieve.core.walk import Selection, Skipped, walk
from ctxsieve.finder.index import extract, file_roles
from ctxsieve.finder.index.database import stamp_of
from ctxsieve.finder.index.stemming import terms

MAX_FILES = 200_000
MAX_DEPTH = 40  # outside git
_BUILD_FOLDERS = (os.path.join("target", "debug"), os.path.join("target", "release"))
_MAX_COMMITS = 60
_MAX_COMMIT_FILES = 40  # a commit of more files than this says little about any of them


def stamps(root: str, is_denied: Callable[[str], object], max_text_bytes: int) -> tuple[dict[str, str], list[str]]:
    """Each file to index with its stamp, and notes on those that had to be left out."""
    found: dict[str, str] = {}
    sizes: dict[str, int] = {}
    skipped = Skipped()
    unprintable = 0
    for path, full_path, status in _files(root, "", skipped):
        if not is_denied(full_path):
            if path.isprintable():
                found[path] = stamp_of(status)
                sizes[path] = status.st_size
            else:
                unprintable += 1
    over = _over_the_limits(sizes, max_text_bytes)
    for path in over:
        del found[path]
    limits = f"the limit of {MAX_FILES:,} files or {human_size(max_text_bytes)} of text"
    left_out = (
        (len(over), "file", f"past {limits}; have git ignore some, or raise store.quota_mb"),
        (len(skipped.folders), "folder", f"more than {MAX_DEPTH} levels deep"),
        (len(skipped.output_folders), "folder", "named like build output, outside git"),
        (unprintable, "file", "whose name is not printable UTF-8"),
    )
    return found, [f"Not indexed: {counted(count, noun)} {why}." for count, noun, why in left_out if count]


def _files(root: str, prefix: str, skipped: Skipped) -> Iterator[tuple[str, str, os.stat_result]]:
    for name in dict.fromkeys(_names(root, skipped)):  # git lists a file in conflict several times
        path = prefix + name
        full_path = f"{root}{os.sep}{name}"
        if name.endswith("/") or file_roles.is_skipped(path):  # a checkout inside this one ends in a slash
            continue
        try:
            status = os.lstat(full_path)  # a link may lead out of the project, or to a file that is listed anyway
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            yield path, full_path, status
        elif stat.S_ISDIR(status.st_mode) and os.path.exists(os.path.join(full_path, ".git")):  # a submodule
            yield from _files(full_path, f"{path}/", skipped)


def _names(root: str, skipped: Skipped) -> list[str]:
    if listed := _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]:
        return listed

    def is_wanted(path: str) -> bool:
        return not (path.endswith(_BUILD_FOLDERS) or path.rpartition(os.sep)[2].lower() in file_roles.SKIPPED_FOLDERS)

    everything = walk(root, Selection(include=["*"], max_depth=MAX_DEPTH), is_wanted, skipped)
    return [path[len(root) :].lstrip(os.sep).replace(os.sep, "/") for path in islice(everything, 5 * MAX_FILES)]


def _over_the_limits(sizes: dict[str, int], max_text_bytes: int) -> list[str]:
    """The files to leave out. Source files are kept first, then tests, then docs."""
    if len(sizes) <= MAX_FILES and sum(sizes.values()) <= max_text_bytes:
        return []
    paths = sorted(sizes, key=lambda path: (file_roles.role_of(path), path))
    text_bytes = 0
    for count, path in enumerate(paths):
        if sizes[path] <= extract.size_limit(path):
            text_bytes += sizes[path]
        if count == MAX_FILES or text_bytes > max_text_bytes:
            return paths[count:]
    return []


def recent(root: str) -> list[tuple[str, int, str]]:
    """Latest first: a path, how many commits ago it changed (0: not yet committed), and that commit's terms."""
    changed = _git(root, "diff", "--name-only", "-z", "--relative", "HEAD")
    changed += _git(root, "ls-files", "-z", "--others", "--exclude-standard")
    times = {name: modified(f"{root}/{name}") for name in changed.split("\0")[:-1][:2000]}
    found = [(path, 0, "") for path in sorted(times, key=lambda path: (-times[path], path))[:_MAX_COMMIT_FILES]]
    options = "--no-merges --no-renames --relative --name-only -z --format=%x01%s".split()
    log = _git(root, "log", f"-{_MAX_COMMITS}", *options)
    for ago, commit in enumerate(log.split("\x01")[1:], 1):
        subject, *paths = commit.removesuffix("\0").split("\0")
        if len(paths) <= _MAX_COMMIT_FILES:
            found += [(path.removeprefix("\n"), ago, f" {' '.join(terms(subject))} ") for path in paths]
    return [row for row in found if row[0].isprintable()]


def _git(root: str, *arguments: str) -> str:
    """'' if git is missing or fails."""
    output, error = git.run(root, *arguments)
    return "" if error else os.fsdecode(output)
