#!/usr/bin/env python3
"""Hook time as a multiple of `python -c pass`, and the memory of `ctx run`. POSIX only.

    python benchmarks/hooks.py [ROUNDS]

Run it with the Python of an ordinary (not editable) install. Whole processes are timed by the clock, in turns, and
the medians compared. Everything is written under a temporary folder.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

from ctxsieve.hosts import launcher

CTX = launcher.argv()
WORDS = "order cart user cache queue ledger parcel refund coupon invoice stock depot route token batch index".split()
FUNCTION = "def step_{0}(order):\n" + "    order.total = adjust(order.total, weight={0})\n" * 12 + "    return order\n"


def text(line, ending="", size=100_000):
    chance, lines, used = random.Random(1), [], 0
    while used < size:
        lines.append(line(chance, len(lines)))
        used += len(lines[-1]) + 1
    return "\n".join([*lines, ending])


def log_line(chance, n):
    level = chance.choices(["INFO", "DEBUG", "WARNING", "ERROR"], [80, 17, 2.5, 0.5])[0]
    what = f"{chance.choice(WORDS)} {chance.choice(['loaded', 'saved', 'checked'])} in {chance.randrange(900)}ms"
    return f"2026-03-01 10:{n // 60 % 60:02}:{n % 60:02} {level} req={chance.getrandbits(32):08x} {what}"


def test_line(chance, n):
    return f"tests/test_{chance.choice(WORDS)}.py::test_{'_'.join(chance.sample(WORDS, 3))} PASSED [{n % 100:3}%]"


def lint_line(chance, _):
    place = f"src/{chance.choice(WORDS)}.c:{chance.randrange(900)}:{chance.randrange(80)}"
    return f"{place}: warning: unused variable '{chance.choice(WORDS)}' [-Wunused-{chance.choice(WORDS)}]"


def json_line(chance, n):
    return json.dumps({"id": n, "name": " ".join(chance.sample(WORDS, 3)), "state": chance.choice(WORDS[:3])}) + ","


def unlike_line(chance, _):
    return " ".join("".join(chance.choices("ghijklmnopqrstu", k=chance.randrange(3, 9))) for _ in range(9))


def payloads(project):
    def call(name, tool, given, **more):
        return {"hook_event_name": name, "cwd": project, "tool_name": tool, "tool_input": given, **more}

    def shell(output):
        response = {"stdout": output, "stderr": "", "interrupted": False}
        return call("PostToolUse", "Bash", {"command": "make check"}, tool_response=response)

    def read(name, content):
        response = {"type": "text", "file": {"filePath": name, "content": content, "startLine": 1}}
        return call("PostToolUse", "Read", {"file_path": name}, tool_response=response)

    return {
        "before a command": call("PreToolUse", "Bash", {"command": "make check"}),
        "small result": shell("all good"),
        "small read": read("small.py", FUNCTION.format(0)),
        "100 KB source file": read("big.py", text(lambda _, n: FUNCTION.format(n))),
        "100 KB log": shell(text(log_line)),
        "100 KB test run": shell(text(test_line, "==== 1500 passed in 9.1s ====")),
        "100 KB diagnostics": shell(text(lint_line)),
        "100 KB JSON": shell("[\n" + text(json_line, '{"id": 0}]')),
        "100 KB, no two lines alike": shell(text(unlike_line)),
    }


def timed(command, stdin):
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def hooks(project, rounds):
    cases = payloads(project)
    times = {name: [] for name in ["python -c pass", *cases]}
    for turn in range(rounds):
        times["python -c pass"].append(timed([sys.executable, "-c", "pass"], b"")[0])
        for name, payload in cases.items():
            own = {"session_id": f"{turn} {name}", "tool_use_id": f"{turn} {name}"}
            seconds, reply = timed([*CTX, "hook", "claude-code"], json.dumps(payload | own).encode())
            if (b"[ctx]" in reply) != name.startswith("100 KB"):
                sys.exit(f"{name}: the hook did not do what is being measured")
            times[name].append(seconds)
    floor = statistics.median(times["python -c pass"])
    for name, seconds in times.items():
        print(f"{name:30}{statistics.median(seconds) * 1000:7.1f} ms{statistics.median(seconds) / floor:6.1f} x")


def memory():
    source = (
        "import sys\n"
        "for n in range(2_900_000):\n"
        "    sys.stdout.write(f'2026-03-01 10:00:00 INFO request {n:08} served in {n % 900}ms by worker 7\\n')\n"
        "print('FAILED: the verdict')"
    )
    start = time.perf_counter()
    child = subprocess.Popen([*CTX, "run", "--", sys.executable, "-c", source], stdout=subprocess.PIPE)
    reply = child.stdout.read().decode()
    peak = os.wait4(child.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if "FAILED: the verdict" not in reply:
        sys.exit("ctx run lost the verdict")
    size = reply.split(", ")[1].split(";")[0]
    print(f"ctx run on {size}: {peak / 1e6:.0f} MB at most, {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("CLAUDE_PROJECT_DIR", None)
        os.environ.update(HOME=scratch, CTX_HOME=os.path.join(scratch, "data"))
        os.chdir(scratch)
        hooks(scratch, int(sys.argv[1]) if sys.argv[1:] else 40)
        memory()
