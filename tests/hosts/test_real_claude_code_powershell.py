"""The real Claude Code, with its PowerShell and Monitor tools."""

import json
import sys

import pytest
from rig.claude import WITH_POWERSHELL, Claude, powershell
from rig.host import call
from rig.planned import Planned, entry
from support import configure, need, open_store, source

from ctxsieve.core import launcher
from ctxsieve.memory import log

CTX_RUN = f"{sys.executable} -m ctxsieve run --"


@pytest.fixture
def claude(home, ctx):
    need("pwsh")
    host = Claude(home)
    ctx("install", "claude-code")
    return host


def change_settings(home, change):
    file = home / ".claude/settings.json"
    change(settings := json.loads(file.read_bytes()))
    file.write_text(json.dumps(settings), encoding="utf-8")


def test_powershell_gets_the_sieve_memory_the_guards_and_its_rules(claude, home, project, data, folding):
    change_settings(home, lambda settings: settings["permissions"].update(deny=["PowerShell(Remove-Item *)"]))
    planned = Planned(project)
    planned.write("Docs/Memory_Ledger.md", entry("Began."))
    configure(project, "[blueprint]\nhooks = true\n")
    big = planned.write("big.py", source())
    seen = claude.play(
        powershell("moved", r"""1..9000 | % { "step $_ went well" }; 'FATAL: the end'; Set-Content .\made.txt x"""),
        call("back", "mcp__ctx__ctx_show", handle="@HANDLE@", lines="450-450"),
        powershell("failing", f"{sys.executable} -m unittest absent"),
        call("fold", "Read", file_path=str(big)),
        powershell("write", "@'\nprint('all gone')\n'@ | Set-Content .\\big.py"),
        powershell("ledger", r"Clear-Content Docs\Memory_Ledger.md"),
        powershell("wrapped", f"$out = & {CTX_RUN} rm big.py"),
        call("monitor", "Monitor", command=f"{CTX_RUN} rm big.py", description="watch", timeout_ms=5000),
        call("tool", "mcp__ctx__ctx_execute", language="shell", code="rm big.py"),
        allowed=["PowerShell", "Bash", "Monitor", "Read", "mcp__ctx"],
        env=WITH_POWERSHELL,
    )
    assert seen["moved"].startswith("[ctx] exit 0. Digest of 9,001 lines")
    assert "FATAL: the end" in seen["moved"]
    assert "450: step 450 went well" in seen["back"]
    with open_store() as store:
        assert [each.subject for each in log.select(store, "kind = ?", log.CHANGED)] == ["made.txt"]
        assert [each.status for each in log.select(store, "kind = ?", log.ERROR)] == ["exit 1"]
    assert "lines of big.py that you have not seen" in seen["write"]
    assert "append-only" in seen["ledger"]
    for name in ("wrapped", "monitor", "tool"):
        assert "denied by the rule PowerShell(Remove-Item *)" in seen[name]
    assert big.read_text(encoding="utf-8") == source()
    assert not (data / "faults.log").exists()


def test_the_line_for_windows_works_where_the_host_gives_it_to_powershell(claude, home):
    line = launcher.line_for(launcher.EITHER, launcher.argv("hook", "claude-code"))
    hook = {"type": "command", "command": line, "shell": "powershell"}
    change_settings(home, lambda settings: settings.update(hooks={"PostToolUse": [{"hooks": [hook]}]}))
    noise = powershell("noise", '1..900 | % { "step $_ went well" }')
    seen = claude.play(noise, allowed=["PowerShell"], env=WITH_POWERSHELL)
    assert seen["noise"].startswith("[ctx] exit 0. Digest of 900 lines")
