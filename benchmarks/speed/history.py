"""a sweep's time and memory: planning it in Node, and storing it in a hook"""

import json
import sys

import samples
from timing import FLOOR, HOOK, Home, row

from ctxsieve.hosts.js_plugins.shim import script

CALL_TOKENS = 1000
_PLAN = """
const messages = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const start = performance.now();
const sweep = sweepRequest(planSweep(messages), "full", "tool");
console.log(JSON.stringify({ sweep, seconds: (performance.now() - start) / 1000 }));
"""
# A child's peak includes its parent's at the fork, so a small parent stands between.
_WITH_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024))"
)


def conversation(tokens):
    text = samples.source(CALL_TOKENS * 3)
    for number in range(tokens // CALL_TOKENS):
        if number % 20 == 0:
            yield {"role": "user", "text": "Go on.", "thinking": [], "calls": []}
        call = {"id": f"t{number}", "tool": "Read", "input": {"file_path": f"part{number}.py"}, "result": text}
        yield {"role": "assistant", "text": "", "thinking": [], "calls": [call]}


def measure(options):
    row("", "planning", "storing", "in starts", "hook's memory")
    for tokens in (150_000, 1_500_000):
        with Home() as home:
            messages = json.dumps([*conversation(tokens)]).encode()
            planned = json.loads(home.run(["node", "-e", script("history/policy.js") + _PLAN], messages)[1])
            payload = {"hook_event_name": "CtxSweep", "cwd": str(home.project), "sweep": planned["sweep"]}
            seconds, reply = home.run(HOOK, payload | {"session_id": "timed"})
            if b"[ctx] Retired" not in reply:
                sys.exit("the hook did not do what is being measured")
            floor = min(home.run(FLOOR)[0] for _ in range(5))
            peak = int(home.run([sys.executable, "-c", _WITH_PEAK, *HOOK], payload | {"session_id": "other"})[1])
            home.check_no_faults()
            times = (f"{planned['seconds']:.2f} s", f"{seconds:.2f} s", f"{seconds / floor:.0f} x")
            row(f"{tokens:,} tokens", *times, f"{peak / 1e6:.0f} MB")
