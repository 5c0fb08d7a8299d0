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
_BUDGET = 1800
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
    paths = []
    folder = ""
    for index, line in enumerate(selection.lines):
        if line.endswith(":") and " " not in line:  # ls -R
            folder = line[:-1] + "/"
        elif line and ": " not in line:
            paths.append(folder + line.replace("\\", "/"))
        else:
            continue
        selection.claim([index])
    _describe(selection, paths)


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
    kinds = Counter(os.path.splitext(name)[1] or "(none)" for files in names.values() for name in files)
    tally = ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common(6))
    where = f" under {base}/" if base else ""
    selection.note(SUMMARY, f"{kinds.total():,} files in {len(below) + 1:,} folders{where}; {tally}")
    if empty := [path for path in paths if path.endswith("/") and path[:-1] not in below]:
        selection.note(DETAIL, "folders: " + some(empty, 500, " "))
    _note_folders(selection, names, below, kinds.total())


def _files_by_folder(paths: list[str]) -> dict[str, list[str]]:
    parents = {path.rpartition("/")[0] for path in paths}
    names: dict[str, list[str]] = {}
    for path in paths:
        if path and path != "." and not path.endswith("/") and path not in parents:
            folder, _, name = path.rpartition("/")
            names.setdefault(folder, []).append(name)
    return names


def _note_folders(selection: LineSelection, names: dict[str, list[str]], below: Counter[str], total: int) -> None:
    """`names` has the files in each folder, and `below` counts those of its subfolders too."""
    if "" in names:
        selection.note(FAILURE, "./: " + some(names[""], 450 if below else 1400, " "))
    shallow = sorted(below, key=lambda folder: folder.count("/"))[:_MAX_FOLDERS]
    selection.unlisted["folders"] = len(below) - len(shallow)
    for folder in sorted(shallow):
        files = names.get(folder, [])
        # Names get only the space that the folders themselves leave.
        width = max(0, _BUDGET // len(below) - len(folder) - 12)
        listed = f": {some(files, width, ' ')}" if files and width >= len(files[0]) else ""
        rank = DETAIL + folder.count("/") * 0.3 - min(0.29, below[folder] / total)
        selection.note(min(rank, NOTABLE + 0.9), f"{folder}/ ({below[folder]:,}){listed}", kind="folders")
