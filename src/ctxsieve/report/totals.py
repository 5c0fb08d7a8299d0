"""Adding up the books."""

from __future__ import annotations

from dataclasses import dataclass, field

from ctxsieve.core import faults, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import window
from ctxsieve.store import accounts
from ctxsieve.store.project import Store

BYTES_PER_TOKEN = 4
COSTS = (accounts.FOLLOW_UPS, accounts.INJECTED)
_POINTERS = f"""
    SELECT count(*), total(EXISTS (
        SELECT 1 FROM marks AS later JOIN results AS its ON its.id = later.result
        WHERE later.file = marks.file AND later.kind != marks.kind AND its.id > results.id
        AND its.session = results.session
    ))
    FROM results JOIN marks ON result = id
    WHERE source = '{window.POINTERS}' AND (?1 IS NULL OR session = ?1)
"""


@dataclass
class Line:
    calls: int = 0
    shortened: int = 0
    baseline: int = 0  # bytes that the host would have delivered
    shown: int = 0

    @property
    def net(self) -> int:
        return self.baseline - self.shown

    def add(self, other: Line) -> None:
        self.calls += other.calls
        self.shortened += other.shortened
        self.baseline += other.baseline
        self.shown += other.shown


@dataclass
class Totals:
    total: Line = field(default_factory=Line)
    sources: dict[str, Line] = field(default_factory=dict)
    days: dict[str, Line] = field(default_factory=dict)
    cache_hits: int = 0
    pointers: int = 0  # given to prompts, as far back as outputs are kept
    pointers_opened: int = 0

    def add(self, day: str, source: str, line: Line) -> None:
        if source == accounts.CACHE_HITS:
            self.cache_hits += line.calls
            return
        for into in (self.total, self.sources.setdefault(source, Line()), self.days.setdefault(day, Line())):
            into.add(line)

    def take(self, store: Store, session: str | None = None) -> Totals:
        """Add a store's books: one conversation's, or with None all."""
        query = "SELECT day, source, calls, shortened, baseline, shown FROM accounts WHERE ?1 IS NULL OR session = ?1"
        for day, source, *figures in store.rows(query, session):
            self.add(day, source, Line(*figures))
        for given, opened in store.rows(_POINTERS, session):
            self.pointers, self.pointers_opened = self.pointers + given, self.pointers_opened + int(opened)
        return self

    def ordered(self) -> list[tuple[str, Line]]:
        """The sources, biggest first, then ctx's own costs, which are listed even when they are nil."""
        earned = sorted((pair for pair in self.sources.items() if pair[0] not in COSTS), key=lambda p: -p[1].baseline)
        return earned + [(cost, self.sources.get(cost, Line())) for cost in COSTS]

    def as_json(self) -> dict[str, object]:
        def figures(line: Line) -> dict[str, int]:
            sizes = {"baseline_bytes": line.baseline, "shown_bytes": line.shown, "net_bytes": line.net}
            return {"calls": line.calls, "shortened": line.shortened, **sizes, "net_tokens": tokens(line.net)}

        sources = {source: figures(line) for source, line in self.ordered()}
        pointers = {"pointers": self.pointers, "pointers_opened": self.pointers_opened}
        return {**figures(self.total), "fetch_cache_hits": self.cache_hits, **pointers, "sources": sources}


def tokens(size: int) -> int:
    return round(size / BYTES_PER_TOKEN)


def conversation(store: Store, session: str) -> Totals:
    """The totals of a conversation; with '', of the latest."""
    return Totals().take(store, session or accounts.latest_session(store))


def scopes(store: Store, session: str) -> dict[str, Totals]:
    """The totals of a conversation, of its project, and of all projects."""
    everything = Totals()
    for folder in paths.project_folders():
        try:
            with Store(folder, store.settings) as other:
                everything.take(other)
        except CtxError as error:
            faults.record("stats", error)
            store.notices.append(f"all time leaves out a project: {error}")
    return {"conversation": conversation(store, session), "project": Totals().take(store), "all_time": everything}
