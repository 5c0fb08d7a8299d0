"""Which files of a folder are taken."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from pathspec import GitIgnoreSpec

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.globs import compiled
from ctxsieve.core.text import composed, decode, with_line_feeds

EXTENSIONS = [f".{name}" for name in "md mdx txt json yaml yml ts tsx js jsx py rs go sh".split()]
_SKIPPED = ["node_modules", ".git", "dist", "build", ".next", "coverage", ".venv", "__pycache__", ".DS_Store"]
MAX_GLOBS = 1000  # with braces expanded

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


@dataclass
class Skipped:
    """What a walk left out without having been told to."""

    folders: list[str] = field(default_factory=list)  # past the depth
    extensions: set[str] = field(default_factory=set)


def walk(top: str, wanted: Selection, may_read: Callable[[str], bool], passed: Skipped) -> Iterator[str]:
    """The selected files under `top`, in a fixed order and past `max_files`. Ignored folders are not entered."""
    include, exclude = _spec(wanted.include), _spec(wanted.exclude)
    endings = tuple(f".{name.lstrip('*.').lower()}" for name in wanted.extensions or EXTENSIONS * (not wanted.include))
    takes_all, visited = wanted.include in ([], ["*"]), {top}
    waiting = [(top, 0, _ignores_above(top) if wanted.gitignore else [])]
    while waiting:
        folder, depth, ignores = waiting.pop()
        items = _items(folder)
        if wanted.gitignore and ".gitignore" in items:
            ignores = ignores + _ignore_file(folder, ".gitignore")
        inner = []
        for name, item in sorted(items.items()):
            # A link may lead nowhere, or round in a loop.
            if name in _SKIPPED or (item.is_symlink() and not (wanted.follow_symlinks and os.path.exists(item))):
                continue
            is_folder = item.is_dir()
            if not (is_folder or item.is_file()):
                continue
            is_other = not is_folder and endings and not name.lower().endswith(endings)
            extension = os.path.splitext(name)[1].lower() if is_other else ""
            if is_other and (wanted.extensions or not extension or extension in passed.extensions):
                continue
            path = item.path + "/" * is_folder
            if (wanted.exclude and exclude.match_file(_below(top, path))) or (ignores and _is_ignored(path, ignores)):
                continue
            if not may_read(item.path):
                continue
            if is_other:
                passed.extensions.add(extension)
            elif not is_folder:
                if takes_all or include.match_file(_below(top, path)):
                    yield path
            elif depth >= wanted.max_depth:
                passed.folders.append(item.path)
            elif (real := os.path.realpath(path) if wanted.follow_symlinks else path) not in visited:
                visited.add(real)
                inner.append((item.path, depth + 1, ignores))
        waiting += reversed(inner)


def _items(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        return {item.name: item for item in os.scandir(folder)}
    except OSError:
        return {}


def _below(folder: str, path: str) -> str:
    """`path` as the patterns of `folder` see it."""
    return composed(path[len(folder) :].lstrip(os.sep))


def _spec(patterns: list[str]) -> GitIgnoreSpec:
    globs = list(islice((glob for given in patterns for glob in _unbraced(composed(given))), MAX_GLOBS + 1))
    if len(globs) > MAX_GLOBS:
        raise CtxError(f"there may be up to {MAX_GLOBS:,} globs, with braces expanded")
    try:
        return compiled(re.sub(r"^\./", "/", glob) for glob in globs)
    except ValueError as error:
        raise CtxError(f"cannot understand a glob: {error}") from error


def _unbraced(given: str) -> Iterator[str]:
    """`*.{md,txt}` as `*.md` and `*.txt`."""
    waiting = [given]
    while waiting:
        if found := re.search(r"\{([^{},]*+,[^{}]*+)\}", glob := waiting.pop()):
            waiting += [glob[: found.start()] + part + glob[found.end() :] for part in reversed(found[1].split(","))]
        else:
            yield glob


def _ignores_above(top: str) -> _Ignores:
    root = paths.project_root(top)
    above = [folder for folder in paths.ancestors(top)[1:] if len(folder) >= len(root)][::-1]
    ignores = _ignore_file(root, ".git/info/exclude") + [i for f in above for i in _ignore_file(f, ".gitignore")]
    # A folder that is itself ignored has been asked for all the same.
    return [] if _is_ignored(top + "/", [pair for pair in ignores if pair[0] != top]) else ignores


def _ignore_file(folder: str, name: str) -> _Ignores:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            lines = composed(with_line_feeds(decode(file.read()))).split("\n")
    except OSError:
        return []
    return [(folder, compiled(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    try:
        compiled([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):  # the nearest file that speaks of it decides
        verdict = spec.check_file(_below(folder, path)).include
        if verdict is not None:
            return verdict
    return False
