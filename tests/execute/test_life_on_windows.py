"""How a run ends on Windows, where a job object stands for the process group."""

import os
import subprocess
import sys

from support import eventually, windows_only

pytestmark = windows_only

# It starts a child that holds a file open, which cannot be deleted for as long as the child lives.
WITH_CHILD = """
import subprocess, sys, time
holding = "import time; file = open('held', 'w'); print('up', flush=True); time.sleep(500)"
subprocess.Popen([sys.executable, "-c", holding], stdout=sys.stdout)
time.sleep(500)
"""


def has_child_ended():
    try:
        os.remove("held")
    except PermissionError:
        return False
    return True


def test_cancelling_ends_the_children_too(start, temp):
    run = start("python", WITH_CHILD)
    output = run.output()
    assert next(output).strip() == b"up"
    assert not has_child_ended()
    run.cancel()
    list(output)
    assert run.ended_by == "cancelled"
    eventually(has_child_ended)
    assert not os.listdir(temp)


def test_the_limits_end_a_run(run):
    assert run("python", "import time; time.sleep(500)", timeout=0.5).ended_by == "timeout"
    done = run("python", "while True: print('y' * 999)", max_bytes=100_000)
    assert (done.ended_by, done.exit_code) == ("bytes", None)


def test_nothing_outlives_the_parent():
    parent = f"""
import sys
from ctxsieve.execute.run import Run, RunSpec
output = Run(RunSpec("python", {WITH_CHILD!r}, ".", ".", 500, 1000)).output()
print(next(output).decode(), flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", parent], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline().strip() == b"up"
        server.kill()
    eventually(has_child_ended)
