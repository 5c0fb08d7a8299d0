"""File listings from find, ls, tree and du: the folders with their counts, and as many names as fit."""

import os
from collections import Counter

from ctxsieve.core.formatting import common_start, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection

_PATH = lazy(r"(?:[A-Z]:)?(?![\d.]+$)[^\s:=,;|\"/\\.]*+[/\\.][^\s:=,;|\"]*+$")
_LONG = lazy(
    r"([-dlcbps])[-rwxsStT]{9}\S* +\d+ +\S+ +\S+ +(\S+) +(?:\S+ +\d+ +[\d:]+|[\d-]{10} [\d:.]+(?: [+-]\d+)?) (.+)"
)
_SIZED = lazy(r"([\d.,]+)([KMGT]?)i?B?\t([^\t ]+(?: [^\t ]+)?|[./~][^\t]*)$")
_BRANCH = lazy(r"([│| \xa0]*)[├└|`+\\][─-]{1,2}[─┬-]? (.+)")
_FILE_NAME = lazy(r"[\w@+.-]*\.[A-Za-z]\w*")
_BUDGET = 1800
_ALL_NAMES_BYTES = 5000  # if all the names take no more than this, none is left out
_MAX_PATH = 1100
_MAX_DEPTH = 60
_MAX_FOLDERS = 5000


def mark(selection: LineSelection) -> bool:
    sample = selection.sample()
    if not selection.complete or not sample:
        return False
    headings = sum(line.endswith(":") or line.startswith("total ") for line in sample)
    # Without slashes, a number and a tab start a table's row rather than a size.
    has_folders = sum("/" in line or "\\" in line for line in sample) * 2 >= len(sample)
    forms = (  # a pattern, a quick test that spares compiling it, and what marks that form
        (_LONG, lambda line: line[1:3] in ("rw", "r-", "--", "-w"), _mark_long),
        (_SIZED, lambda line: has_folders and "\t" in line, _mark_sizes),
        (_BRANCH, lambda line: "─" in line or "-- " in line, _mark_tree),
        (_PATH, lambda line: " " not in line, _mark_paths),
    )
    for pattern, is_likely, mark_form in forms:
        likely = list(filter(is_likely, sample))
        if len(likely) * 2 <= len(sample):
            continue
        matches = sum(len(line) < 400 and bool(pattern.match(line)) for line in likely)
        if (
            matches >= (len(sample) - headings) * 0.8
            and matches * 2 > len(sample)
            and _has_short_paths(selection.lines)
        ):
            selection.budget = _BUDGET
            mark_form(selection)
            return True
    return False


def _has_short_paths(lines: list[str]) -> bool:
    """Each path is counted under every folder above it, which absurd paths would make too costly."""
    return all(len(line) < _MAX_PATH and line.count("/") + line.count("\\") < _MAX_DEPTH for line in lines)


def _mark_paths(selection: LineSelection) -> None:
    lines = [line.replace("\\", "/") for line in selection.lines]
    if any(line.endswith(":") and " " not in line for line in lines):
        paths = _paths_under_headings(lines)
    else:
        paths = _plain_paths(lines, is_compound=any(sign in selection.command for sign in (";", "&&", "\n")))
    selection.claim(paths)
    _describe(selection, list(paths.values()))


def _paths_under_headings(lines: list[str]) -> dict[int, str]:
    """The paths in the output of `ls -R`, by index."""
    paths = {}
    folder = ""
    for index, line in enumerate(lines):
        if line.endswith(":") and ": " not in line:
            folder = paths[index] = line[:-1] + "/"
        elif line and ": " not in line:
            paths[index] = folder + line
    return paths


def _plain_paths(lines: list[str], is_compound: bool) -> dict[int, str]:
    """The lines that are paths, by index: they start as another path does, or they end in a file's name."""
    roots = Counter(line.partition("/")[0] for line in lines)
    parents = {line.partition("/")[0] for line in lines if "/" in line and " " not in line}
    paths = {}
    for index, line in enumerate(lines):
        root = line.partition("/")[0]
        is_beside_others = root in parents and roots[root] > 1 and '"' not in line
        is_file = " " not in line and _FILE_NAME.fullmatch(line.rpartition("/")[2])
        if line and ": " not in line and "://" not in line and (is_beside_others or is_file):
            paths[index] = line
    # A name such as Makefile is known only by its place among the paths, where no other command may have printed it.
    between = range(min(paths), max(paths)) if paths and not is_compound else ()
    paths |= {index: lines[index] for index in between if lines[index] and _may_be_name(lines[index])}
    return dict(sorted(paths.items()))


def _may_be_name(line: str) -> bool:
    return line.count(" ") < 3 and not any(map(line.__contains__, (": ", '"', "<", "=")))


def _mark_long(selection: LineSelection) -> None:
    paths = []
    sizes = {}
    folder = ""
    for index, line in enumerate(selection.lines):
        if found := _LONG.match(line):
            if found[3] not in (".", ".."):
                paths.append(folder + found[3].partition(" -> ")[0] + ("/" if found[1] == "d" else ""))
                sizes[index] = _size(found[2], "") if found[2].isdigit() else _size(found[2][:-1], found[2][-1])
        elif line.endswith(":") and ": " not in line:
            folder = line[:-1] + "/"
        elif not line.startswith("total "):
            continue
        selection.claim([index])
    _describe(selection, paths)
    for index in sorted(sizes, key=lambda index: -sizes[index])[:2]:
        selection.keep(DETAIL + 0.9, index)
    for index in list(sizes)[:5] if not folder else ():  # sorted by time or size, the first rows are the answer
        selection.keep(DETAIL, index)


def _size(number: str, unit: str) -> float:
    try:
        return float(number.replace(",", ".")) * 1024.0 ** " KMGT".index(unit or " ")
    except ValueError:
        return 0.0


def _mark_sizes(selection: LineSelection) -> None:
    sizes = {i: _size(found[1], found[2]) for i, line in enumerate(selection.lines) if (found := _SIZED.match(line))}
    selection.claim(i for i in sizes if " " not in selection.lines[i] or selection.severity(i) < severity.ERROR)
    selection.note(SUMMARY, f"the largest of {len(sizes):,} entries:")
    for position, index in enumerate(sorted(sizes, key=lambda index: -sizes[index])[:40]):
        selection.keep(DETAIL + position * 0.05, index)


def _mark_tree(selection: LineSelection) -> None:
    selection.keeps_indent = True
    depths = {i: len(found[1]) for i, line in enumerate(selection.lines) if (found := _BRANCH.match(line))}
    selection.claim(depths)
    for index in selection.unclaimed()[:20]:  # the roots, and the closing count
        selection.keep(FAILURE + 0.5, index)
    levels = {depth: level for level, depth in enumerate(sorted(set(depths.values())))}
    for index, depth in depths.items():
        level = levels[depth]
        is_nested_leaf = level > 0 and depths.get(index + 1, 0) <= depth
        if " " in selection.lines[index][depth + 4 :] and selection.is_problem(index):
            selection.keep(FAILURE, index)
        elif level < 3:
            selection.keep(DETAIL + level * 0.6 + (0.5 if is_nested_leaf else 0), index, width=100)


def _describe(selection: LineSelection, paths: list[str]) -> None:
    paths = [path.removeprefix("./") for path in paths]
    base = common_start(paths).rpartition("/")[0]
    paths = [path[len(base) :].lstrip("/") for path in paths]
    names = _files_by_folder(paths)
    below: Counter[str] = Counter()
    for folder, files in names.items():
        parts = folder.split("/") if folder else []
        for depth in range(len(parts)):
            below["/".join(parts[: depth + 1])] += len(files)
    kinds = Counter(os.path.splitext(name.strip('"'))[1] or "(none)" for files in names.values() for name in files)
    tally = some([f"{kind} {kinds[kind]:,}" for kind in sorted(kinds, key=lambda kind: (-kinds[kind], kind))], 70)
    where = f" under {base}/" if base else ""
    selection.note(SUMMARY, f"{kinds.total():,} files in {len(below) + 1:,} folders{where}; {tally}")
    if empty := [path for path in paths if path.endswith("/") and path[:-1] not in below]:
        selection.note(DETAIL, "folders: " + some(empty, 500, " "))
    _note_folders(selection, names, below, kinds.total())


def _files_by_folder(paths: list[str]) -> dict[str, list[str]]:
    parents = {path.rpartition("/")[0] for path in paths}  # which takes in the paths that end in a slash
    names: dict[str, list[str]] = {}
    for path in paths:
        if path and path != "." and not path.endswith("/") and path not in parents:
            folder, _, name = path.rpartition("/")
            names.setdefault(folder, []).append(f'"{name}"' if " " in name else name)
    return names


def _note_folders(selection: LineSelection, names: dict[str, list[str]], below: Counter[str], total: int) -> None:
    """`names` has the files in each folder, and `below` counts those of its subfolders too."""
    needed = sum(len(name) + 1 for files in names.values() for name in files) + sum(len(name) + 14 for name in below)
    all_fit = needed <= _ALL_NAMES_BYTES
    if all_fit:
        selection.budget += needed
    if "" in names:
        selection.note(FAILURE, "./: " + some(names[""], needed if all_fit else 450 if below else 1400, " "))
    shallow = sorted(below, key=lambda folder: folder.count("/"))[:_MAX_FOLDERS]
    selection.unlisted["folders"] = len(below) - len(shallow)
    for folder in sorted(shallow):
        files = names.get(folder, [])
        # Names get only the space that the folders themselves leave.
        width = needed if all_fit else max(0, _BUDGET // len(below) - len(folder) - 12)
        listed = f": {some(files, width, ' ')}" if files and width >= len(files[0]) else ""
        rank = DETAIL + folder.count("/") * 0.3 - min(0.29, below[folder] / total)
        selection.note(min(rank, NOTABLE + 0.9), f"{folder}/ ({below[folder]:,}){listed}", kind="folders")
