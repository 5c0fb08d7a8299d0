"""How a run starts and ends, and what it leaves."""

import os
import subprocess
import sys
import threading
import time
import tracemalloc

import pytest
from support import eventually, posix_only, running

pytestmark = posix_only

# Prints the ids of a plain child, one that ignores SIGTERM and one in a process group of its own.
CHILDREN = "sleep 500 & a=$!; (trap '' TERM; exec sleep 500) & b=$!; set -m; sleep 500 & echo $$ $a $b $!; "


def assert_gone(pids):
    assert len(pids) == 4
    assert not any(map(running, pids))


def test_it_has_the_users_environment_and_no_input(run, project, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "mine")
    (project / "sub").mkdir()
    done = run("shell", 'cat; echo "$GH_TOKEN"; pwd; ls -ld "${0%/*}" | cut -c1-10', cwd=str(project / "sub"))
    assert done.text == f"mine\n{project / 'sub'}\ndrwx------\n"
    assert b"EOFError" in run("python", "input()").stderr


def test_death_by_a_signal_reads_as_in_a_shell(run):
    assert run("shell", "kill -9 $$").exit_code == 137


def test_a_timeout_keeps_the_output_and_ends_the_group(run, temp):
    done = run("shell", CHILDREN + "wait", timeout=2)
    assert (done.ended_by, done.exit_code) == ("timeout", None)
    assert_gone(done.text.split()[:4])
    assert not os.listdir(temp)


def test_a_program_that_closed_its_pipes_is_still_awaited_and_timed(run):
    assert run("shell", "exec >&- 2>&-; sleep 0.3; exit 4").exit_code == 4
    assert run("shell", "exec >&- 2>&-; sleep 500", timeout=0.3).ended_by == "timeout"


def test_a_slow_reader_causes_no_timeout_and_loses_nothing(start):
    run = start("shell", "echo one; sleep 0.1; echo two", timeout=2)
    time.sleep(2.5)
    assert (b"".join(run.output()), run.ended_by, run.exit_code) == (b"one\ntwo\n", "", 0)


def test_the_byte_cap_is_exact_and_ends_endless_output(run):
    done = run("shell", "yes", max_bytes=100_000)
    assert (done.text, done.ended_by, running(done.pid)) == ("y\n" * 50_000, "bytes", False)
    assert run("shell", "echo abc", max_bytes=4).ended_by == ""


def test_cancel_from_another_thread(start):
    run = start("shell", CHILDREN + "wait")
    output = run.output()
    pids = next(output).split()
    threading.Thread(target=run.cancel).start()
    list(output)
    assert run.ended_by == "cancelled"
    assert_gone(pids)


def test_closing_the_output_cancels(start, temp):
    run = start("shell", "yes")
    output = run.output()
    next(output)
    output.close()
    assert (run.ended_by, running(run.pid), os.listdir(temp)) == ("cancelled", False, [])


def test_a_child_that_holds_the_pipe_is_reported_and_left(run, temp):
    done = run("shell", "sleep 500 & echo $!")
    assert (done.left_child, done.exit_code, done.ended_by, running(done.text)) == (True, 0, "", True)
    assert list(temp.glob("ctx-run-*"))
    done.cancel()
    eventually(lambda: not running(done.text) and not os.listdir(temp))


def test_a_background_run_goes_on_and_is_drained(run, project, temp):
    code = "echo up; until [ -e go ]; do sleep 0.05; done; head -c 30000000 /dev/zero && touch done"
    done = run("shell", code, timeout=2, background=True, max_bytes=100)
    assert (done.text, done.still_running, done.ended_by, done.exit_code) == ("up\n", True, "", None)
    (project / "go").touch()
    eventually(lambda: (project / "done").exists() and not os.listdir(temp))


def test_a_background_run_that_ends_in_time_is_an_ordinary_one(run):
    done = run("shell", "exit 2", background=True)
    assert (done.still_running, done.exit_code) == (False, 2)


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_nothing_outlives_the_parent(temp, ending):
    parent = f"""
import sys
from ctxsieve.execute.run import Run, RunSpec
output = Run(RunSpec("shell", {CHILDREN + "wait"!r}, ".", ".", 500, 1000, background=True)).output()
print(next(output).decode(), flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", parent], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        pids = server.stdout.readline().split()
        assert all(map(running, pids))
        if ending == "kill":
            server.kill()
    eventually(lambda: not os.listdir(temp))
    assert_gone(pids)


def test_memory_does_not_follow_the_output(start):
    run = start("shell", "head -c 100000000 /dev/zero; yes error | head -c 60000000 >&2; echo summary >&2")
    tracemalloc.start()
    try:
        size = sum(map(len, run.output()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size >= 160_000_008
    assert peak < 20_000_000
    assert run.stderr.startswith(b"error\n")
    assert run.stderr.endswith(b"error\nsummary\n")
    assert len(run.stderr) <= 1500


def test_stderr_does_not_tear_a_line(run):
    done = run("shell", "printf half; sleep 0.1; echo error >&2; sleep 0.1; echo ' and half'")
    assert sorted(done.text.splitlines()) == ["error", "half and half"]


def test_runs_leave_no_descriptors_behind(run):
    before = len(os.listdir("/dev/fd"))
    for _ in range(5):
        run("shell", "echo")
    eventually(lambda: len(os.listdir("/dev/fd")) <= before)
