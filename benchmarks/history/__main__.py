"""What history would have saved on recorded Claude Code conversations. It needs node, and calls no model.

    python benchmarks/history [--cache FOLDER] PROJECT...

Each PROJECT is a folder of one project's transcripts (*.jsonl). Every figure is simulated, and is set against the
same simulation of the host alone.
"""

import argparse
import pickle
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median

import transcript
from conversation import Conversation, joined
from simulation import Setup, Simulation
from sweeper import Sweeper

from ctxsieve.core.formatting import counted

LIMIT = 160_000
DEFAULT_LIMIT = 367_000  # where Claude Code summarises in a window of 1M tokens
SIEVE_SAVING = 0.097  # as benchmarks/conversations/replay.py measures it
CTX_PREFIX_BYTES = 1_300  # the recordings were made without ctx's tools and instructions

Totals = list[Counter[str]]  # one for each conversation


def load(project: Path, cache: Path | None) -> list[Conversation]:
    saved = cache and cache / f"{project.resolve().name}.pickle"
    if saved and saved.exists():
        return pickle.loads(saved.read_bytes())
    conversations = list(filter(None, map(transcript.load, sorted(project.glob("*.jsonl")))))
    if saved and conversations:
        cache.mkdir(parents=True, exist_ok=True)
        saved.write_bytes(pickle.dumps(conversations))
    return conversations


def row(name: str, totals: Totals, baseline: Totals) -> str:
    changes = [ours["bill"] / theirs["bill"] - 1 for ours, theirs in zip(totals, baseline, strict=True)]
    ours, theirs = sum(totals, Counter()), sum(baseline, Counter())
    between = "-"
    if ours["summaries"]:
        between = f"{ours['turns'] / ours['summaries']:.0f} ({theirs['summaries'] / ours['summaries']:.1f}x)"
    bills = (f"{change:+.1%}" for change in (ours["bill"] / theirs["bill"] - 1, median(changes), max(changes)))
    cells = [name, *bills, f"{ours['extra turns'] / ours['turns']:.1%}", ours["sweeps"], ours["summaries"], between]
    return f"| {' | '.join(map(str, cells))} |"


def compare(title: str, conversations: list[Conversation], limit: int, setups: dict[str, Setup]) -> None:
    turns = sum(len(each.turns) for each in conversations)
    print(f"\n{title}: {counted(len(conversations), 'conversation')}, {turns:,} turns, limit {limit // 1000}k\n")
    if not conversations:
        return
    print("| | Bill | Median | Worst | Extra turns | Sweeps | Summaries | Turns per summary |\n" + "|---" * 8 + "|")
    totals = {name: [Simulation(each, setup, limit).run() for each in conversations] for name, setup in setups.items()}
    for name in setups:
        print(row(name, totals[name], totals["The host"]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT")
    parser.add_argument("--cache", type=Path, help="keeps each project as read, by its name; empty it to read anew")
    options = parser.parse_args()
    with closing(Sweeper()) as sweeper:
        setups = {
            "The host": Setup(),
            "History alone": Setup(sweeper),
            "All of ctx": Setup(sweeper, 1 - SIEVE_SAVING, CTX_PREFIX_BYTES),
        }
        for project in options.projects:
            conversations = load(project, options.cache)
            if not conversations:
                parser.error(f"{project} has no transcript of {transcript.MIN_TURNS} requests or more")
            long = [each for each in conversations if each.is_long]
            compare(f"{project.name}, all", conversations, LIMIT, setups)
            compare(f"{project.name}, long (summarised when recorded)", long, DEFAULT_LIMIT, setups)
            compare(f"{project.name}, joined", joined(conversations), LIMIT, setups)


if __name__ == "__main__":
    main()
