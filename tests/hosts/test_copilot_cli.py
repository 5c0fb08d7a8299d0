"""Copilot CLI's traps, by payload."""

import json
import os
import subprocess
import time
from types import SimpleNamespace

import pytest
from support import event, log, open_store, posix_only

from ctxsieve.core import launcher
from ctxsieve.hosts.copilot_cli import config
from ctxsieve.project import Project

DONE = "<shellId: 0 completed with exit code 0>"


@pytest.fixture
def hook(ctx, project, data):
    def run(name, env=None, **fields):
        payload = {"sessionId": "s1", "timestamp": time.time_ns(), "cwd": str(project), **fields}
        env = env or {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": str(project)}
        printed = ctx("hook", "copilot-cli", name, stdin=json.dumps(payload), env=env).text
        assert not (data / "faults.log").exists()
        return json.loads(printed or "{}")

    return run


def ran(text, tool="bash", tool_input=None):
    result = {"resultType": "success", "textResultForLlm": text}
    return {"toolName": tool, "toolArgs": tool_input or {"command": "make"}, "toolResult": result}


def test_nothing_happens_when_vs_code_runs_the_hooks(hook, data):
    assert hook("sessionStart", env={"COPILOT_CLI": "1"}, source="new") == {}  # as in a terminal of Copilot's
    assert hook("postToolUse", hookEventName="PostToolUse", **ran(log(300) + DONE)) == {}
    assert not data.exists()


def test_claude_codes_hooks_do_nothing_here(ctx, data):
    assert ctx.hook(event("UserPromptSubmit", timestamp="2026-01-01T00:00:00Z", prompt="Never use tabs.")) == {}
    assert not data.exists()


def test_what_must_not_be_shortened(hook, home):
    (home / "private.txt").write_text(log(), encoding="utf-8")
    notice = f"Output too large to read at once (58.6 KB). Saved to: {home / 'private.txt'}\n"
    assert hook("postToolUse", **ran(notice + log(300), "other-tool")) == {}
    assert hook("postToolUse", **ran(log(300) + "<command with shellId: 0 is still running after 30 seconds.>")) == {}
    assert hook("postToolUse", **ran(log(300), "ctx-ctx_show")) == {}
    assert hook("postToolUse", **ran(log(300), "view", {"path": "a.log"})) == {}
    assert hook("postToolUse", **ran(log(300) + DONE), parentAgentId="p", agentId="s1", agentType="explore") == {}


def test_arguments_may_be_json_text_or_a_patch(hook, ctx):
    assert "modifiedResult" in hook("postToolUse", **ran(log(300) + DONE, tool_input='{"command": "make"}'))
    hook("postToolUse", **ran("Added", "apply_patch", "*** Begin Patch\n*** Add File: a.py\n+a = 1\n*** End Patch"))
    assert "Changed: a.py" in ctx("recall").text


def test_the_state_is_given_once_after_a_compaction(hook):
    hook("userPromptSubmitted", prompt="Never touch tax.py.")
    assert hook("preCompact") == {}
    assert "tax.py" in hook("userPromptSubmitted", prompt="go on")["additionalContext"]
    assert hook("postToolUse", **ran(DONE)) == {}


def test_a_command_is_counted_against_this_hosts_preview(hook, ctx):
    hook("userPromptSubmitted", prompt="Build it.")
    ctx("digest", "--exit-code", "1", stdin=log(), env={"COPILOT_AGENT_SESSION_ID": "s1"})
    with open_store() as store:
        assert tuple(store.db.execute("SELECT session, max(baseline) FROM results").fetchone()) == ("s1", 900)


@pytest.mark.parametrize("spelling", [str, json.dumps, "'{}'".format])
def test_a_plugins_server_finds_the_conversations_project(home, project, monkeypatch, spelling):
    for folder in ("plugin/.claude-plugin", ".copilot/session-state/s1"):
        (home / folder).mkdir(parents=True)
    (home / ".copilot/session-state/s1/workspace.yaml").write_text(f"id: s1\ncwd: {spelling(str(project))}\n", "utf-8")
    monkeypatch.chdir(home / "plugin")
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "s1")
    assert Project().root == str(project)


@posix_only
def test_a_deleted_ctx_denies_no_call(ctx, home):
    ctx("install", "copilot-cli", "--yes")
    line = json.loads((home / ".copilot/hooks/ctx-copilot-cli.json").read_bytes())["hooks"]["preToolUse"][0]["bash"]
    done = subprocess.run(
        line.replace(launcher.PYTHON[0], os.devnull + "/gone"), shell=True, capture_output=True, check=True
    )
    assert done.stdout == done.stderr == b""


def test_the_server_accepts_the_handshake_after_an_offer_that_it_answered_too_late():
    client = {"name": "copilot", "version": "1"}
    offer = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    requests = {
        "server/discover": {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in offer.items()}},
        "initialize": {"protocolVersion": "2025-11-25", "clientInfo": client, "capabilities": {}},
    }
    env = {**os.environ, "COPILOT_AGENT_SESSION_ID": "s1"}
    with subprocess.Popen(launcher.argv("mcp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as server:
        for method, params in requests.items():
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode() + b"\n"
            )
            server.stdin.flush()
            answer = json.loads(server.stdout.readline())
    assert answer["result"]["serverInfo"]["name"] == "ctx"


def test_an_answer_that_is_written_after_the_hook_has_started_is_waited_for(home, monkeypatch):
    transcript = home / "events.jsonl"
    transcript.write_text('{"type":"user.message"}\n', encoding="utf-8")
    answer = '{"type":"assistant.message","data":{"content":"Done."}}\n'
    clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: transcript.write_text(answer, encoding="utf-8"))
    monkeypatch.setattr(config, "time", clock)
    assert config.last_answer(str(transcript)) == "Done."
