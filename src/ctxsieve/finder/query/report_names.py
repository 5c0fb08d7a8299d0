"""The files that a report names: by their paths, in a traceback, or through what they define."""

from math import log

from ctxsieve.finder.index.database import CodeIndex, File
from ctxsieve.finder.index.stemming import word_terms
from ctxsieve.finder.query.named_matches import is_installed, named_file
from ctxsieve.finder.query.prompt import Mention, mentions_in
from ctxsieve.finder.query.report import Report
from ctxsieve.finder.query.results import Pointer

_PASTED_PATH, _INNERMOST_FRAME = 0.4, 0.7  # beside 1 for a path that the user wrote
_FRAME_DECAY = 0.6
_PASTED_NAME = 0.3
_MAX_DEFINITIONS = 20  # a name with this many says nothing
_MAX_WRITTEN_NAMES, _MAX_PASTED_NAMES, _MAX_FRAMES = 30, 15, 15  # each look-up takes time


class Named:
    """What the report says of one file."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.by_path = 0.0  # up to 1
        self.by_symbols = 0.0  # about 1 for each rare name that only this file defines
        self.at_line: Pointer | None = None  # the definition around its innermost frame, or a line given with its path


class ReportNames:
    def __init__(self, index: CodeIndex, report: Report) -> None:
        self._index = index
        self.files: dict[int, Named] = {}
        self.symbols: dict[str, float] = {}  # by name, and by `Class.method`: how much weight the report gives it
        self._add_part(f"{report.title}{report.prose}", is_pasted=False)
        self._add_part(report.pasted, is_pasted=True)

    def of(self, file: File) -> Named:
        return self.files.setdefault(file.id, Named(file))

    def _add_part(self, text: str, is_pasted: bool) -> None:
        mentions = list({(mention.text, mention.line): mention for mention in mentions_in(text)}.values())
        frames = [mention for mention in mentions if mention.line and is_pasted]
        if '", line ' in text:  # the innermost frame comes last in Python, and first elsewhere
            frames.sort(key=lambda frame: -frame.start)
        weight = _INNERMOST_FRAME
        for frame in frames[:_MAX_FRAMES]:
            if self._add_path(text, frame, weight, is_pasted):
                weight *= _FRAME_DECAY
        names = [mention for mention in mentions if mention.is_code and mention not in frames]
        for mention in names[: _MAX_PASTED_NAMES if is_pasted else _MAX_WRITTEN_NAMES]:
            if not self._add_path(text, mention, _PASTED_PATH if is_pasted else 1.0, is_pasted):
                self._add_symbols(mention.text, _PASTED_NAME if is_pasted else 1.0)

    def _add_path(self, text: str, mention: Mention, weight: float, is_pasted: bool) -> bool:
        match = named_file(self._index, text, mention, may_be_module=not is_pasted)
        for pointer in match.pointers if match else []:
            named = self.of(pointer.file)
            named.by_path = max(named.by_path, weight * pointer.score)
            # An installed copy may be of another version, so its line counts only if the function's name agrees.
            is_line_true = not is_installed(mention.text) or pointer.symbol.rpartition(".")[2] in text
            if pointer.start and is_line_true and not named.at_line:
                named.at_line = pointer
        return bool(match)

    def _add_symbols(self, dotted: str, weight: float) -> None:
        names = dotted.replace("::", ".").replace("#", ".").replace("->", ".").strip(".@").split(".")
        for owner, name in zip(["", *names], names, strict=False):
            title = f"{owner}.{name}" if owner else name
            if title in self.symbols or not name.isidentifier():
                continue
            self.symbols[title] = weight
            self.symbols.setdefault(name, weight)
            rows = self._index.source_definitions(name, _MAX_DEFINITIONS)
            owned = [row for row in rows if owner and owner.lower() in (row["parent"].lower(), row["stem"])]
            definers = {row["id"]: row for row in owned or (rows if len(rows) < _MAX_DEFINITIONS else [])}
            for row in definers.values():
                kind_factor = 0.5 if row["kind"] == "variable" else 1
                self.of(File(row)).by_symbols += weight * kind_factor * self._rarity(name) / len(definers) ** 0.7

    def _rarity(self, name: str) -> float:
        terms = word_terms(name)
        return min(1, log(1 + self._index.size / (self._index.count(terms[0]) + 1)) / 4) if terms else 0.5
