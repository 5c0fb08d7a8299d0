"""Listing the files of a folder that match globs and extensions and that git does not ignore."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from pathspec import GitIgnoreSpec

from ctxsieve.core import git, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.globs import compile_globs
from ctxsieve.core.text import composed, decode, with_line_feeds

EXTENSIONS = [f".{name}" for name in "md mdx txt json yaml yml ts tsx js jsx py rs go sh".split()]
_SKIPPED = ["node_modules", ".git", ".next", ".venv", "__pycache__", ".DS_Store"]
_OUTPUT_FOLDERS = ["dist", "build", "coverage"]  # these hold source too, so they are entered if git tracks them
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
    """What a walk left out because of a default or a limit."""

    folders: list[str] = field(default_factory=list)  # past `max_depth`
    output_folders: list[str] = field(default_factory=list)  # named like build output, and not tracked by git
    extensions: set[str] = field(default_factory=set)


class _Filter:
    """Judges the items of one walk. Cheap tests come first, since a folder may hold very many."""

    def __init__(self, top: str, selection: Selection, may_read: Callable[[str], bool], skipped: Skipped) -> None:
        self._top = top
        self._selection = selection
        self._may_read = may_read
        self._skipped = skipped
        self._include = None if selection.include in ([], ["*"]) else _spec(selection.include)
        self._exclude = _spec(selection.exclude)
        extensions = selection.extensions or ([] if selection.include else EXTENSIONS)
        self._endings = tuple(f".{name.lstrip('*.').lower()}" for name in extensions)

    def allows(self, item: os.DirEntry[str], ignores: _Ignores) -> bool:
        path = item.path + "/" if item.is_dir() else item.path
        if self._selection.exclude and self._exclude.match_file(_relative(self._top, path)):
            return False
        return not _is_ignored(path, ignores) and self._may_read(item.path)

    def selects(self, file: os.DirEntry[str], ignores: _Ignores) -> bool:
        """Also notes the extension of a file that only the default list of extensions keeps out."""
        if self._endings and not file.name.lower().endswith(self._endings):
            extension = os.path.splitext(file.name)[1].lower()
            is_new = extension and extension not in self._skipped.extensions
            if is_new and not self._selection.extensions and self.allows(file, ignores):
                self._skipped.extensions.add(extension)
            return False
        if not self.allows(file, ignores):
            return False
        return self._include is None or self._include.match_file(_relative(self._top, file.path))


def walk(top: str, selection: Selection, may_read: Callable[[str], bool], skipped: Skipped) -> Iterator[str]:
    """The selected files under `top`, in a fixed order. The caller applies `max_files`."""
    item_filter = _Filter(top, selection, may_read, skipped)
    visited = {top}
    pending = [(top, 0, _ignores_above(top) if selection.gitignore else [])]
    while pending:
        folder, depth, ignores = pending.pop()
        items = _items(folder)
        if selection.gitignore and ".gitignore" in items:
            ignores = ignores + _ignore_file(folder, ".gitignore")
        subfolders = []
        for name, item in sorted(items.items()):
            # A link may lead nowhere, or round in a loop.
            if name in _SKIPPED or (item.is_symlink() and not (selection.follow_symlinks and os.path.exists(item))):
                continue
            if item.is_file() and item_filter.selects(item, ignores):
                yield item.path
            elif item.is_dir() and item_filter.allows(item, ignores):
                real = os.path.realpath(item) if selection.follow_symlinks else item.path
                if name in _OUTPUT_FOLDERS and not git.run(folder, "ls-files", "--", name)[0]:
                    skipped.output_folders.append(item.path)
                elif depth >= selection.max_depth:
                    skipped.folders.append(item.path)
                elif real not in visited:
                    visited.add(real)
                    subfolders.append((item.path, depth + 1, ignores))
        pending += reversed(subfolders)


def _items(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        return {item.name: item for item in os.scandir(folder)}
    except OSError:
        return {}


def _relative(folder: str, path: str) -> str:
    """`path` as the patterns of `folder` see it."""
    return composed(path[len(folder) :].lstrip(os.sep))


def _spec(patterns: list[str]) -> GitIgnoreSpec:
    globs = list(islice((glob for pattern in patterns for glob in _expand_braces(composed(pattern))), MAX_GLOBS + 1))
    if len(globs) > MAX_GLOBS:
        raise CtxError(f"there may be up to {MAX_GLOBS:,} globs, with braces expanded")
    try:
        return compile_globs(re.sub(r"^\./", "/", glob) for glob in globs)
    except ValueError as error:
        raise CtxError(f"cannot understand a glob: {error}") from error


def _expand_braces(pattern: str) -> Iterator[str]:
    """`*.{md,txt}` as `*.md` and `*.txt`."""
    pending = [pattern]
    while pending:
        if found := re.search(r"\{([^{},]*+,[^{}]*+)\}", glob := pending.pop()):
            pending += [glob[: found.start()] + part + glob[found.end() :] for part in reversed(found[1].split(","))]
        else:
            yield glob


def _ignores_above(top: str) -> _Ignores:
    root = paths.project_root(top)
    above = [folder for folder in paths.ancestors(top)[1:] if len(folder) >= len(root)][::-1]
    ignores = _ignore_file(root, ".git/info/exclude")
    for folder in above:
        ignores += _ignore_file(folder, ".gitignore")
    # If `top` is itself ignored, the user has asked for it anyway.
    return [] if _is_ignored(top + "/", [pair for pair in ignores if pair[0] != top]) else ignores


def _ignore_file(folder: str, name: str) -> _Ignores:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            lines = composed(with_line_feeds(decode(file.read()))).split("\n")
    except OSError:
        return []
    return [(folder, compile_globs(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """Git skips a line that it cannot read."""
    try:
        compile_globs([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):  # the nearest file that matches it decides
        is_ignored = spec.check_file(_relative(folder, path)).include
        if is_ignored is not None:
            return is_ignored
    return False
