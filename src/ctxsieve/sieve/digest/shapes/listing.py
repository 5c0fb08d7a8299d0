"""File listings from find, ls, tree and du: the folders with their counts, and as many names as fit."""

from __future__ import annotations

import os
from collections import Counter

from ctxsieve.core.formatting import common_start, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, VERDICT, LineSelection

_PATH = lazy(r"(?:[A-Z]:)?(?![\d.]+$)[^\s:=,;|\"/\\.]*+[/\\.][^\s:=,;|\"]*+$")
_LONG = lazy(
    r"([-dlcbps])[-rwxsStT]{9}\S* +\d+ +\S+ +\S+ +(\S+) +(?:\S+ +\d+ +[\d:]+|[\d-]{10} [\d:.]+(?: [+-]\d+)?) (.+)"
)
_SIZED = lazy(r"([\d.,]+)([KMGT]?)i?B?\t([^\t ]+(?: [^\t ]+)?|[./~][^\t]*)$")
_BRANCH = lazy(r"([│| \xa0]*)[├└|`+\\][─-]{1,2}[─┬-]? (.+)")
_BUDGET = 1800
_MAX_PATH, _MAX_DEPTH, _MAX_FOLDERS = 1100, 60, 5000


def mark(sheet: LineSelection) -> bool:
    sample = sheet.sample()
    if not sheet.complete or not sample:
        return False
    headed = sum(line.endswith(":") or line.startswith("total ") for line in sample)
    forms = (
        (_LONG, [line for line in sample if line[1:3] in ("rw", "r-", "--", "-w")], _mark_long),
        (_SIZED, [line for line in sample if "\t" in line], _mark_sizes),
        (_BRANCH, [line for line in sample if "─" in line or "-- " in line], _mark_tree),
        (_PATH, [line for line in sample if " " not in line], _mark_paths),
    )
    for pattern, likely, reader in forms:
        if len(likely) * 2 <= len(sample):
            continue
        if reader is _mark_sizes and sum("/" in line or "\\" in line for line in sample) * 2 < len(sample):
            continue  # a table whose first column is a number
        matches = sum(len(line) < 400 and bool(pattern.match(line)) for line in likely)
        if matches >= (len(sample) - headed) * 0.8 and matches * 2 > len(sample) and _is_modest(sheet.lines):
            sheet.budget = _BUDGET
            reader(sheet)
            return True
    return False


def _is_modest(lines: list[str]) -> bool:
    """Each path is counted under every folder above it, which absurd paths would make too costly."""
    return all(len(line) < _MAX_PATH and line.count("/") + line.count("\\") < _MAX_DEPTH for line in lines)


def _mark_paths(sheet: LineSelection) -> None:
    paths, folder = [], ""
    for index, line in enumerate(sheet.lines):
        if line.endswith(":") and " " not in line:  # ls -R
            folder = line[:-1] + "/"
        elif line and ": " not in line:
            paths.append(folder + line.replace("\\", "/"))
        else:
            continue
        sheet.claim([index])
    _describe(sheet, paths)


def _mark_long(sheet: LineSelection) -> None:
    paths, sizes, folder = [], {}, ""
    for index, line in enumerate(sheet.lines):
        if found := _LONG.match(line):
            if found[3] not in (".", ".."):
                paths.append(folder + found[3].partition(" -> ")[0] + "/" * (found[1] == "d"))
                sizes[index] = _size(found[2], "") if found[2].isdigit() else _size(found[2][:-1], found[2][-1])
        elif line.endswith(":") and ": " not in line:
            folder = line[:-1] + "/"
        elif not line.startswith("total "):
            continue
        sheet.claim([index])
    _describe(sheet, paths)
    for index in sorted(sizes, key=lambda index: -sizes[index])[:2]:
        sheet.keep(DETAIL + 0.9, index)
    for index in list(sizes)[:5] if not folder else ():  # sorted by time or size, the first rows are the answer
        sheet.keep(DETAIL, index)


def _size(number: str, unit: str) -> float:
    try:
        return float(number.replace(",", ".")) * 1024.0 ** " KMGT".index(unit or " ")
    except ValueError:
        return 0.0


def _mark_sizes(sheet: LineSelection) -> None:
    sizes = {i: _size(found[1], found[2]) for i, line in enumerate(sheet.lines) if (found := _SIZED.match(line))}
    sheet.claim(i for i in sizes if " " not in sheet.lines[i] or sheet.severity(i) < severity.ERROR)
    sheet.note(VERDICT, f"the largest of {len(sizes):,} entries:")
    for place, index in enumerate(sorted(sizes, key=lambda index: -sizes[index])[:40]):
        sheet.keep(DETAIL + place * 0.05, index)


def _mark_tree(sheet: LineSelection) -> None:
    sheet.keeps_indent = True
    depths = {i: len(found[1]) for i, line in enumerate(sheet.lines) if (found := _BRANCH.match(line))}
    sheet.claim(depths)
    for index in sheet.free()[:20]:  # the roots, and the closing count
        sheet.keep(FAILURE + 0.5, index)
    levels = {depth: level for level, depth in enumerate(sorted(set(depths.values())))}
    for index, depth in depths.items():
        level, is_parent = levels[depth], depths.get(index + 1, 0) > depth
        if " " in sheet.lines[index][depth + 4 :] and sheet.severity(index) >= severity.TROUBLE:
            sheet.keep(FAILURE, index)
        elif level < 3:
            sheet.keep(DETAIL + level * 0.6 + 0.5 * (not is_parent and level > 0), index, width=100)


def _describe(sheet: LineSelection, paths: list[str]) -> None:
    paths = [path.removeprefix("./") for path in paths]
    base = common_start(paths).rpartition("/")[0]
    paths = [path[len(base) :].lstrip("/") for path in paths]
    parents = {path.rpartition("/")[0] for path in paths}
    below: Counter[str] = Counter()
    names: dict[str, list[str]] = {}
    for path in paths:
        if path and path != "." and not path.endswith("/") and path not in parents:
            folder, _, name = path.rpartition("/")
            names.setdefault(folder, []).append(name)
    for folder, files in names.items():
        parts = folder.split("/") if folder else []
        for depth in range(len(parts)):
            below["/".join(parts[: depth + 1])] += len(files)
    kinds = Counter(os.path.splitext(name)[1] or "(none)" for files in names.values() for name in files)
    total = kinds.total()
    sheet.note(
        VERDICT,
        f"{total:,} files in {len(below) + 1:,} folders{f' under {base}/' if base else ''}; "
        + ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common(6)),
    )
    if empty := [path for path in paths if path.endswith("/") and path[:-1] not in below]:
        sheet.note(DETAIL, "folders: " + some(empty, 500, " "))
    if "" in names:
        sheet.note(FAILURE, "./: " + some(names[""], 450 if below else 1400, " "))
    shallow = sorted(below, key=lambda folder: folder.count("/"))[:_MAX_FOLDERS]
    sheet.unlisted["folders"] = len(below) - len(shallow)
    for folder in sorted(shallow):
        depth, files = folder.count("/"), names.get(folder, [])
        # Few folders leave room for names; many are worth more than the names in any one.
        room = max(0, _BUDGET // len(below) - len(folder) - 12)
        listed = f": {some(files, room, ' ')}" if files and room >= len(files[0]) else ""
        rank = DETAIL + depth * 0.3 - min(0.29, below[folder] / total)
        sheet.note(min(rank, NOTABLE + 0.9), f"{folder}/ ({below[folder]:,}){listed}", kind="folders")
