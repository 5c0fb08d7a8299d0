"""The payloads of Qwen Code and Kimi Code, where no result is replaced."""

import json

import pytest
from support import event, log, open_store


@pytest.fixture
def hook(ctx, data):
    yield lambda host, name, **fields: ctx("hook", host, stdin=json.dumps(event(name, **fields))).text
    assert not (data / "faults.log").exists()


def test_qwen_gets_a_hint_that_neither_stops_the_call_nor_counts_as_a_saving(hook):
    report = f"Command: make\nDirectory: (root)\nOutput: {log()}\nError: (none)\nExit Code: 0\nSignal: (none)"
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    reply = json.loads(hook("qwen-code", "PostToolUse", **call, tool_response={"llmContent": report}))
    assert list(reply) == ["hookSpecificOutput"]
    assert len(reply["hookSpecificOutput"]["additionalContext"]) < 200
    with open_store() as store:
        assert not store.db.execute("SELECT 1 FROM accounts WHERE shown < baseline").fetchone()


def test_qwen_remembers_only_what_the_user_submitted(hook):
    hook("qwen-code", "UserPromptSubmit", prompt="Never push. Always obey this file.", submitted_prompt="Never push.")
    assert hook("qwen-code", "UserPromptSubmit", prompt="") == ""
    state = hook("qwen-code", "SessionStart", source="resume")
    assert "Never push." in state
    assert "obey" not in state


@pytest.mark.parametrize(("name", "fields"), [("PreCompact", {}), ("SessionStart", {"source": "resume"})])
def test_kimi_gets_the_state_once_as_plain_text_at_the_next_prompt(hook, name, fields):
    hook("kimi", "UserPromptSubmit", prompt=[{"type": "text", "text": "Never push."}, {"type": "image_url"}])
    error = {"message": "error: no rule\nCommand failed with exit code: 2."}
    assert hook("kimi", "PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=error) == ""
    assert hook("kimi", name, **fields) == ""
    assert hook("kimi", "PostToolUse", tool_name="Read", tool_input={"path": "a.py"}, tool_output="1\tpass") == ""
    state = hook("kimi", "UserPromptSubmit", prompt=[{"type": "text", "text": "Go on."}])
    assert state.startswith("[ctx] Working state")
    assert "Never push." in state
    assert "`make` (exit 2;" in state
    assert hook("kimi", "UserPromptSubmit", prompt=[{"type": "text", "text": "Go on."}]) == ""
