"""Which files of a folder are taken."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pathspec import GitIgnoreSpec

from ctxsieve.core import paths
from ctxsieve.core.decoding import decode
from ctxsieve.core.errors import CtxError

EXTENSIONS = [f".{name}" for name in "md mdx txt json yaml yml ts tsx js jsx py rs go sh".split()]
_SKIPPED = ["node_modules", ".git", "dist", "build", ".next", "coverage", ".venv", "__pycache__", ".DS_Store"]

_Ignores = list[tuple[str, GitIgnoreSpec]]  # each with the folder that its patterns start from


@dataclass
class Selection:
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)  # none means EXTENSIONS, or with `include` any
    max_depth: int = 5
    max_files: int = 200
    gitignore: bool = True
    follow_symlinks: bool = False

    def __post_init__(self) -> None:
        """Raises CtxError for a glob that cannot be read."""
        self.extensions = [name for names in self.extensions for name in names.replace(",", " ").split()]
        _spec(self.include + self.exclude)


def walk(top: str, wanted: Selection, may_read: Callable[[str], bool]) -> Iterator[str]:
    """The selected files under `top`, in a fixed order and past `max_files`. Ignored folders are not entered."""
    include, exclude = _spec(wanted.include), _spec(wanted.exclude)
    endings = tuple(f".{name.lstrip('*.').lower()}" for name in wanted.extensions or EXTENSIONS * (not wanted.include))
    visited = {top}

    def visit(folder: str, depth: int, ignores: _Ignores) -> Iterator[str]:
        try:
            items = sorted(os.scandir(folder), key=lambda item: (item.is_dir(), item.name))
        except OSError:
            return
        if wanted.gitignore and any(item.name == ".gitignore" for item in items):
            ignores = ignores + _ignore_file(folder, ".gitignore")
        for item in items:
            is_folder = item.is_dir()
            if not is_folder and not (item.is_file() and (not endings or item.name.lower().endswith(endings))):
                continue
            name = item.path[len(top) :].lstrip(os.sep) + "/" * is_folder
            if (
                (item.is_symlink() and not wanted.follow_symlinks)
                or item.name in _SKIPPED
                or (wanted.exclude and exclude.match_file(name))
            ):
                continue
            if _is_ignored(item.path + "/" * is_folder, ignores) or not may_read(item.path):
                continue
            if not is_folder:
                yield from [item.path] * (wanted.include in ([], ["*"]) or include.match_file(name))
            elif depth < wanted.max_depth and (real := os.path.realpath(item.path)) not in visited:
                visited.add(real)
                yield from visit(item.path, depth + 1, ignores)

    return visit(top, 0, _ignores_above(top) if wanted.gitignore else [])


def _spec(patterns: list[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", glob) for given in patterns for glob in _unbraced(given))
    except (ValueError, re.error) as error:
        raise CtxError(f"cannot understand a glob: {error}") from error


def _unbraced(glob: str) -> list[str]:
    """`*.{md,txt}` as `*.md` and `*.txt`."""
    if not (found := re.search(r"\{([^{}]*,[^{}]*)\}", glob)):
        return [glob]
    return [
        each for part in found[1].split(",") for each in _unbraced(glob[: found.start()] + part + glob[found.end() :])
    ]


def _ignores_above(top: str) -> _Ignores:
    root = paths.project_root(top)
    above = [folder for folder in paths.ancestors(top)[1:] if len(folder) >= len(root)][::-1]
    ignores = _ignore_file(root, ".git/info/exclude") + [i for f in above for i in _ignore_file(f, ".gitignore")]
    # A folder that is itself ignored has been asked for all the same.
    return [] if _is_ignored(top + "/", [pair for pair in ignores if pair[0] != top]) else ignores


def _ignore_file(folder: str, name: str) -> _Ignores:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, decode(file.read()).splitlines())))]
    except OSError:
        return []


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):  # the nearest file that speaks of it decides
        verdict = spec.check_file(path[len(folder) :].lstrip(os.sep)).include
        if verdict is not None:
            return verdict
    return False
