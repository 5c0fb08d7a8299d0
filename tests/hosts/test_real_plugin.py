"""The repository as a marketplace, in the three real hosts."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest
from rig import apis, claude, codex, copilot, long_work
from rig.host import _offline, call
from rig.pointed import POINTER, PROMPT, prepare
from rig.remembered import answers
from support import ROOT, need

from ctxsieve.core.redaction import MASK

FAILING = "seq -f 'step %g went well' 900; echo 'FATAL: the very end'; (exit 3)"
PLUGIN = "ctxsieve@ctxsieve"


@pytest.fixture
def add_plugin(home, project, ctx, monkeypatch):
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / folder, home / "market" / folder)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    prepare(project, ctx)

    def add(program, verb, env=None):
        for words in (["marketplace", "add", home / "market"], [verb, PLUGIN]):
            command = [*_offline(), program, "plugin", *words]
            subprocess.run(command, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL, check=True)

    return add


def check(host, seen, data, name):
    assert host.sent(0).count(POINTER) == 1
    assert "[ctx] exit 3 (failed). Digest of 901 lines" in seen["failing"]
    assert "450: step 450 went well" in seen["back"]
    assert answers() == ["done"]
    assert [folder.name for folder in (data / "fired").iterdir()] == [name]
    assert not (data / "faults.log").exists()


def test_claude_code(add_plugin, home, data, ctx, monkeypatch):
    host = claude.Claude(home)
    show = "mcp__plugin_ctxsieve_ctx__ctx_show"
    add_plugin(host.program, "install")
    turns = claude.shell("failing", FAILING), call("back", show, handle="@HANDLE@", lines="450-450")
    check(host, host.play(*turns, prompt=PROMPT, allowed=["Bash", show]), data, "claude-code")
    assert show in apis.tools(host.main_requests()[0])

    monkeypatch.setenv("PATH", os.defpath)  # which has no ctx
    seen = host.play(claude.shell("plain", "seq -f 'step %g went well' 900"), prompt="/ctxsieve:search red herring")
    assert "show the best passages" in host.sent()
    assert "ARGUMENTS: red herring" in host.sent()
    assert "step 450 went well" in seen["plain"]


def test_claude_codes_powershell_tool(add_plugin, home):
    need("pwsh")
    host = claude.Claude(home)
    add_plugin(host.program, "install")
    seen = host.play(
        claude.powershell("noise", '1..900 | % { "step $_ went well" }'),
        claude.powershell("guarded", f"Set-Content key.py '{MASK}'"),
        allowed=["PowerShell"],
        env=claude.WITH_POWERSHELL,
    )
    assert seen["noise"].startswith("[ctx] exit 0. Digest of 900 lines")
    assert "[ctx] Not written" in seen["guarded"]


@pytest.mark.parametrize("is_also_installed", [False, True])
def test_claude_codes_history_is_swept_once(add_plugin, home, project, ctx, is_also_installed):
    host = claude.Claude(home)
    add_plugin(host.program, "install")
    if is_also_installed:
        ctx("install", "claude-code")
    work = long_work.work(project, "Read", "Write", "Bash", "file_path", full=990_000)
    host.play(*work, prompt=long_work.PROMPT, allowed=["Bash", "Read", "Write"])
    long_work.assert_swept(host.requests()[-1])
    assert json.loads(ctx("stats", "--json").text)["conversation"]["sources"]["history"]["calls"] == 1


def test_codex(add_plugin, home, data):
    host = codex.Codex(home)
    add_plugin(host.program, "add")
    seen = host.play(
        call("failing", "exec_command", cmd=FAILING, yield_time_ms=30_000, login=False),
        call("back", "ctx_show", handle="@HANDLE@", lines="450-450") | {"namespace": "mcp__ctx"},
        words=[PROMPT],
        settings=["model=gpt-5.5", "mcp_optional_startup_grace_ms=120000"],
    )
    check(host, seen, data, "codex")
    assert "ctx_show" in apis.tools(host.main_requests()[0])
    assert all(f"source-command-{path.stem}" in host.sent(0) for path in (ROOT / "plugin/commands").iterdir())


def test_copilot_cli(add_plugin, home, project, data):
    host = copilot.Copilot(home)
    add_plugin(host.program, "install", host.env)
    seen = host.play(
        copilot.shell("failing", FAILING),
        call("back", "ctx-ctx_show", handle="@HANDLE@", lines="450-450"),
        call("found", "ctx-ctx_find", query="round_cents"),
        call("guarded", "create", path=str(project / "key.py"), file_text=f"key = '{MASK}'"),
        prompt=PROMPT,
    )
    check(host, seen, data, "copilot-cli")
    assert "[ctx] Not written" in seen["guarded"]
    assert POINTER in seen["found"]  # though the server starts in the plugin's folder
