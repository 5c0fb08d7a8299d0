"""a hook's time, in starts of an empty Python"""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import samples
from timing import CTX, FLOOR, HOOK, Home, ratio, row

BIG_LOG = (
    "import sys\n"
    "for n in range(2_900_000):\n"
    "    sys.stdout.write(f'2026-03-01 10:00:00 INFO request {n:08} served in {n % 900}ms by worker 7\\n')\n"
    "print('FAILED: the verdict')"
)
ANSWER = "Refunds now go through the ledger, since the cache can lose a write. All 212 tests pass.\n" * 20


def cases():
    return {
        "before a command": samples.call("PreToolUse", "Bash", {"command": "make check"}),
        "small result": samples.shell("all good"),
        "small read": samples.read("small.py", samples.source(1)),
        "at the end of a turn": {"hook_event_name": "Stop", "last_assistant_message": ANSWER},
        "100 KB source file": samples.read("big.py", samples.source(100_000)),
        **{f"100 KB {name}": samples.shell(output) for name, output in samples.outputs(100_000).items()},
    }


def measure(options):
    ours, theirs, floors, payloads = defaultdict(list), defaultdict(list), defaultdict(list), cases()
    with Home() as home, Home() as other:
        for turn in range(options.rounds):
            for name, payload in payloads.items():
                own = {"session_id": f"{turn} {name}", "tool_use_id": f"{turn} {name}"}
                floors[name].append(home.run(FLOOR)[0])
                seconds, reply = home.run(HOOK, payload | own | {"cwd": str(home.project)})
                if (b"[ctx]" in reply) != (name.startswith("100 KB") and "source" not in name):
                    sys.exit(f"{name}: the hook did not do what is being measured")
                ours[name].append(seconds)
                if options.context_mode:
                    script = (
                        Path(options.context_mode).resolve().parent / f"hooks/{payload['hook_event_name'].lower()}.mjs"
                    )
                    theirs[name].append(other.run(["node", script], payload | own | {"cwd": str(other.project)})[0])
        home.check_no_faults()
        floor = statistics.median(each for times in floors.values() for each in times)
        row(f"python -c pass: {floor * 1000:.0f} ms", "ctx", "Context Mode" * bool(theirs))
        for name in payloads:
            row(name, *(f"{ratio(times[name], floors[name]):.1f} x" for times in (ours, theirs) if times))
        huge_output(home)


def huge_output(home):
    start, command = time.perf_counter(), [*CTX, "run", "--", sys.executable, "-c", BIG_LOG]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, cwd=home.project, env=home.environment)
    reply = child.stdout.read().decode()
    peak = os.wait4(child.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if "FAILED: the verdict" not in reply:
        sys.exit("ctx run lost the verdict")
    size = reply.split(", ")[1].split(";")[0]
    row(f"ctx run on {size}", f"{peak / 1e6:.0f} MB", f"{time.perf_counter() - start:.1f} s")
