"""The exit trap in real shells, set up as the host sets them up."""

import shlex
import subprocess

import pytest
from support import event, need, posix_only

pytestmark = posix_only
NOISE = "seq -f 'step %g went well' 900"
RAW = "".join(f"step {n} went well\n" for n in range(1, 901))


@pytest.fixture(params=["bash", "zsh"])
def run(request, ctx, home):
    shell = need(request.param)
    env_file = home / "env.sh"
    for _ in range(2):
        ctx.hook(event("SessionStart"), env={"CLAUDE_ENV_FILE": str(env_file), "SHELL": shell})
    assert env_file.read_text(encoding="utf-8").count("__ctx_exit()") == 1

    def run(command, capture="claude-0/p/s1/tasks/a.output", mode="a", announce=True, before=""):
        if announce:
            ctx.hook(event("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t1"))
        (path := home / capture).parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        line = f"{before}true && {env_file.read_text(encoding='utf-8')}: && eval {shlex.quote(command)} && pwd -P >| /dev/null"
        with path.open(mode + "b") as file:
            status = subprocess.call([shell, "-c", line], stdout=file, stderr=file, stdin=subprocess.DEVNULL)
        return status, path.read_text(encoding="utf-8")

    return run


def test_the_status_stands_however_the_command_ends(run):
    for ending, status in (("exit 3", 3), ("false", 1), ("set -eux; exit 9", 9), ('echo "it\'s"; false', 1)):
        got, seen = run(f"{NOISE}; {ending}")
        assert got == status
        assert seen.startswith(f"[ctx] exit {status} (failed).")
        assert "ShellExit" not in seen


def test_it_does_nothing_where_it_is_unsure(run):
    failing = f"{NOISE}; exit 3"
    assert run(failing, announce=False) == (3, RAW)
    assert run(failing, capture="mine/p/s1/tasks/a.output") == (3, RAW)
    assert run(failing, mode="w") == (3, RAW)
    assert run(NOISE) == (0, RAW)
    assert run(f"export CTX_OFF=1; {failing}") == (3, RAW)


def test_the_hosts_file_may_lie_under_another_conversations_id(run, data):
    assert run(f"{NOISE}; exit 3", capture="claude-0/p/another/tasks/a.output")[1].startswith("[ctx] exit 3")
    assert not (data / "faults.log").exists()


def test_another_conversations_file_is_untouched_if_the_command_itself_opens_it(run, home):
    (theirs := home / "claude-0/p/another/tasks/b.output").parent.mkdir(parents=True)
    assert run(f"exec >>{theirs} 2>&1; {NOISE}; exit 3") == (3, "")
    assert theirs.read_text(encoding="utf-8") == RAW


def test_the_doctor_warns_once_the_hosts_file_was_not_recognised(run, ctx):
    run(f"exec >>own; {NOISE}; exit 3")
    assert "got no digest" not in ctx("doctor").text
    run(f"{NOISE}; exit 3", capture="somewhere/new.txt")
    assert "a failing command got no digest" in ctx("doctor").text


def test_a_commands_own_files_are_untouched(run, project):
    for opening in ("exec >>own", "exec >own 2>&1", "exec 9>own; exec >&9"):
        (project / "own").unlink(missing_ok=True)
        assert run(f"{opening}; {NOISE}; exit 3") == (3, "")
        assert (project / "own").read_text(encoding="utf-8") == RAW


def test_an_earlier_trap_still_runs(run):
    assert "theirs" in run("exit 3", before="trap 'echo theirs' EXIT; ")[1]


def test_if_the_host_does_not_deliver_the_rewrite_the_trap_switches_itself_off(run, ctx):
    failing = f"{NOISE}; exit 3"
    run(failing)
    lost = event(
        "PostToolUseFailure", tool_name="Bash", tool_input={"command": failing}, tool_use_id="t1", error="Exit code 3"
    )
    assert "whole output of this command is in ctx:" in ctx.hook(lost)["hookSpecificOutput"]["additionalContext"]
    assert run(f"{NOISE}; exit 4") == (4, RAW)


def test_it_stays_off_where_the_self_test_fails(ctx, home, data):
    (home / "bash").symlink_to(need("sh"))
    if subprocess.call([home / "bash", "-c", '[ -n "$BASH_VERSION" ]']) == 0:
        pytest.skip("sh is bash here")
    ctx.hook(event("SessionStart"), env={"CLAUDE_ENV_FILE": str(home / "env.sh"), "SHELL": str(home / "bash")})
    assert not (home / "env.sh").exists()
    assert "self-test failed" in (data / "faults.log").read_text(encoding="utf-8")
