"""The real Kimi Code, from `ctx install` to what its model is sent."""

from rig import apis
from rig import shop_story as story
from rig.host import RealHost, call, installed, recent_node
from rig.kimi import MODEL_CONFIG
from rig.usage import CACHED, assert_usage_read, compactions

from ctxsieve.core.redaction import MASK

CONFIG = f"""{MODEL_CONFIG}\
# This version, run headless, ignores [[permission.rules]], so the user's rule is a hook.
[[hooks]]
event = "PreToolUse"
command = "if grep -q 'touch made'; then echo denied >&2; exit 2; fi"
"""


def shell(call_id, command):
    return call(call_id, "Bash", command=command)


def test_tools_pointers_and_the_state_at_the_prompt_after_a_compaction(home, project, data, ctx):
    program = [recent_node(), installed("kimi", ".bin/kimi")]
    story.write(config := home / ".kimi-code/config.toml", CONFIG)
    story.prepare(project, ctx)
    ctx("install", "kimi")
    kimi = RealHost(home)
    script = {
        "files": {str(config): config.read_text(encoding="utf-8")},
        "aside": {"text": story.SUMMARY},
        "asks_for_summary": "(?i)^(?!.*A summary).*(handoff|run out of context|compaction summary)",
    }
    turns = [
        shell("suite", story.SUITE) | CACHED,
        call("run", "mcp__ctx__ctx_execute", language="shell", code="seq -f 'row %g is fine' 9000"),
        call("line", "mcp__ctx__ctx_show", handle="@HANDLE@", lines="4500-4500"),
        call("write", "Write", path="new.txt", content=f"key = {MASK}"),
        shell("denied", "touch made"),
        {**shell("full", "echo full"), "tokens": 990_000},
        shell("last", "echo last"),
    ]
    seen = kimi.run([*program, "-p", story.PROMPT], turns, **script)
    assert {"mcp__ctx__ctx_show", "mcp__ctx__ctx_execute"} <= set(apis.tools(kimi.main_requests()[0]))
    assert story.POINTER in kimi.sent(0)
    assert "Big tool output fills the context" in kimi.sent(0)
    assert "[ctx]" not in seen["suite"]
    assert "row 4500 is fine" in seen["line"]
    assert "[ctx] Not written" in seen["write"]
    assert "denied" in seen["denied"]
    assert not (project / "made").exists()
    assert "A summary." in kimi.sent()

    kimi.run([*program, "--continue", "-p", "Go on."], [], **script)
    state = story.state_in(kimi.sent())
    assert story.RULE in state
    assert "pytest -v" in state
    assert "exit 1" in state
    assert compactions(assert_usage_read(kimi, "kimi")) == ["summary"]
    assert not (data / "faults.log").exists()
