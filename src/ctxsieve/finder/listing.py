"""Which files a project has, and which of them were worked on lately."""

from __future__ import annotations

import os
import stat
import subprocess
from collections.abc import Callable

from ctxsieve.finder import roles
from ctxsieve.finder.index import stamp_of
from ctxsieve.finder.terms import terms

MAX_FILES = 200_000
_BUILT = (os.path.join("target", "debug"), os.path.join("target", "release"))
_COMMITS = 60
_SWEEPING = 40  # a commit of more files than this says little about any of them


def stamps(root: str, denial: Callable[[str], object]) -> dict[str, str]:
    """Each file to index, with its stamp."""
    found: dict[str, str] = {}
    for path in _paths(root):
        if len(found) < MAX_FILES and path.isprintable() and not roles.is_skipped(path):
            full = f"{root}{os.sep}{path}"
            try:
                status = os.lstat(full)  # a link may lead out of the project, or to a file that is listed anyway
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode) and not denial(full):
                found[path] = stamp_of(status)
    return found


def _paths(root: str) -> list[str]:
    if listed := _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]:
        # A submodule, or a checkout inside this one, is listed as a folder.
        inner = [path for path in listed if "." not in path[-6:] and os.path.exists(f"{root}/{path}/.git")]
        inner = [path for path in inner if not path.endswith("/")]
        return listed + [f"{folder}/{path}" for folder in inner for path in _paths(os.path.join(root, folder))]
    from itertools import islice

    from ctxsieve.workbench.walk import Selection, walk

    everything = walk(root, Selection(include=["*"], max_depth=40), lambda path: not path.endswith(_BUILT))
    return [path[len(root) :].lstrip(os.sep).replace(os.sep, "/") for path in islice(everything, 2 * MAX_FILES)]


def recent(root: str) -> list[tuple[str, int, str]]:
    """Latest first: a path, how many commits ago it changed (0: not yet committed), and that commit's terms."""
    changed = _git(root, "diff", "--name-only", "-z", "--relative", "HEAD")
    changed += _git(root, "ls-files", "-z", "--others", "--exclude-standard")
    times = {path: _modified(f"{root}/{path}") for path in changed.split("\0")[:-1][:2000]}
    found = [(path, 0, "") for path in sorted(times, key=lambda path: (-times[path], path))[:_SWEEPING]]
    log = _git(
        root, "log", f"-{_COMMITS}", "--no-merges", "--no-renames", "--relative", "--name-only", "-z", "--format=%x01%s"
    )
    for ago, commit in enumerate(log.split("\x01")[1:], 1):
        subject, *paths = commit.removesuffix("\0").split("\0")
        if len(paths) <= _SWEEPING:
            found += [(path.removeprefix("\n"), ago, f" {' '.join(terms(subject))} ") for path in paths]
    return [row for row in found if row[0].isprintable()]


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0.0


def _git(root: str, *arguments: str) -> str:
    """'' if git is missing or fails. It takes no lock, and runs no program that the checkout names."""
    options = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
    try:
        done = subprocess.run(
            ["git", "-C", root, *options, *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError:
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout)
