import signal
import subprocess
import sys

from support import CTX, handle_in, posix_only

NOISE = "for n in range(900): print('step', n, 'went well')"


def python(source):
    return ("run", "--", sys.executable, "-uc", f"import sys, os, time\n{source}")


def test_a_failure_leads_with_its_status_and_keeps_standard_error(ctx):
    done = ctx(*python(f"{NOISE}\nprint('FATAL', file=sys.stderr)\nsys.exit(3)"), status=3)
    assert done.text.startswith("[ctx] exit 3 (failed).")
    assert done.text.endswith("\nFATAL\n")
    assert ctx("show", handle_in(done.text), "--lines", "500", "--raw").text.strip() == "step 499 went well"


def test_a_small_output_passes_with_its_warning_and_status(ctx):
    done = ctx(*python("print('ok'); print('WARNING: data dropped', file=sys.stderr); sys.exit(1)"), status=1)
    assert done.text.splitlines() == ["ok", "WARNING: data dropped"]


def test_a_program_that_is_not_installed(ctx):
    assert "no-such-checker: command not found" in ctx("run", "--", "no-such-checker", "-x", status=127).errors
    assert "the command is empty" in ctx("run", "--", "", status=127).errors


@posix_only
def test_data_inside_the_command_is_untouched(ctx):
    assert ctx("run", "--", 'n=$(seq 9000); echo "$n" | wc -l').text.strip() == "9000"


@posix_only
def test_a_child_that_holds_the_pipe_does_not_hold_the_reply(ctx, project):
    done = ctx("run", "--", "(while [ ! -e stop ]; do sleep 0.1; done) </dev/null & echo started")
    (project / "stop").touch()
    assert done.text == "started\n"
    assert "left a child running" in done.errors


@posix_only
def test_a_terminated_run_still_gives_its_output(project):
    source = f"{NOISE}\nos.kill(os.getppid(), {int(signal.SIGTERM)})\ntime.sleep(50)"
    done = subprocess.run([*CTX, *python(f"time.sleep(0.3)\n{source}")], capture_output=True, check=False)
    assert done.returncode == 143
    assert done.stdout.startswith(b"[ctx] exit 143 (failed). Digest of 900 lines")


def test_a_missing_file_is_a_clear_error(ctx):
    assert "nothing.log" in ctx("digest", "nothing.log", status=2).errors
