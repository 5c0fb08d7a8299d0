"""The lines that an install writes on Windows, run by the real PowerShell."""

import json
import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support import bash, log, need, posix_only

from ctxsieve.core import launcher
from ctxsieve.doctor import probe
from ctxsieve.hosts.registry import HOSTS

pytestmark = posix_only  # a script stands in for python.exe


@pytest.fixture
def python(home, monkeypatch):
    """Lines are written as on Windows, for a Python whose path needs quoting."""
    program = home / "O'Neil’s $tools #1 (도구)" / "python"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', encoding="utf-8")
    program.chmod(0o755)
    monkeypatch.setattr(launcher, "PYTHON", (str(program), *launcher.PYTHON[1:]))
    monkeypatch.setattr(launcher, "os", SimpleNamespace(name="nt", path=os.path))
    return program


def hook_line(host):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        texts = {edit.file: edit.add("") for edit in HOSTS[host].edits_for(None)}
    found = (command for file, text in texts.items() for command in probe.commands(file, text, host))
    return next(command for command in found if isinstance(command, str))


def run(shell, line, stdin=""):
    options = ["-NoProfile", "-NonInteractive"] if shell == "pwsh" else []
    command = [need(shell), *options, "-c", line]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("shell", ["pwsh", "bash"])
def test_claude_codes_lines_work_in_either_shell_and_are_silent_without_ctx(python, shell):
    line = hook_line("claude-code")
    payload = json.dumps(bash("make", log() + "ERROR: 파일 없음\n"), ensure_ascii=False)
    reply = json.loads(run(shell, line, payload))
    assert "ERROR: 파일 없음" in reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    assert run(shell, launcher.status_line(), payload).startswith("ctx: saved")

    python.write_text("#!/bin/sh\necho 'No module named ctxsieve' >&2; exit 1\n", encoding="utf-8")
    assert run(shell, line) == ""
    python.unlink()
    assert run(shell, line) == ""


def test_cursors_line_takes_the_payload_from_a_pipeline_and_is_silent_without_ctx(python, home):
    (home / "payload.json").write_text('{"ctx": "probe"}', encoding="utf-8")
    as_cursor_runs_it = f"Get-Content '{home}/payload.json' -Raw | & {{ $input | {hook_line('cursor')} }}"
    assert json.loads(run("pwsh", as_cursor_runs_it)) == {"ctx": "alive"}
    assert probe.failure_of(hook_line("cursor"), str(home)) == ""
    python.unlink()
    assert run("pwsh", as_cursor_runs_it) == ""


def test_the_line_of_the_other_hosts_that_use_powershell(python, home):
    need("pwsh")
    line = hook_line("codex")
    # Codex asks the user to trust a hook again if its line changes.
    assert line.endswith(f"'-E' '-P' '-c' '{launcher.ENTRY}' 'hook' 'codex' }} catch {{}}; exit 0")
    assert probe.failure_of(line, str(home)) == ""
    python.unlink()
    assert run("pwsh", line) == ""
