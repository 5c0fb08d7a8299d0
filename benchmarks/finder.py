"""The finder's speed in a repository, beside `python -c pass`.

python benchmarks/finder.py REPOSITORY PROMPTS.jsonl

Each line of the second file has a "query". The repository is copied, and the index is built in a scratch folder.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ctxsieve.hosts import launcher


def timed(command, **options):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **options)
    return time.perf_counter() - start


def main(repository, prompts):
    queries = [json.loads(line)["query"] for line in Path(prompts).read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(repository, Path(scratch, "project"), symlinks=True))
        where = {"cwd": project, "env": {"PATH": os.environ["PATH"], "HOME": scratch, "CTX_HOME": f"{scratch}/data"}}
        find = launcher.argv("find", "anything")
        before = os.times()
        first = timed(find, **where)
        used = sum(os.times()[2:4]) - sum(before[2:4])
        size = sum(path.stat().st_size for path in Path(scratch).glob("data/projects/*/code-*"))
        print(f"first index: {first:.1f} s, {used:.1f} s of CPU, {size / 1e6:.0f} MB")
        with max(project.rglob("*.py"), key=lambda path: len(path.parts)).open("a", encoding="utf-8") as file:
            file.write("\ndef newly_added(): ...\n")
        print(f"`ctx find` after one edit: {timed(find, **where):.2f} s")
        ratios = []
        for number, query in enumerate(queries):
            for begun in Path(scratch).glob("data/projects/*/code.begun"):
                begun.touch()  # so that no refresh runs beside the measurement
            floors, hooks = [], []
            for turn in range(3):  # the best of three, since a shared machine has slow moments
                payload = {"hook_event_name": "UserPromptSubmit", "session_id": f"{number} {turn}", "prompt": query}
                floors.append(timed([sys.executable, "-c", "pass"], **where))
                hooks.append(timed(launcher.argv("hook", "claude-code"), input=json.dumps(payload).encode(), **where))
            ratios.append(min(hooks) / min(floors))
        steps = statistics.quantiles(ratios, n=20)
        print(f"prompt hook: p50 {steps[9]:.1f} x, p95 {steps[18]:.1f} x")


if __name__ == "__main__":
    main(*sys.argv[1:])
