"""the status line in starts of an empty Python, and the usage in transcripts beside ccusage"""

import json
import os
import shutil
import statistics
import subprocess
import sys

import samples
from timing import CTX, FLOOR, HOOK, Home, ratio, row

STATUS = {"session_id": "s", "context_window": {"used_percentage": 71}, "cost": {"total_cost_usd": 4.2}}
# Each of ctx's sums, and what ccusage calls it.
SUMS = {
    "input_tokens": "inputTokens",
    "cache_read_tokens": "cacheReadTokens",
    "cache_write_tokens": "cacheCreationTokens",
    "output_tokens": "outputTokens",
    "cost_usd": "totalCost",
}
TURNS = 5


def measure(options):
    with Home() as home:
        home.run(HOOK, samples.shell("all good") | {"session_id": "s"})
        pairs = [(home.run([*CTX, "statusline"], STATUS)[0], home.run(FLOOR)[0]) for _ in range(options.rounds)]
        row("status line", f"{ratio(*zip(*pairs, strict=True)):.1f} x")
        if options.transcripts:
            shutil.copytree(options.transcripts, home.folder / ".claude/projects/all")
            usage(home, options.ccusage)


def usage(home, ccusage):
    commands = {"ctx": [*CTX, "audit", "--usage-only", "--json"]}
    if ccusage:
        commands["ccusage"] = [ccusage, "claude", "daily", "--offline", "--json"]
    turns = [{name: home.run(command) for name, command in commands.items()} for _ in range(TURNS)]
    row("", *commands)
    row("seconds", *(f"{statistics.median(turn[name][0] for turn in turns):.2f}" for name in commands))
    row("memory", *(f"{peak_memory(home, command) / 1e6:.0f} MB" for command in commands.values()))
    for ours, theirs in SUMS.items():
        figures = [json.loads(turns[0]["ctx"][1])["usage"][ours]]
        if ccusage:
            figures.append(json.loads(turns[0]["ccusage"][1])["totals"][theirs])
        row(ours, *(f"{figure:,.2f}".removesuffix(".00") for figure in figures))


def peak_memory(home, command):
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=home.environment)
    return os.wait4(child.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
