"""What the finder answers."""

from __future__ import annotations

from ctxsieve.finder.index.database import File

SYMBOL, CONCEPT, CONTEXT, HISTORY = "EXPLICIT_SYMBOL", "SEMANTIC_CONCEPT", "IMPLICIT_CONTEXT", "TEMPORAL_HISTORY"
NONE = "NONE"


class Pointer:
    def __init__(self, file: File, score: float, why: str, start: int = 0, end: int = 0, symbol: str = "") -> None:
        self.file, self.score, self.why = file, score, why
        self.start, self.end, self.symbol = start, end, symbol  # no start means the whole file

    def as_json(self) -> dict[str, object]:
        lines = {"start_line": self.start or 1, "end_line": self.end or max(1, self.file.lines)}
        return {"path": self.file.path, **lines, "score": round(self.score, 3), "symbol": self.symbol, "why": self.why}

    def __str__(self) -> str:
        lines = f":{self.start}-{self.end}" if self.start else ""
        return f"{self.file.path}{lines}{f' {self.symbol[:60]}' * bool(self.symbol)} ({self.why})"


class FindResult:
    def __init__(self, trigger: str, pointers: list[Pointer]) -> None:
        self.trigger, self.pointers = trigger if pointers else NONE, pointers
        self.more = 0  # further users or imports, past the limit
        self.is_guess = False  # by words alone, with no clear winner, for a prompt that does not ask where code is
        self.is_stale = False  # the index is behind the files or the rules
        self.notes: list[str] = []  # what a limit left out
