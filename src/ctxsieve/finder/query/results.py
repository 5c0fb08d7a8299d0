"""The result of a search: pointers to code, and the kind of question that they answer."""

from itertools import groupby

from ctxsieve.finder.index.database import File

SYMBOL = "EXPLICIT_SYMBOL"  # the prompt names a symbol or a file
CONCEPT = "SEMANTIC_CONCEPT"  # it describes the code
CONTEXT = "IMPLICIT_CONTEXT"  # it asks what uses something, or what that uses
HISTORY = "TEMPORAL_HISTORY"  # it asks about recent work
NONE = "NONE"


class Pointer:
    def __init__(self, file: File, score: float, why: str, start: int = 0, end: int = 0, symbol: str = "") -> None:
        self.file = file
        self.score = score
        self.why = why
        self.start, self.end = start, end  # 0 means the whole file
        self.symbol = symbol

    def as_json(self) -> dict[str, object]:
        lines = {"start_line": self.start or 1, "end_line": self.end or max(1, self.file.lines)}
        return {"path": self.file.path, **lines, "score": round(self.score, 3), "symbol": self.symbol, "why": self.why}

    def __str__(self) -> str:
        lines = f":{self.start}-{self.end}" if self.start else ""
        symbol = f" {self.symbol[:60]}" if self.symbol else ""
        return f"{self.file.path}{lines}{symbol} ({self.why})"


class Site:
    """A line that calls or otherwise uses what the prompt asks about."""

    def __init__(self, line: int, within: str, is_call: bool, is_by_name: bool) -> None:
        self.line = line
        self.within = within  # the enclosing definition, or ""
        self.is_call = is_call
        self.is_by_name = is_by_name  # only its spelling ties it to the definition

    def as_json(self) -> dict[str, object]:
        return {"line": self.line, "within": self.within, "is_call": self.is_call, "by_name_alone": self.is_by_name}


class SitesPointer(Pointer):
    """Points to the sites in one file. Its text lists as many of them as fit in `width` characters."""

    def __init__(self, file: File, score: float, why: str, sites: list[Site], width: int) -> None:
        super().__init__(file, score, why, sites[0].line, sites[0].line, sites[0].within)
        self.sites = sites
        self._width = width

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"sites": [site.as_json() for site in self.sites]}

    def __str__(self) -> str:
        """As in `cart.py:7,9 in Cart.total, :20? in pay +3 more (why)`."""
        is_mixed = len({site.is_by_name for site in self.sites}) > 1
        shown = self.sites[:1]
        while len(shown) < len(self.sites) and len(_listed(self.sites[: len(shown) + 1], is_mixed)) <= self._width:
            shown = self.sites[: len(shown) + 1]
        more = f" +{len(self.sites) - len(shown)} more" if len(shown) < len(self.sites) else ""
        return f"{self.file.path}{_listed(shown, is_mixed)}{more} ({self.why})"


def _listed(sites: list[Site], marks_doubt: bool) -> str:
    groups = []
    for within, group in groupby(sites, lambda site: site.within):
        lines = ",".join(f"{site.line}?" if marks_doubt and site.is_by_name else str(site.line) for site in group)
        groups.append(f":{lines} in {within[:60]}" if within else f":{lines}")
    return ", ".join(groups)


class FindResult:
    def __init__(self, trigger: str, pointers: list[Pointer], more: int, is_stale: bool) -> None:
        self.trigger = trigger if pointers else NONE
        self.pointers = pointers
        self.more = more  # how many further users or imports the limit cut off
        self.is_stale = is_stale  # the index is older than the files or the permission rules
        self.is_guess = False  # too unsure to offer unasked
        self.notes: list[str] = []  # what was not indexed or not read
