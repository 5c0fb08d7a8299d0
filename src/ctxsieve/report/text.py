"""The books as text. A loss is called a loss."""

from __future__ import annotations

from ctxsieve.core.units import human_size
from ctxsieve.report.totals import BYTES_PER_TOKEN, Line, Totals, tokens

TITLES = {"conversation": "This conversation", "project": "This project", "all_time": "All time"}
METHOD = (
    "The baseline is what the host would have delivered without ctx, after its own cuts. "
    f"Tokens are estimated at {BYTES_PER_TOKEN} bytes each. This is context, not a bill."
)


def verdict(line: Line) -> str:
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
        out.append(f"{TITLES[name]}: {verdict(totals.total)}")
        if totals.sources and totals.sources != last:  # the same table is not printed twice
            out += table(totals)
        last = totals.sources
    return "\n".join([*out, METHOD])


def one_line(line: Line) -> str:
    word = "lost" if line.net < 0 else "saved"
    return f"ctx: {word} {human_size(abs(line.net))} (~{abs(tokens(line.net)):,} tokens) net"
