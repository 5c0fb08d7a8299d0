"""Codex's traps, by payload."""

import json
import os
import tomllib

import pytest
from support import configure, event, log, open_store, source

from ctxsieve.core import launcher
from ctxsieve.memory import log as memory
from ctxsieve.project import Project


@pytest.fixture
def hook(ctx, data):
    def run(name, **fields):
        printed = ctx("hook", "codex", stdin=json.dumps(event(name, **fields))).text
        assert not (data / "faults.log").exists()
        return json.loads(printed or "{}")

    return run


@pytest.fixture
def after(hook, home):
    def run(call_id, command, response, direct=True, tool="Bash", **item):
        records = [{"type": "function_call", "call_id": call_id}] if direct else []
        if item:
            records.append({"type": "item_completed", "item": {"id": call_id, **item}})
        lines = [f'cut "{call_id}"', *(json.dumps({"payload": record}) for record in records)]
        (home / "rollout").write_text("\n".join(lines), encoding="utf-8")
        call = {"tool_name": tool, "tool_input": {"command": command}, "tool_response": response}
        return hook("PostToolUse", tool_use_id=call_id, transcript_path=str(home / "rollout"), **call)

    return run


def saved():
    with open_store() as store:
        return store.db.execute("SELECT sum(baseline - size) FROM results").fetchone()[0]


def patch(*lines):
    return {
        "tool_name": "apply_patch",
        "tool_input": {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])},
    }


def test_a_scripts_call_gets_one_hint_and_does_not_count_as_seen(after):
    first, second = (after(name, f"cat {name}.py", source(), direct=False, exit_code=0) for name in "ab")
    assert [*first] == ["hookSpecificOutput"]
    assert second == {}
    assert "stopReason" not in after("c", "cat c.py", source(), exit_code=0)
    assert saved() == 0


def test_without_an_exit_code_nothing_is_replaced_and_no_error_is_closed(after, ctx):
    after("a", "pytest", "E   KeyError: 'x'\n", exit_code=1)
    assert "stopReason" not in after("b", "pytest", log())
    assert "KeyError" in ctx("recall").text
    assert saved() == 0


def test_a_repeat_that_no_replacement_could_hold_is_left_whole(after):
    assert after("a", "make", log(), exit_code=0)["stopReason"].startswith("[ctx] exit 0.")
    assert after("b", "make", log(), exit_code=0) == {}


def test_the_fuller_output_never_outgrows_what_the_call_asked_for(after):
    cut = "Warning: truncated output (original token count: 9000)\n" + source()[:3000]
    reply = after("a", "cat big.py; false", cut, exit_code=1, aggregated_output=source())
    assert len(reply.get("stopReason", "").encode()) <= len(cut)
    assert saved() >= 0


def test_the_digest_of_an_output_that_the_host_cut_does_not_call_it_intact(after):
    cut = "Warning: truncated output (original token count: 9000)\n" + log()
    kept = f"{log(900)}\n... command output truncated for persistence ...\n{log(900, 'reply')}"
    partial = after("a", "make", cut, exit_code=0, aggregated_output=kept)["stopReason"]
    assert "intact" not in partial
    assert partial.endswith("run the command with ctx_execute.")
    assert "intact" in after("b", "make all", cut, exit_code=0, aggregated_output=log(900, "job"))["stopReason"]


def test_an_mcp_result_with_an_image_is_left_alone(after):
    blocks = [{"type": "text", "text": log()}, {"type": "image", "data": ""}]
    assert "stopReason" not in after("a", "", {"content": blocks}, tool="mcp__other__shot")
    assert "stopReason" not in after("b", "", {"content": blocks[:1]}, tool="mcp__ctx__ctx_show")
    assert "stopReason" in after("c", "", {"content": blocks[:1]}, tool="mcp__other__rows")


def test_every_file_of_a_patch_is_remembered_unless_it_failed(hook, ctx):
    lines = ["*** Add File: a.py", "+a = 1", "*** Delete File: old one.py", "*** Update File: b.py"]
    hook("PostToolUse", **patch(*lines, "*** Move to: c.py", "@@", "-b", "+c"), tool_response="Exit code: 0\n")
    hook("PostToolUse", **patch("*** Add File: never.py", "+a"), tool_response="Exit code: 1\n")
    state = ctx("recall").text
    assert all(name in state for name in ("a.py", "old one.py", "c.py"))
    assert "never.py" not in state


def test_a_patch_that_is_delivered_twice_has_each_change_recorded_once(hook):
    call = patch("*** Add File: a.py", "+a = 1", "*** Add File: b.py", "+b = 1")
    for _ in range(2):
        hook("PostToolUse", **call, tool_use_id="t1", tool_response="Exit code: 0\n")
    with open_store() as store:
        assert [entry.subject for entry in memory.select(store, "1")] == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("lines", "is_denied"),
    [
        (["*** Update File: LOG.md", "@@", " second", "+third"], False),
        (["*** Update File: LOG.md", "@@", "-first", "+other"], True),
        (["*** Update File: LOG.md", "*** Move to: gone.md", "@@", " second", "+third"], True),
        (["*** Add File: LOG.md", "+other"], True),
        (["*** Delete File: LOG.md"], True),
    ],
)
def test_the_guard_reads_every_file_of_a_patch(hook, project, lines, is_denied):
    configure(project, '[project]\ndocs_dir = "."\nledger_file = "LOG.md"\n[blueprint]\nhooks = true\n')
    (project / "LOG.md").write_text("first\nsecond\n", encoding="utf-8")
    reply = hook("PreToolUse", **patch("*** Add File: a.py", "+a = 1", *lines))
    assert reply.get("hookSpecificOutput", {}).get("permissionDecision") == ("deny" if is_denied else None)


def test_a_subagent_is_briefed_and_its_prompt_is_not_the_users(hook, ctx):
    hook("UserPromptSubmit", prompt="Add refunds.", turn_id="1")
    assert "ctx_show" in hook("SubagentStart", agent_id="a")["hookSpecificOutput"]["additionalContext"]
    hook("UserPromptSubmit", prompt="Never use tabs.", turn_id="2", agent_id="a")
    assert "tabs" not in ctx("recall").text


def test_a_call_and_a_command_know_their_conversation(hook, monkeypatch):
    hook("SessionStart", source="startup")
    with open_store() as store:
        assert Project.session_of_call(store, {"sessionId": "other"}) == "other"
    monkeypatch.setenv("CODEX_THREAD_ID", "a subagent's")
    monkeypatch.setenv("CODEX_SESSION_ID", "s1")
    assert Project().session == "s1"


@pytest.mark.skipif(os.name == "nt", reason="the line is PowerShell's there")
def test_the_hook_entries_never_change_since_that_would_revoke_trust(ctx, home):
    ctx("install", "codex", "--yes")
    line = " -E -P -c 'from ctxsieve.__main__ import main; main()' hook codex 2>/dev/null || true"
    command = launcher.shell_line().partition(" -E ")[0] + line
    names = ["SessionStart", "PreCompact", "UserPromptSubmit", "SubagentStart", "PreToolUse", "PostToolUse", "Stop"]
    assert json.loads((home / ".codex/hooks.json").read_bytes())["hooks"] == {
        name: [{"hooks": [{"type": "command", "command": command, "timeout": seconds}]}]
        for name, seconds in {**dict.fromkeys(names, 30), "SessionEnd": 3}.items()
    }


@pytest.mark.parametrize("theirs", ["", "[features]\r\napps = false\r\n", "[features.code_mode]\nenabled = true\n"])
def test_direct_tools_are_offered_with_their_cost_kept_and_undone(ctx, home, theirs):
    (file := home / ".codex/config.toml").parent.mkdir()
    file.write_bytes(original := f'{theirs}[mcp_servers.my-db]\ncommand = "x"\n'.encode())

    def namespaces():
        code_mode = tomllib.loads(file.read_text(encoding="utf-8")).get("features", {}).get("code_mode", {})
        return code_mode.get("direct_only_tool_namespaces")

    assert "--direct-tools would" in ctx("install", "codex").text
    assert namespaces() is None
    assert "can then no longer call the shell" in ctx("install", "codex", "--direct-tools").text
    assert "--direct-tools would" not in ctx("install", "codex").text
    assert namespaces() == ["functions", "mcp__my_db"]
    file.write_bytes(file.read_bytes() + (added := b'[mcp_servers.new]\ncommand = "y"\n'))
    ctx("install", "codex", "--direct-tools")
    assert namespaces() == ["functions", "mcp__my_db", "mcp__new"]
    ctx("uninstall", "codex")
    assert file.read_bytes() == original + added


@pytest.mark.parametrize(
    "theirs", ["[features]\ncode_mode = true\n", '[features.code_mode]\ndirect_only_tool_namespaces = ["a"]\n']
)
def test_direct_tools_never_replace_the_users_own_setting(ctx, home, theirs):
    (file := home / ".codex/config.toml").parent.mkdir()
    file.write_text(theirs, encoding="utf-8")
    assert "a setting of your own" in ctx("install", "codex", "--direct-tools", status=1).errors
    assert file.read_text(encoding="utf-8") == theirs
