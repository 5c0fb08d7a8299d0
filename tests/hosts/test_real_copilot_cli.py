"""The real Copilot CLI, from `ctx install` to what its model is sent."""

import json
import sys

import pytest
from rig import apis
from rig.copilot import Copilot, shell
from rig.host import RIG, call
from rig.pointed import POINTER, PROMPT, RULE, prepare
from rig.remembered import answers
from rig.usage import CACHED, assert_usage_read, compactions
from support import open_store

from ctxsieve.core.redaction import MASK


@pytest.fixture
def copilot(home, project, ctx):
    host = Copilot(home)
    prepare(project, ctx)
    return host


def test_digests_arrive_once_beside_a_second_scope_and_claude_codes_hooks(copilot, home, project, data, ctx):
    ctx("install", "copilot-cli", "--yes")
    ctx("install", "copilot-cli", "claude-code", "--scope", "project", "--yes")
    other = {"mcpServers": {"other": {"command": sys.executable, "args": [str(RIG / "other_server.py")]}}}
    seen = copilot.play(
        shell("medium", "seq -f 'step %g went well' 800"),
        shell("failing", "seq -f 'step %g went well' 9000; echo 'FATAL: the very end'; (exit 3)"),
        call("back", "ctx-ctx_show", handle="@HANDLE@", lines="4000-4000"),
        call("rows", "other-rows", count=1200),
        shell("denied", "touch forbidden"),
        call("guarded", "create", path=str(project / "key.py"), file_text=f"key = '{MASK}'"),
        call("task", "task", agent_type="general-purpose", name="aide", prompt="Never use tabs.", description="Look"),
        prompt=PROMPT,
        flags=["--deny-tool", "shell(touch)", "--additional-mcp-config", json.dumps(other)],
    )
    assert {"ctx-ctx_show", "ctx-ctx_execute"} <= {*apis.tools(copilot.main_requests()[0])}
    assert copilot.sent(0).count(POINTER) == 1
    assert seen["medium"].startswith("[ctx] exit 0. Digest of 800 lines")
    assert seen["failing"].startswith("[ctx] exit 3 (failed). Digest of 9,001 lines")
    assert "FATAL: the very end" in seen["failing"]
    assert seen["failing"].endswith("completed with exit code 3>")
    assert "4000: step 4000 went well" in seen["back"]
    assert "ERROR: the ledger is out of balance" in seen["rows"]
    assert "denied" in seen["denied"]
    assert "[ctx] Not written" in seen["guarded"]
    assert not any((project / name).exists() for name in ("forbidden", "key.py"))
    assert copilot.sent(-2).count("Big results may reach you as digests with a ctx: handle") == 1
    assert answers() == ["done"]
    assert "tabs" not in ctx("recall").text
    assert_usage_read(copilot, "copilot-cli")
    assert [folder.name for folder in (data / "fired").iterdir()] == ["copilot-cli"]
    with open_store() as store:
        assert store.db.execute("SELECT count(*) FROM results WHERE handle IS NOT NULL").fetchone()[0] == 3
        assert store.db.execute("SELECT count(DISTINCT session) FROM accounts").fetchone()[0] == 1
    assert not (data / "faults.log").exists()


def test_in_project_scope_the_state_follows_a_compaction_and_continue(copilot, project, data, ctx):
    ctx("install", "copilot-cli", "--scope", "project", "--yes")
    copilot.play(
        call("write", "create", path=str(project / "refund.py"), file_text="raise KeyError('amount')\n"),
        shell("run", f"{sys.executable} refund.py") | {"tokens": 990_000},
        shell("next", "echo next") | CACHED,
        shell("last", "echo last"),
        prompt=PROMPT,
    )
    assert "ctx-ctx_show" in apis.tools(copilot.main_requests()[0])
    assert "are deferred" not in copilot.sent(0)
    assert "A summary." in copilot.sent()
    for fact in (RULE, "Changed: refund.py", "KeyError"):
        assert fact in copilot.sent()
    copilot.play(flags=["--continue"])
    assert copilot.sent().count("Changed: refund.py") == 2
    assert compactions(assert_usage_read(copilot, "copilot-cli")) == ["summary"]
    assert not (data / "faults.log").exists()
