"""Adding up the savings counters, and printing them as text."""

from __future__ import annotations

from dataclasses import dataclass, field

from ctxsieve.conversation import window
from ctxsieve.core import error_log, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store
from ctxsieve.store.savings import BYTES_PER_TOKEN

COSTS = (savings.FOLLOW_UPS, savings.INJECTED, savings.LOST_CACHE)
TITLES = {"conversation": "This conversation", "project": "This project", "all_time": "All time"}
METHOD = (
    "The baseline is what the host would have delivered without ctx, after its own cuts. "
    f"Tokens are estimated at {BYTES_PER_TOKEN} bytes each. This is context, not a bill."
)


@dataclass
class Counters:
    calls: int = 0
    shortened: int = 0
    baseline: int = 0  # bytes that the host would have delivered
    shown: int = 0

    @property
    def net(self) -> int:
        return self.baseline - self.shown

    def add(self, other: Counters) -> None:
        self.calls += other.calls
        self.shortened += other.shortened
        self.baseline += other.baseline
        self.shown += other.shown


@dataclass
class Totals:
    total: Counters = field(default_factory=Counters)
    sources: dict[str, Counters] = field(default_factory=dict)
    days: dict[str, Counters] = field(default_factory=dict)
    cache_hits: int = 0
    pointers: int = 0  # added to prompts, as far back as outputs are kept
    pointers_opened: int = 0

    def add(self, day: str, source: str, line: Counters) -> None:
        if source == savings.CACHE_HITS:
            self.cache_hits += line.calls
            return
        for into in (self.total, self.sources.setdefault(source, Counters()), self.days.setdefault(day, Counters())):
            into.add(line)

    def add_store(self, store: Store, session: str | None = None) -> Totals:
        """Add a store's counters: one conversation's, or with None all."""
        for day, source, *figures in savings.counters(store, session):
            self.add(day, source, Counters(*figures))
        shown, opened = window.count_pointers(store, session)
        self.pointers += shown
        self.pointers_opened += opened
        return self

    def ordered(self) -> list[tuple[str, Counters]]:
        """The sources, biggest first, then ctx's own costs. Those that always apply are listed even if zero."""
        names = sorted((name for name in self.sources if name not in COSTS), key=lambda n: -self.sources[n].baseline)
        costs = [name for name in COSTS if name != savings.LOST_CACHE or savings.HISTORY in self.sources]
        return [(name, self.sources.get(name, Counters())) for name in (*names, *costs)]

    def as_json(self) -> dict[str, object]:
        def figures(line: Counters) -> dict[str, int]:
            sizes = {"baseline_bytes": line.baseline, "shown_bytes": line.shown, "net_bytes": line.net}
            return {"calls": line.calls, "shortened": line.shortened, **sizes, "net_tokens": tokens(line.net)}

        sources = {source: figures(line) for source, line in self.ordered()}
        pointers = {"pointers": self.pointers, "pointers_opened": self.pointers_opened}
        return {**figures(self.total), "fetch_cache_hits": self.cache_hits, **pointers, "sources": sources}


def tokens(size: int) -> int:
    return round(size / BYTES_PER_TOKEN)


def conversation(store: Store, session: str) -> Totals:
    """The totals of a conversation; with '', of the latest."""
    return Totals().add_store(store, session or savings.latest_session(store))


def scopes(store: Store, session: str) -> dict[str, Totals]:
    """The totals of a conversation, of its project, and of all projects."""
    everything = Totals()
    for folder in paths.project_folders():
        try:
            with Store(folder, store.settings) as other:
                everything.add_store(other)
        except CtxError as error:
            error_log.record("stats", error)
            store.notices.append(f"all time leaves out a project: {error}")
    return {"conversation": conversation(store, session), "project": Totals().add_store(store), "all_time": everything}


def summary(line: Counters) -> str:
    is_a_share = line.baseline and abs(line.net) <= line.baseline
    share = f", {abs(line.net) / line.baseline:.0%} of {human_size(line.baseline)}" if is_a_share else ""
    word = "net loss" if line.net < 0 else "net saving"
    return f"{word} {human_size(abs(line.net))} (about {abs(tokens(line.net)):,} tokens{share})"


def signed(size: int) -> str:
    return ("+" if size > 0 else "") + human_size(size)


def table(totals: Totals) -> list[str]:
    row = "  {:<17}{:>7}{:>11}{:>11}{:>11}{:>11}{:>11}".format
    rows = [row("source", "calls", "shortened", "baseline", "shown", "net", "tokens")]
    for source, line in totals.ordered():
        sizes = (human_size(line.baseline), human_size(line.shown), signed(line.net))
        rows.append(row(source, f"{line.calls:,}", f"{line.shortened:,}", *sizes, f"{tokens(line.net):,}"))
    rows.append(f"  {'fetch-cache hits':<17}{totals.cache_hits:>7,}")
    if totals.pointers:
        opened = f"{totals.pointers_opened:,} then opened ({totals.pointers_opened / totals.pointers:.0%})"
        rows.append(f"  {'code pointers':<17}{totals.pointers:>7,}   {opened}")
    return rows


def stats(scopes: dict[str, Totals]) -> str:
    out: list[str] = []
    last = None
    for name, totals in scopes.items():
        out.append(f"{TITLES[name]}: {summary(totals.total)}")
        if totals.sources and totals.sources != last:  # the same table is not printed twice
            out += table(totals)
        last = totals.sources
    return "\n".join([*out, METHOD])
