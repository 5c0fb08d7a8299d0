"""The places that call something. The index says which files mention it; their lines come from the files themselves."""

import os

from ctxsieve.core.formatting import counted
from ctxsieve.core.text import decode, with_line_feeds
from ctxsieve.finder.index.database import CodeIndex, File, stamp_at
from ctxsieve.finder.index.file_roles import SOURCE
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.languages.catalog import family_of, language_of
from ctxsieve.finder.languages.uses import uses_of
from ctxsieve.finder.query.callee import Callee
from ctxsieve.finder.query.results import CONTEXT, FindResult, Pointer, Site, SitesPointer

# For each pointer that the limit allows: the bytes of source to parse, and the characters to list sites in.
_BRIEF = (40_000, 60)
_THOROUGH = (600_000, 400)
_MAX_FILES = 300  # fewer than the index lists, so that a list which it has cut short never seems complete
_MAX_FILE_BYTES = 1_000_000


def call_sites(
    location: IndexLocation, index: CodeIndex, callee: Callee, limit: int, is_thorough: bool
) -> FindResult | None:
    """The definition, the files that call it, then those that use it in other ways. None if there is nothing to say."""
    size, width = _THOROUGH if is_thorough else _BRIEF
    search = _Search(location, index, callee)
    search.check_files(size * limit)
    pointers = search.definition()
    files = sorted(search.sites, key=lambda file: -search.score(file))
    shown = files[: limit - len(pointers)]
    for file in shown:
        sites = search.sites[file]
        pointers.append(SitesPointer(file, search.score(file), search.why(sites), sites, width * limit // len(shown)))
    if not pointers:
        return None
    if search.unchecked:
        advice = "grep for the rest" if is_thorough else "ctx_find checks more"
        pointers[0].why += f"; {search.unchecked_in_words()} with this name not checked, {advice}"
    elif not search.call_count:
        pointers[0].why += "; no call found"
    return FindResult(CONTEXT, pointers, len(files) - len(shown), search.is_stale)


class _Search:
    def __init__(self, location: IndexLocation, index: CodeIndex, callee: Callee) -> None:
        self._root = location.root
        self._index = index
        self._callee = callee
        self.is_stale = location.rules_stamp() != index.facts.get("rules")
        self._is_denied = location.deny_check() if self.is_stale else None
        self._definer = callee.definitions[0]["file"] if callee.definitions else 0
        self._near = {self._definer, *index.importers(self._definer)}
        self._mentioning = index.users(callee.name.strip("?!$"))
        self.sites: dict[File, list[Site]] = {}
        self.call_count = 0
        self.unchecked = 0

    def check_files(self, budget: int) -> None:
        """Parse the likeliest files, within `budget` bytes. Only the first may exceed it."""
        for rank, file in enumerate(self._candidates()):
            size_limit = min(budget, _MAX_FILE_BYTES) if rank else _MAX_FILE_BYTES
            text = self._text(file, size_limit) if size_limit > 0 and rank < _MAX_FILES else None
            if text is not None and self._only_defines(file, text):
                continue
            budget -= len(text or "")
            if text is None or (sites := self._sites_in(file, text)) is None:
                self.unchecked += 1
            elif sites:
                self.sites[file] = sites
                self.call_count += sum(site.is_call for site in sites)

    def definition(self) -> list[Pointer]:
        rows = [row for row in self._callee.definitions if self._is_readable(row["path"])]
        if not rows:
            return []
        row, file = rows[0], File(rows[0])
        start, end = (row["start"], row["end"]) if self._is_fresh(file) else (0, 0)
        why = "defined here" if len(rows) == 1 else f"one of {len(rows)} definitions"
        return [Pointer(file, 1.1, why, start, end, _title(row["parent"], row["name"]))]

    def score(self, file: File) -> float:
        sites = self.sites[file]
        certainty = 1.0 if not all(site.is_by_name for site in sites) else 0.9 if file.id in self._near else 0.7
        return certainty * (1 if sites[0].is_call else 0.68) * (1 if file.role == SOURCE else 0.45)

    def why(self, sites: list[Site]) -> str:
        """It gives the total, so that it tells what is left out even if it is the only pointer shown."""
        name = self._callee.name
        if not sites[0].is_call:
            what = f"uses {name}, no call"
        elif self.unchecked:
            what = f"{len(sites)} of {self.call_count}+ calls to {name}"
        else:
            what = f"{len(sites)} of {counted(self.call_count, 'call')} to {name}"
        by_name = sum(site.is_by_name for site in sites)
        if not by_name:
            return what
        return f"{what}, by name alone" if by_name == len(sites) else f"{what}, those with ? by name alone"

    def unchecked_in_words(self) -> str:
        at_least = "at least " if len(self._mentioning) > _MAX_FILES else ""
        return at_least + counted(self.unchecked, "file")

    def _candidates(self) -> list[File]:
        families = {family_of(row["path"]) for row in self._callee.definitions}
        files = [file for file in self._mentioning if not families or family_of(file.path) in families]
        if self._callee.receiver:
            with_receiver = {file.id for file in self._index.users(self._callee.receiver)}
            files.sort(key=lambda file: file.id not in with_receiver)
        files.sort(key=lambda file: (file.role != SOURCE, file.id not in self._near, file.id != self._definer))
        return [file for file in files if self._is_readable(file.path)]

    def _is_readable(self, path: str) -> bool:
        path = os.path.join(self._root, path)
        if not os.path.isfile(path):
            self.is_stale = True
            return False
        return not (self._is_denied and self._is_denied(path))

    def _is_fresh(self, file: File) -> bool:
        is_fresh = stamp_at(os.path.join(self._root, file.path)) == file.stamp
        self.is_stale |= not is_fresh
        return is_fresh

    def _text(self, file: File, size_limit: int) -> str | None:
        try:
            with open(os.path.join(self._root, file.path), "rb") as opened:
                if os.fstat(opened.fileno()).st_size > size_limit:
                    return None
                return with_line_feeds(decode(opened.read()))
        except OSError:
            return None

    def _only_defines(self, file: File, text: str) -> bool:
        return file.id == self._definer and text.count(self._callee.name) == 1 and self._is_fresh(file)

    def _sites_in(self, file: File, text: str) -> list[Site] | None:
        """One for each line with a call. Only if there is no call, one for each line with another use."""
        uses = uses_of(self._callee.name, language_of(file.path), text)
        if uses is None:
            return None
        uses = [use for use in uses if self._callee.may_be_meant(file, use.receiver)]
        by_line = {use.line: use for use in [use for use in uses if use.is_call] or uses}
        enclosing = self._enclosing(file, text, list(by_line))
        imported = set(self._index.imported(file.id))
        return [
            Site(line, within, use.is_call, not self._callee.is_meant(file, imported, use.receiver, within))
            for (line, use), within in zip(by_line.items(), enclosing, strict=True)
        ]

    def _enclosing(self, file: File, text: str, lines: list[int]) -> list[str]:
        """The innermost definition around each line. The index has them, unless the file has changed."""
        if self._is_fresh(file):
            rows = (self._index.symbol_at(file, line) for line in lines)
            return [_title(row["parent"], row["name"]) if row else "" for row in rows]
        from ctxsieve.finder.languages.parsing import parse

        parsed = parse(file.path, text)
        symbols = sorted(parsed.symbols if parsed else [], key=lambda symbol: symbol.end - symbol.start)
        return [next((_title(s.parent, s.name) for s in symbols if s.start <= line <= s.end), "") for line in lines]


def _title(parent: str, name: str) -> str:
    return f"{parent}.{name}" if parent else name
