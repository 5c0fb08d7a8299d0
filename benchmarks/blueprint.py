#!/usr/bin/env python3
"""The time of `ctx build` as a multiple of `python -c pass`.

    python benchmarks/blueprint.py [ROUNDS]

Whole processes are timed by the clock, in turns, and the medians compared. Everything is written under a temporary
folder.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ctxsieve.hosts import launcher

CTX = launcher.argv()
BODY = (
    "Totals are kept in whole cents, and a coupon applies to the order as a whole.\n" * 8
    + "\n- one coupon an order\n- no coupon on gift cards\n\n```sh\n# try it\nmake cart\n```\n\n"
)
COMMANDS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "--slice, 100 KB doc": [*CTX, "build", "--slice", "PRD.md > Topic 100"],
    "--outline, 100 KB doc": [*CTX, "build", "--outline", "PRD.md"],
    "--auto-phase, 2,000 entries": [*CTX, "build", "--auto-phase"],
    "the same, --into": [*CTX, "build", "--auto-phase", "--into", "AGENTS.md"],
}


def prepare():
    subprocess.run([*CTX, "init"], capture_output=True, check=True)
    entry = "- 2026-03-02 09:14:05 UTC [Verified: 3 files changed] ({}) Phase {} went as planned\n"
    docs = {
        "PRD.md": (f"## Topic {n}\n{BODY}" for n in range(140)),
        "Phase_file.md": (f"## Phase {n}\n{BODY}" for n in range(21)),
        "Memory_Ledger.md": (entry.format("in_progress" if n % 4 else "completed", n // 100) for n in range(2000)),
    }
    for name, parts in docs.items():
        Path("Docs", name).write_text("".join(parts), encoding="utf-8")


def measure(rounds):
    times = {name: [] for name in COMMANDS}
    for _ in range(rounds):
        for name, command in COMMANDS.items():
            start = time.perf_counter()
            subprocess.run(command, capture_output=True, check=True)
            times[name].append(time.perf_counter() - start)
    floor = statistics.median(times["python -c pass"])
    for name, seconds in times.items():
        print(f"{name:30}{statistics.median(seconds) * 1000:7.1f} ms{statistics.median(seconds) / floor:6.1f} x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CTX_HOME"] = os.path.join(scratch, "data")
        os.chdir(scratch)
        prepare()
        measure(int(sys.argv[1]) if sys.argv[1:] else 40)
        os.chdir(os.path.dirname(scratch))
