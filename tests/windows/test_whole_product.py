"""ctx on Windows from end to end, in a project whose path has a space and is not ASCII."""

import json
import subprocess
import sys

import pytest
from rig.client import serve
from support import bash, event, handle_in, log, windows_only

from ctxsieve.core import launcher
from ctxsieve.doctor import probe

pytestmark = windows_only


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    (folder := home / "my café 도구").joinpath(".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


def test_from_install_to_uninstall(ctx, home, project, data):
    ctx("install", "claude-code", "--statusline")
    settings = json.loads((home / ".claude/settings.json").read_bytes())
    hook = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    assert hook == launcher.line_for(launcher.EITHER, launcher.argv("hook", "claude-code"))
    assert settings["statusLine"]["command"] == launcher.line_for(launcher.EITHER, launcher.argv("statusline"))

    output = (log() + "ERROR: 파일 없음\n").replace("\n", "\r\n")
    shown = ctx.replaced(bash(r".\build.ps1", output, tool_name="PowerShell"))["stdout"]
    assert "ERROR: 파일 없음" in shown
    ctx.hook(bash(r"Set-Content .\src\made.txt x", "", tool_name="PowerShell"))
    restored = ctx.hook(event("SessionStart", source="compact"))["hookSpecificOutput"]["additionalContext"]
    assert "src/made.txt" in restored

    (project / "größe.txt").write_bytes("Größe: 12 kB\r\n".encode("cp1252"))
    (project / "cart.py").write_text("def refund_payment():\r\n    return 1\r\n", encoding="utf-8")
    entry = json.loads((home / ".claude.json").read_bytes())["mcpServers"]["ctx"]
    with serve([entry["command"], *entry["args"]]) as server:
        assert "100: " in server.call("ctx_show", handle=handle_in(shown), lines="100")
        assert "파일 없음" in server.call("ctx_search", queries=["파일"])
        assert "cart.py" in server.call("ctx_find", query="refund_payment")
        failed = server.call("ctx_execute", language="python", code="print('é 도구'); exit(3)", fails=True)
        assert failed.startswith("[ctx] exit 3")
        assert "é 도구" in failed
        read = server.call("ctx_execute_file", path="größe.txt", language="python", code="print(FILE_CONTENT)")
        assert "Größe: 12 kB" in read
        server.call("ctx_purge", confirm=True, scope="project")
        server.call("ctx_show", handle=handle_in(shown), fails=True)

    ctx("uninstall", "claude-code")
    assert not (home / ".claude").exists()
    assert not (data / "faults.log").exists()


def test_ctx_run_gets_utf8_from_python_and_reads_the_code_page_of_others(ctx):
    code = "import sys; print('é 도구'); sys.exit(3)"
    assert "é 도구" in ctx("run", "--", sys.executable, "-c", code, status=3).text
    assert "café" in ctx("digest", stdin="café\r\n".encode("cp1252")).text


def test_ctx_run_finds_a_batch_file(ctx, project):
    (project / "tool.cmd").write_text("@echo got %1\r\n@exit /b 4\r\n", encoding="utf-8")
    assert "got this" in ctx("run", "--", "tool", "this", status=4).text


def test_the_line_for_cmd_works_and_is_silent_without_ctx(project):
    assert probe.failure_of(launcher.hook_line("kimi", on_windows=launcher.CMD), str(project)) == ""
    line = launcher.line_for(launcher.CMD, [str(project / "gone.exe"), "hook", "kimi"])
    done = subprocess.run(line, shell=True, input=b"{}", capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
