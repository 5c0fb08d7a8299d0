"""What a person expects of any command: help, completion, plain text, and a quiet end."""

import signal
import socket
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from support import CTX, eventually, files_under, log, need, posix_only, started

from ctxsieve import __version__
from ctxsieve.cli import app

NAMES = app.ctx.list_commands(click.Context(app.ctx))


def test_version_and_a_misspelt_command(ctx):
    assert ctx("--version").text.strip() == f"ctxsieve, version {__version__}"
    assert "'show'" in ctx("shwo", status=2).errors


@pytest.mark.parametrize("name", NAMES)
def test_every_command_and_option_is_explained(name):
    command = app.load_command(name)
    assert [option.name for option in command.params if isinstance(option, click.Option) and not option.help] == []
    shown = CliRunner().invoke(app.ctx, [name, "-h"])
    assert (shown.exit_code, bool(command.help)) == (0, True)
    assert shown.output.isascii()  # it is printed in the console's code page


def test_the_overview_is_whole_and_loads_no_command():
    done = subprocess.run([CTX[0], "-X", "importtime", *CTX[1:], "--help"], capture_output=True, check=True)
    assert all(f"\n  {name} ".encode() in done.stdout for name in NAMES)
    assert done.stderr.count(b" ctxsieve.cli.") == 1


COMPLETING = {
    "bash": 'eval "$(_CTX_COMPLETE=bash_source ctx)"; COMP_WORDS=({}); COMP_CWORD={}; _ctx_completion ctx; echo $COMPREPLY',
    "zsh": 'compdef() {{ }}; compadd() {{ echo $completions }}; _describe() {{ echo $completions_with_descriptions }}; eval "$(_CTX_COMPLETE=zsh_source ctx)"; words=({}); CURRENT=$(({} + 1)); _ctx_completion',
    "fish": "_CTX_COMPLETE=fish_source ctx | source; complete -C '{}'",
}


@posix_only
@pytest.mark.parametrize("shell", COMPLETING)
def test_completion_in_the_real_shell(shell, home, monkeypatch):
    program = need(shell)
    (home / "ctx").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m ctxsieve "$@"\n', encoding="utf-8")
    (home / "ctx").chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    if shell == "bash" and subprocess.call([program, "-c", "complete -o nosort x"]):
        pytest.skip("click needs bash 4.4")
    for typed, wanted in (("ctx unin", "uninstall"), ("ctx install gem", "gemini-cli"), ("ctx show --gr", "--grep")):
        line = COMPLETING[shell].format(typed, typed.count(" "))
        assert subprocess.run([program, "-c", line], capture_output=True, check=False).stdout.startswith(
            wanted.encode()
        )


@posix_only
@pytest.mark.parametrize("arguments", [["--help"], ["stats"], ["digest", "coloured.log"], ["show", "ctx:0000000"]])
def test_nothing_is_coloured_on_a_terminal(project, monkeypatch, arguments):
    import pty

    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    (project / "coloured.log").write_text(log(word="\x1b[31mrequest\x1b[0m"), encoding="utf-8")
    reader, terminal = pty.openpty()
    with subprocess.Popen([*CTX, *arguments], stdout=terminal, stderr=terminal), open(reader, "rb", 0) as screen:
        open(terminal, "wb").close()
        shown = b""
        try:
            while chunk := screen.read(4096):
                shown += chunk
        except OSError:
            pass  # Linux's end of input on a terminal
    assert shown
    assert b"\x1b" not in shown


def test_a_reader_that_closes_the_pipe_ends_it_quietly(ctx):
    with started("show", ctx.store(log(9000)), "--raw") as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_closed_streams_are_no_error(data):
    assert subprocess.call(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *CTX, "digest"]) == 0
    assert not (data / "faults.log").exists()


@posix_only
def test_ctrl_c_ends_it_quietly_and_leaves_no_partial_output(data):
    with started("digest") as process:
        process.stdin.write(log(80_000).encode())  # more than one block, so a part of it reaches the disk
        eventually(lambda: list(data.glob("projects/*/incoming/*")))
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert not [file for file in files_under(data) if file.parent.name in ("incoming", "outputs")]


@posix_only
def test_ctrl_c_does_not_wait_for_a_silent_site():
    with socket.create_server(("127.0.0.1", 0)) as site:
        url = f"http://127.0.0.1:{site.getsockname()[1]}"
        with started("fetch", url) as process, site.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=45) == 130  # the fetch itself would give up only after a minute
            assert process.stderr.read() == b""


def test_ctrl_c_while_it_loads_is_quiet_too():
    interrupt = "import sys; sys.addaudithook(lambda e, a: e == 'import' and a[0] == 'click' and exec('raise KeyboardInterrupt')); "
    done = subprocess.run([*CTX[:-1], interrupt + CTX[-1], "stats"], capture_output=True, check=False)
    assert (done.stderr, done.returncode) == (b"", 130)


def test_a_pattern_reaches_the_command_as_typed(ctx, project):
    (project / "a.txt").touch()
    assert (
        ctx("run", "--", sys.executable, "-c", "import sys; print(*sys.argv[1:])", "*.txt", "~").text.strip()
        == "*.txt ~"
    )


def test_the_plugins_folder_is_a_marketplace(ctx):
    assert Path(ctx("plugin").text.strip(), ".claude-plugin/marketplace.json").is_file()
