import os
import socket
import sys

import pytest
from support import eventually, posix_only

from ctxsieve.core.errors import CtxError

pytestmark = [posix_only, pytest.mark.usefixtures("sandbox_program")]


def test_writes_stay_in_the_project_and_a_private_folder(run, home, project, temp):
    (project / "way-out").symlink_to(home)
    code = 'touch inside "$TMPDIR/scratch" && echo wrote; touch ../outside way-out/linked 2>/dev/null'
    done = run("shell", code, sandbox=True)
    assert (done.text, done.exit_code) == ("wrote\n", 1)
    assert (project / "inside").exists()
    assert not {"outside", "linked"} & set(os.listdir(home))
    eventually(lambda: not os.listdir(temp))  # the sandbox's own first process may outlive the command by a moment


def test_a_working_folder_outside_the_project_is_read_only(run, home):
    done = run("shell", "pwd; touch here 2>/dev/null", cwd=str(home), sandbox=True)
    assert (done.text, done.exit_code) == (f"{home}\n", 1)


@pytest.mark.parametrize(
    ("sandbox", "network", "connects"), [(True, True, True), (True, False, False), (False, False, True)]
)
def test_the_network_can_be_cut(run, sandbox, network, connects):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; print(socket.socket().connect_ex({server.getsockname()}) == 0)"
        assert run("python", code, sandbox=sandbox, network=network).text == f"{connects}\n"


def test_cancel_reaches_inside(start, project):
    os.mkfifo(project / "held")
    held = os.open(project / "held", os.O_RDONLY | os.O_NONBLOCK)
    run = start("shell", "exec 3>held; trap '' TERM; sleep 500 & echo up; wait", sandbox=True)
    output = run.output()
    assert next(output) == b"up\n"
    output.close()
    assert os.read(held, 1) == b""  # with a writer left, this would raise
    os.close(held)


def test_a_child_that_holds_the_pipe_is_reported(run):
    done = run("shell", "sleep 500 & echo started", sandbox=True)
    assert (done.text, done.exit_code, done.left_child) == ("started\n", 0, True)


def test_a_missing_sandbox_is_a_refusal(start, only, project, temp):
    only(bash="bash")
    with pytest.raises(CtxError, match=r"nothing was run.*is missing"):
        start("shell", ": > ran", sandbox=True)
    assert not (project / "ran").exists()
    assert not os.listdir(temp)


def test_a_sandbox_that_fails_is_a_refusal(start, only, sandbox_program):
    only(**{"bash": "bash", os.path.basename(sandbox_program): "false"})
    with pytest.raises(CtxError, match="does not work here"):
        start("shell", ":", sandbox=True)


@pytest.mark.skipif(sys.platform != "linux", reason="capabilities are Linux's")
def test_even_root_has_no_capabilities(run):
    assert int(run("shell", "grep CapEff /proc/self/status", sandbox=True).text.split()[1], 16) == 0
