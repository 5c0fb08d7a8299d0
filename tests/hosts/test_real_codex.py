"""The real Codex CLI, from `ctx install` to what its model is sent."""

import json
import sys

import pytest
from rig.codex import Codex, script
from rig.host import RIG, call
from rig.pointed import POINTER, PROMPT, RULE, prepare
from rig.remembered import answers
from rig.usage import CACHED, assert_usage_read, compactions
from support import open_store, source

from ctxsieve.core.redaction import MASK

FAILING = "seq -f 'step %g went well' 1200; echo 'FATAL: in the middle'; seq -f 'step %g went well' 1201 2800; exit 3"
PATCH = "*** Begin Patch\n*** Add File: refund.py\n+raise KeyError('amount')\n*** Update File: money.py\n@@\n-    return 1\n+    return 2\n*** End Patch"
# Codex does not otherwise wait for a server that is slow to start.
SETTINGS = ("features.plugins=false", "mcp_servers.ctx.required=true")


@pytest.fixture
def codex(home, project, ctx):
    host = Codex(home)
    ctx("install", "codex", "--yes")
    (home / ".codex/rules").mkdir()
    (home / ".codex/rules/own.rules").write_text('prefix_rule(pattern=["touch"], decision="forbidden")\n', "utf-8")
    prepare(project, ctx)
    return host


def shell(call_id, command):
    return call(call_id, "exec_command", cmd=command, yield_time_ms=30_000, login=False)


def run(command):
    return f"await tools.exec_command({json.dumps(shell('', command)['input'])})"


def test_code_mode_scripts_run_to_their_end_and_the_state_survives_a_compaction(codex, project, data):
    marked = f"*** Begin Patch\n*** Add File: a.py\n+a = 1\n*** Add File: b.py\n+key = '{MASK}'\n*** End Patch"
    seen = codex.play(
        script("big", f"const r = {run(FAILING)}; text(r.output); text('status ' + r.exit_code)"),
        script("denied", f"text({run('touch forbidden')})") | CACHED,
        script("guarded", f"text(await tools.apply_patch({json.dumps(marked)}))"),
        script("patch", f"text(await tools.apply_patch({json.dumps(PATCH)}))"),
        script("run", f"text({run(f'{sys.executable} refund.py')})") | {"tokens": 990_000},
        script("back", "text(await tools.mcp__ctx__ctx_show({handle: '@HANDLE@', grep: 'FATAL'}))"),
        words=[PROMPT],
        settings=SETTINGS,
    )
    assert "tools.mcp__ctx__ctx_execute" in codex.sent(0)
    assert "mcp__ctx__ctx_show" in codex.sent(0)
    assert POINTER in codex.sent(0)
    assert seen["big"].startswith("Script completed")
    assert "status 3" in seen["big"]
    assert "[ctx]" not in seen["big"]
    assert codex.sent(1).count("[ctx] That result was big") == 1
    assert "[ctx] Not written" in seen["guarded"]
    assert "rejected" in seen["denied"]
    assert not any((project / name).exists() for name in ("forbidden", "a.py"))
    assert "A summary." in codex.sent()
    for fact in (RULE, "Changed: money.py, refund.py", "KeyError", "exit 1"):
        assert fact in codex.sent(-2)
    assert "1201: FATAL: in the middle" in seen["back"]
    assert compactions(assert_usage_read(codex, "codex")) == ["summary"]
    with open_store() as store:
        assert not store.db.execute("SELECT 1 FROM results WHERE size != baseline").fetchall()
    assert not (data / "faults.log").exists()


def test_direct_mode_gets_digests_once_from_two_scopes_and_the_state_on_resume(codex, project, data, ctx):
    ctx("install", "codex", "--scope", "project", "--yes")
    (project / "big.py").write_text(source(), encoding="utf-8")
    other = f"mcp_servers.other={{command={json.dumps(sys.executable)},args=[{json.dumps(str(RIG / 'other_server.py'))}],required=true,default_tools_approval_mode='approve',startup_timeout_sec=120}}"
    settings = (*SETTINGS, "model=gpt-5.5", f'projects={{"{project}"={{trust_level="trusted"}}}}')
    seen = codex.play(
        shell("failing", FAILING),
        call("back", "ctx_show", handle="@HANDLE@", lines="1400-1400") | {"namespace": "mcp__ctx"},
        shell("huge", "seq -f 'row %g is fine' 90000"),
        shell("read", "cat big.py"),
        call("rows", "rows", count=600) | {"namespace": "mcp__other"},
        words=[PROMPT],
        settings=(*settings, other),
    )
    assert codex.sent(0).count("Likely code") == 1
    assert "[ctx] exit 3 (failed). Digest of 2,801 lines" in seen["failing"]
    assert "FATAL: in the middle" in seen["failing"]
    assert len(seen["failing"]) < 2000
    assert "1400: step 1399 went well" in seen["back"]
    assert "Codex kept only the start and end" in seen["huge"]
    assert "intact" not in seen["huge"]
    assert source() in seen["read"]
    assert "ERROR: the ledger is out of balance" in seen["rows"]
    assert len(seen["rows"]) < 2000
    assert answers() == ["done"]
    codex.play(words=["resume", "--last", "go on"], settings=settings)
    assert RULE in codex.sent()
    assert_usage_read(codex, "codex")
    assert not (data / "faults.log").exists()
