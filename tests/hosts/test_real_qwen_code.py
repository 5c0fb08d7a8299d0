"""The real Qwen Code, from `ctx install` to what its model is sent."""

import sys

from rig import apis
from rig import shop_story as story
from rig.host import KEY, RIG, RealHost, call, installed, recent_node
from rig.remembered import HookSpy, answers
from rig.usage import CACHED, assert_usage_read, compactions

from ctxsieve.core.redaction import MASK

# The host does not wait for the hook that follows a compaction, so the conversation does.
WAIT = """
import glob, sqlite3, sys, time
store = sqlite3.connect(glob.glob(sys.argv[1] + "/projects/*/store.db")[0], timeout=60)
while not store.execute("SELECT 1 FROM events WHERE kind = 'snapshot'").fetchone():
    time.sleep(0.1)
"""


def shell(call_id, command):
    return call(call_id, "run_shell_command", command=command)


def test_tools_pointers_one_hint_and_the_state_after_a_compaction(home, project, data, ctx):
    program = [recent_node(), installed("qwen-code", ".bin/qwen")]
    other = {"command": sys.executable, "args": [str(RIG / "other_server.py")], "alwaysLoadTools": True}
    settings = {
        "security": {"auth": {"selectedType": "openai"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "memory": {"enableManagedAutoMemory": False},
        "model": {"generationConfig": {"contextWindowSize": 1_000_000}},
        "mcpServers": {"other": other},
        "permissions": {"deny": ["Bash(touch *)"]},
    }
    story.write(home / ".qwen/settings.json", settings)
    story.write(home / "wait.py", WAIT)
    story.prepare(project, ctx)
    ctx("install", "qwen-code")
    spy = HookSpy(home, home / ".qwen/settings.json")
    qwen = RealHost(home)
    turns = [
        shell("suite", story.SUITE) | CACHED,
        call("big", "mcp__other__rows", count=300),  # not a command: under load the host can lose a quick one's output
        call("again", "mcp__other__rows", count=301),
        call("run", "mcp__ctx__ctx_execute", language="shell", code="seq -f 'row %g is fine' 9000"),
        call("line", "mcp__ctx__ctx_show", handle="@HANDLE@", lines="4500-4500"),
        call("write", "write_file", file_path=str(project / "new.txt"), content=f"key = {MASK}"),
        shell("denied", "touch made"),
        {**shell("full", "echo full"), "tokens": 900_000},
        shell("wait", f"{sys.executable} {home / 'wait.py'} {data}"),
        shell("last", "echo last"),
    ]
    env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "@URL@/v1", "OPENAI_MODEL": "mock"}
    aside = {"text": story.SUMMARY, "tokens": 900_000}
    seen = qwen.run(
        [*program, "--yolo", "-p", story.PROMPT],
        turns,
        env,
        aside=aside,
        asks_for_summary=r"^(?!.*A summary).*state_snapshot",
    )

    assert {"mcp__ctx__ctx_show", "mcp__ctx__ctx_execute"} <= set(apis.tools(qwen.main_requests()[0]))
    assert story.POINTER in qwen.sent(0)
    assert "Big tool output fills the context" in qwen.sent(0)
    assert "row 000150 synced" in seen["big"]
    assert "[ctx] That result was big" in seen["big"]
    assert "[ctx]" not in seen["again"]
    assert "row 4500 is fine" in seen["line"]
    assert "[ctx] Not written" in seen["write"]
    assert "denied" in seen["denied"]
    assert not (project / "made").exists()
    spy.assert_steered(qwen, "state_snapshot")
    assert answers() == ["done"]
    state = story.state_in(qwen.sent())
    assert story.ESCAPED_RULE in state
    assert "stand for angle brackets" in state
    assert "pytest -v" in state
    assert "exit 1" in state
    assert compactions(assert_usage_read(qwen, "qwen-code")) == ["summary"]
    assert not (data / "faults.log").exists()
