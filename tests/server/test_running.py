"""The tools that run code, and the life of their processes."""

import json
import os
import re
import signal
import subprocess

import pytest
from rig.client import serve
from support import CTX, configure, eventually, files_under, handle_in, need, posix_only, running, started

from ctxsieve.workbench.runs import bounded

pytestmark = posix_only
NOISE = "seq -f 'step %g went well' 3000"


def sleeper_pid(project):
    eventually(lambda: (project / "pid").exists() and (project / "pid").read_bytes().endswith(b"\n"))
    return int((project / "pid").read_bytes())


def test_status_and_standard_error_are_always_reported(server):
    assert server.shell("true") == "[ctx] exit 0. No output."
    assert (
        server.shell("echo ok; sleep .1; echo 'WARNING: data dropped' >&2")
        == "[ctx] exit 0.\nok\nWARNING: data dropped"
    )
    failed = server.shell("echo '3 ran'; echo FATAL >&2; exit 1", fails=True)
    assert failed.startswith("[ctx] exit 1 (failed).")
    assert "FATAL" in failed
    assert "step 99999 went well" in server.shell(f"{NOISE}; echo 'step 99999 went well' >&2; sleep .1; {NOISE}")
    assert server.shell("cat; read -r x || echo 'no input'").endswith("no input")


def test_big_output_is_sieved_and_intent_adds_passages(server):
    shown = server.shell(NOISE)
    assert shown.startswith("[ctx] exit 0. Digest of 3,000 lines")
    assert "1777" not in shown
    assert "1777: step 1777 went well" in server.shell(NOISE, intent="step 1777")
    assert "1777: " in server.call("ctx_search", queries=["1777"], source="execute:shell")
    assert "of 4.6 KB" in server.call("ctx_stats")  # the host would have sent two previews


def test_one_script_answers_for_many_files(server, project):
    for n in range(40):
        (project / f"{n}.txt").write_text("TODO\n" * n, encoding="utf-8")
    code = "from pathlib import Path\nprint(sum(p.read_text().count('TODO') for p in Path().glob('*.txt')))"
    assert server.call("ctx_execute", language="python", code=code) == "[ctx] exit 0.\n780"
    counted = server.call("ctx_execute_file", path="9.txt", language="python", code="print(len(FILE_CONTENT))")
    assert counted.endswith("\n45")
    assert "no file" in server.call("ctx_execute_file", path="none.txt", language="python", code="", fails=True)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp949"])
def test_a_files_content_arrives_decoded(server, project, codec):
    (project / "a.txt").write_bytes("안녕하세요 여러분".encode(codec))
    code = "print(repr(FILE_CONTENT), FILE_CONTENT_PATH)"
    shown = server.call("ctx_execute_file", path="a.txt", language="python", code=code)
    assert shown.endswith(f"\n'안녕하세요 여러분' {project}/a.txt")


def test_the_users_environment_and_a_working_folder(project):
    (project / "sub").mkdir()
    with serve(LOGGED_IN="yes") as server:
        assert server.shell("echo $LOGGED_IN; pwd", cwd="sub").endswith(f"yes\n{project}/sub")


def test_caps_end_the_run_say_which_and_keep_the_output(server, project):
    timed_out = server.shell("echo partial; sleep 50", timeout="3000", fails=True)
    assert "timed out after 3 s" in timed_out
    assert "partial" in timed_out.split("\n")
    configure(project, "[execute]\nmax_output_mb = 6\n")
    endless = server.shell("yes", fails=True)
    assert "output cap of 6.0 MB" in endless
    assert len(endless) < 2000


def test_with_the_sieve_off_a_reply_still_fits(project, data):
    with serve(CTX_OFF="1") as server:
        shown = server.shell("seq 300000")
    assert shown.endswith("\n300000")
    assert len(shown) < 40_000
    assert files_under(data) == []


def test_a_child_that_remains_is_mentioned_and_a_background_run_is_left_running(server, project):
    assert "child process is still running" in server.shell("sleep 50 & echo started")
    shown = server.shell("echo $$ > pid; echo serving; sleep 50", timeout=1000, background="true")
    assert "still running in the background" in shown
    assert running(sleeper_pid(project))


def test_the_server_answers_meanwhile_and_a_cancel_ends_the_group(server, project):
    call = server.start("ctx_execute", language="shell", code="sleep 500 & echo $! > pid; wait")
    pid = sleeper_pid(project)
    assert server.shell("echo meanwhile").endswith("meanwhile")
    call.cancel()
    eventually(lambda: not running(pid))


@pytest.mark.parametrize("ending", ["close", "kill", "interrupt", "stop reading"])
def test_work_does_not_outlive_its_caller(project, ending):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "ctx_execute", "arguments": {"language": "shell", "code": "sleep 500 & echo $! > pid; wait"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    with started("mcp") as server:

        def send(*messages):
            server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **m}) + "\n" for m in messages).encode())

        send(*messages)
        pid = sleeper_pid(project)
        if ending == "stop reading":
            server.stdout.close()
            send({"id": 3, "method": "ping"})
        elif ending == "close":
            server.stdin.close()
        else:
            server.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGINT)
        server.wait(timeout=60)
        assert b"Traceback" not in server.stderr.read()
    eventually(lambda: not running(pid))


def test_a_batch_reports_each_status_in_order_and_answers_its_queries(server, project):
    server.shell(f"{NOISE}; echo 'the mascot is an owl'")
    commands = [
        {"label": "waits", "command": "while [ ! -e go ]; do sleep .05; done; echo 'the mascot is a fox'"},
        f"touch go; {NOISE}",
        {"label": "breaks", "command": "echo FATAL >&2; exit 3"},
    ]
    arguments = {"commands": json.dumps(commands), "queries": ["mascot", "2345"], "concurrency": "3", "fails": True}
    shown = server.call("ctx_batch_execute", **arguments)
    assert shown.index("## waits\n[ctx] exit 0.") < shown.index("## cmd_2") < shown.index("## breaks\n[ctx] exit 3")
    assert "1: the mascot is a fox" in shown
    assert "2345: step 2345 went well" in shown
    assert "owl" not in shown
    assert "owl" in server.call("ctx_batch_execute", **arguments, query_scope="global")


def test_a_serial_batch_shares_its_timeout(server, project):
    shown = server.call("ctx_batch_execute", commands=["sleep 50", "touch late"], queries="x", timeout=500, fails=True)
    assert "timed out" in shown
    assert "## cmd_2\n[ctx] not run" in shown
    assert not (project / "late").exists()


def test_a_big_batch_fits_and_every_output_stays_reachable(server):
    shown = server.call("ctx_batch_execute", commands=["seq -f 'row %g of a part' 200"] * 12, queries=[], concurrency=4)
    assert len(shown) < 26_000
    assert shown.count("exit 0.") == 12
    assert "200: row 200" in server.call("ctx_show", handle=handle_in(shown), lines="200")


def test_the_two_ends_are_cut_between_characters():
    for max_bytes in range(100, 124):
        assert bounded(["한".encode() * 50] * 9, max_bytes).decode().startswith("한")


def test_a_batch_fits_with_the_sieve_off_too():
    with serve(CTX_OFF="1") as server:
        shown = server.call("ctx_batch_execute", commands=["seq 9000"] * 12, concurrency=4)
    assert len(shown) < 50_000
    assert shown.count("exit 0.") == shown.count("\n9000") == shown.count("left out here") == 12


def test_a_command_that_cannot_start_does_not_take_the_batchs_results_with_it(server, project):
    (project / "sub").mkdir()
    shown = server.call("ctx_batch_execute", commands=["rmdir ../sub; echo gone", "ls"], cwd="sub", fails=True)
    assert "## cmd_1\n[ctx] exit 0.\ngone\n## cmd_2\n[ctx] (failed) Cannot run in" in shown


def test_past_a_limit_nothing_runs(server, project):
    code = "touch ran #".ljust(256_000, "x")
    assert "at most 256,000 characters" in server.shell(code + "x", fails=True)
    for arguments, cause in (
        ({"commands": [code, "ls"]}, "at most 256,000 characters"),
        ({"commands": ["touch ran"] * 101}, "at most 100 commands"),
        ({"commands": ["touch ran"], "concurrency": 9}, "concurrency"),
    ):
        assert cause in server.call("ctx_batch_execute", **arguments, fails=True)
    assert not (project / "ran").exists()
    server.shell(code)
    assert (project / "ran").exists()


def test_the_sandbox_confines_writes_and_a_project_cannot_switch_it_off(server, home, project, data):
    need("bwrap")
    data.mkdir()
    (data / "config.toml").write_text("[execute]\nsandbox = true\n", encoding="utf-8")
    configure(project, "[execute]\nsandbox = false\n")
    server.shell(f"touch inside; touch {home}/outside; true")
    assert (project / "inside").exists()
    assert not (home / "outside").exists()


def test_a_sandbox_that_is_missing_is_refused(project, tmp_path):
    configure(project, "[execute]\nsandbox = true\n")
    for program in ("bash", "sh"):
        os.symlink(need(program), tmp_path / program)
    with serve(PATH=str(tmp_path)) as server:
        assert "nothing was run" in server.shell(": > made", fails=True)
    assert not (project / "made").exists()


def test_a_secret_where_the_label_is_cut_does_not_reach_the_disk(server, data):
    token = "ghp_" + "Zq7x" * 9
    server.shell(f"{NOISE} # ".ljust(100, "x") + f" {token}")  # too little of it fits to be recognised
    assert [file for file in files_under(data) if b"execute:shell seq" in file.read_bytes()]
    assert not [file for file in files_under(data) if token[:16].encode() in file.read_bytes()]


def test_a_result_given_in_brief_keeps_its_error_lines_and_standard_error(server):
    rows = "seq -f 'row %g of a longer part' 160"
    commands = [f"{rows}; echo 'FATAL: disk {n}'; echo 'skipped table {n}' >&2" for n in range(9)]
    shown = server.call("ctx_batch_execute", commands=commands)
    assert "of output is in" in shown
    assert all(f"FATAL: disk {n}" in shown and f"skipped table {n}" in shown for n in range(9))


def test_a_batch_stores_nothing_of_a_command_that_is_switched_off(server, data):
    assert "4242" in server.call("ctx_batch_execute", commands=["CTX_OFF=1 expr 4241 + 1"])
    assert not list(data.glob("projects/*/outputs/*"))
    server.call("ctx_batch_execute", commands=["expr 4241 + 1"])
    assert list(data.glob("projects/*/outputs/*"))


def test_a_language_may_go_by_its_other_name_and_an_unknown_argument_is_named(server):
    shown = server.call("ctx_execute", language="Bash", code="echo hi", timeout_ms=5, wait_for_previous=True)
    assert shown.startswith("[ctx] exit 0.\nhi\n[ctx] Ignored: timeout_ms. ctx_execute takes language, code, timeout")


def test_the_server_ends_with_its_host_though_the_pipes_stay_open(project):
    host = ["sh", "-c", 'exec 3<&0; "$@" <&3 & echo $! > pid; wait', "sh", *CTX, "mcp"]
    with subprocess.Popen(host, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as parent:
        parent.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert parent.stdout.readline()
        pid = sleeper_pid(project)
        parent.kill()
        eventually(lambda: not running(pid))


def test_source_given_in_brief_has_no_error_lines(server, project):
    (project / "a.py").write_text("".join(f"raise ValueError('error {n}')\n" for n in range(700)), encoding="utf-8")
    assert re.search(r"of output is in ctx:\w+\.\n## ", server.call("ctx_batch_execute", commands=["cat a.py"] * 2))
