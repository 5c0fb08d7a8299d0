"""What passes through the proxy, and how it and its server end."""

import json
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner
from rig.proxied import ECHO, block, proxy
from support import CTX, eventually, log, posix_only, running

from ctxsieve.cli.proxy import proxy as command

STUBBORN = "import os, signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(os.getpid(), flush=True); time.sleep(200)"


def python(code):
    return [sys.executable, "-c", code]


def test_every_other_line_passes_byte_for_byte_in_both_directions(ctx):
    big = json.dumps({"content": [block(log())]})
    lines = [
        b'{ "jsonrpc":"2.0", "id":1, "method":"x/unknown", "n": 1.10 }\r\n',
        '{"method": "notifications/값"}\n'.encode(),
        b"not json \xff\x00\x1a\n\n",
        b'[{"id": 2, "method": "tools/call"}]\n',
        b'{"id": 3, "method": "tools/call"}\n',  # which comes back as a request of the server's, with the same id
        f'{{"id": "3", "result": {big}}}\n'.encode(),
        f'{{"id": 3, "error": {big}}}\n'.encode(),
        b'{"id": 4, "method": "tools/call"}\n{"method": "notifications/cancelled", "params": {"requestId": 4}}\n',
        f'{{"id": 4, "result": {big}}}\n'.encode(),
        b"[" * 100_000 + b"x" * 3_000_000 + b"\n",
        b"no line end",
    ]
    cat = python("import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)")
    assert ctx("proxy", "--", *cat, stdin=b"".join(lines)).stdout == b"".join(lines)


def test_a_request_of_the_servers_does_not_close_the_call_with_its_id():
    ping = '{"id": 1, "method": "ping"}\n'
    raw = ping + json.dumps({"id": 1, "result": {"content": [block(log())]}}) + "\n"
    with proxy() as server:
        server.send({"id": 1, "method": "tools/call", "params": {"name": "rows", "_meta": {"raw": raw}}})
        assert server.line() == ping.encode()
        assert b"[ctx] Digest" in server.line()


def test_arguments_environment_errors_and_status_are_passed_on(ctx):
    code = "import os, sys; print(sys.argv[1:], os.environ['MINE'], file=sys.stderr); sys.exit(7)"
    done = ctx("proxy", "--", *python(code), "--", "--host=x", "a b", "*", "", status=7, env={"MINE": "1"})
    assert (done.text, done.errors.strip()) == ("", "['--', '--host=x', 'a b', '*', ''] 1")
    assert "cannot run no-such-server" in ctx("proxy", "--", "no-such-server", status=127).errors


def test_the_last_reply_of_a_server_that_exits_is_still_shortened():
    with proxy() as server:
        result = server.ask("tools/call", name="rows", _meta={"result": {"content": [block(log())]}, "exit": 5})
        assert result["content"][0]["text"].startswith("[ctx] ")
        assert server.process.wait(60) == 5


def test_a_slow_call_is_answered_after_the_input_has_ended(ctx):
    call = {"id": 1, "method": "tools/call", "params": {"_meta": {"result": {}, "sleep": 4}}}
    assert json.loads(ctx("proxy", "--", *ECHO, stdin=json.dumps(call) + "\n").text)["id"] == 1


def test_it_ends_with_the_server_though_the_servers_child_holds_the_pipe():
    code = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'input()'], stdin=0, stdout=1, stderr=subprocess.DEVNULL)"
    with proxy(command=python(code)) as server:
        assert server.process.wait(60) == 0


@pytest.mark.parametrize("how", ["end of input", "terminate", "kill"])
def test_a_stubborn_server_ends_with_the_proxy(how):
    if (how, sys.platform) == ("kill", "darwin"):
        pytest.skip("macOS cannot tie a child to its parent")
    with proxy(command=python(STUBBORN), stderr=subprocess.PIPE) as server:
        assert server.line()
        process = server.process
        {"end of input": process.stdin.close, "terminate": process.terminate, "kill": process.kill}[how]()
        reader = threading.Thread(target=process.stderr.read, daemon=True)  # it ends once neither holds the pipe
        reader.start()
        eventually(lambda: not reader.is_alive())


@posix_only
def test_a_signal_reaches_the_server_and_its_death_by_one_is_passed_on():
    with proxy(command=python("import os, time; print(os.getpid(), flush=True); time.sleep(200)")) as server:
        pid = int(server.line())
        server.process.terminate()
        assert server.process.wait(60) == -signal.SIGTERM
        eventually(lambda: not running(pid))


def test_it_starts_without_the_command_line_library():
    done = subprocess.run(
        [CTX[0], "-X", "importtime", *CTX[1:], "proxy", "--", *python("")], capture_output=True, input=b"", check=True
    )
    assert b"ctxsieve.proxy.calls" in done.stderr
    assert b"click" not in done.stderr
    assert b"sqlite" not in done.stderr


def test_a_command_is_required():
    assert "Missing argument" in CliRunner().invoke(command, ["--host", "kimi"]).output
