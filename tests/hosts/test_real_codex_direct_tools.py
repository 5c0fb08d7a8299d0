"""`ctx install codex --direct-tools` on the real Codex CLI, whose default model is in code mode."""

import json
import sys

from rig.codex import Codex, script
from rig.host import RIG, call

FAILING = "seq -f 'step %g went well' 1200; echo 'FATAL: in the middle'; seq -f 'step %g went well' 1201 1500; exit 3"
OTHER = f"""[mcp_servers.my-rows]
command = {json.dumps(sys.executable)}
args = [{json.dumps(str(RIG / "other_server.py"))}]
required = true
startup_timeout_sec = 120
default_tools_approval_mode = "approve"
"""


def test_results_are_digested_rules_hold_and_scripts_keep_only_ctxs_tools(home, project, data, ctx):
    codex = Codex(home)
    (home / ".codex/rules").mkdir(parents=True)
    (home / ".codex/rules/own.rules").write_text('prefix_rule(pattern=["touch"], decision="forbidden")\n', "utf-8")
    (home / ".codex/config.toml").write_text(OTHER, encoding="utf-8")
    ctx("install", "codex", "--direct-tools")
    seen = codex.play(
        call("failing", "exec_command", cmd=FAILING, yield_time_ms=30_000, login=False),
        script("back", "text(await tools.mcp__ctx__ctx_show({handle: '@HANDLE@', lines: '700'}))"),
        call("rows", "rows", count=600) | {"namespace": "mcp__my_rows"},
        call("denied", "exec_command", cmd="touch forbidden", login=False),
        script(
            "cost",
            "text([typeof tools.exec_command, typeof tools.apply_patch, typeof tools.mcp__my_rows__rows].join())",
        ),
        settings=("features.plugins=false", "mcp_servers.ctx.required=true"),
    )
    assert "[ctx] exit 3 (failed). Digest of 1,501 lines" in seen["failing"]
    assert "FATAL: in the middle" in seen["failing"]
    assert "700: step 700 went well" in seen["back"]
    assert "ERROR: the ledger is out of balance" in seen["rows"]
    assert len(seen["failing"]) + len(seen["rows"]) < 3000
    assert "rejected" in seen["denied"]
    assert not (project / "forbidden").exists()
    assert "undefined,undefined,undefined" in seen["cost"]
    assert not (data / "faults.log").exists()
