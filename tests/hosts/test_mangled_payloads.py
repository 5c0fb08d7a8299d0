"""Each protocol, given its host's payload with any one value changed, as a new version of the host might."""

import copy
import itertools
import json
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import log, open_store

from ctxsieve.core.errors import CtxError
from ctxsieve.hooks import runner
from ctxsieve.hosts.protocols import PROTOCOLS
from ctxsieve.store import entries

OUTPUT = log()
MAKE = {"command": "make"}
COUNT = itertools.count(2)
SESSIONS = ("session_id", "session", "conversation_id", "conversationId", "trajectory_id")


def after(tool, response, name="PostToolUse", **more):
    return {"hook_event_name": name, "tool_name": tool, "tool_input": MAKE, "tool_response": response, **more}


PAYLOADS = {
    "claude-code": after("Bash", {"stdout": OUTPUT, "stderr": "", "interrupted": False}, tool_use_id="t"),
    "codex": after("Bash", OUTPUT, tool_use_id="t", transcript_path="none.jsonl"),
    "copilot-cli": {
        "toolName": "bash",
        "toolArgs": MAKE,
        "toolResult": {"resultType": "success", "textResultForLlm": f"{OUTPUT}<shellId: 1 completed with exit code 2>"},
    },
    "gemini-cli": after("run_shell_command", {"llmContent": f"Output: {OUTPUT}", "returnDisplay": OUTPUT}, "AfterTool"),
    "qwen-code": after("run_shell_command", {"llmContent": [{"text": OUTPUT}]}),
    "kimi": after("Bash", "", "PostToolUseFailure", error={"message": f"{OUTPUT}Command failed with exit code: 2."}),
    "opencode": {"event": "after", "tool": "bash", "input": MAKE, "text": OUTPUT, "exit": 2},
    "cursor": after("MCP:db", "", "postToolUse", workspace_roots=["."], tool_output={"content": [{"text": OUTPUT}]}),
    "vscode-copilot": after("run_in_terminal", OUTPUT, transcript_path="chat.json", timestamp="now"),
    "antigravity-cli": {"workspacePaths": ["."], "toolCall": {"name": "run_command", "args": {"CommandLine": "make"}}},
    "kiro": after("execute_bash", f"Output:\n{OUTPUT}\nExit Code: 2"),
    "windsurf": {"agent_action_name": "post_run_command", "tool_info": {"command_line": "make"}},
}
ODD = st.sampled_from(
    [None, True, -1, 2**70, 1.5, "", "\0", "\ud83d", "../..", "x" * 5000, [], [None], [{}], {}, {"": []}]
)


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, child in inner for found in [(*path, key), *places(child, (*path, key))]]


def reply_to(host, payload):
    return runner.run(host, "PostToolUse", json.dumps(payload).encode())


def test_every_protocol_has_a_payload():
    assert {PROTOCOLS[host] for host in PAYLOADS} == set(PROTOCOLS.values())


@pytest.mark.parametrize("host", PAYLOADS)
def test_nothing_is_approved_and_what_is_shortened_comes_back(host, monkeypatch, home):
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("COPILOT_PROJECT_DIR", os.getcwd())
    whole = dict.fromkeys(SESSIONS, "sess_1") | PAYLOADS[host]
    reply_to(host, whole)
    with open_store() as store:
        assert store.try_rows("SELECT 1 FROM events"), "the payload is not one that the protocol takes"

    @given(st.sampled_from(places({"session_id": "", **PAYLOADS[host]})), ODD)
    def check(place, value):
        parent = payload = copy.deepcopy(whole)
        payload |= dict.fromkeys(SESSIONS, f"sess_{next(COUNT)}")  # so that no call is a repeat
        for key in place[:-1]:
            parent = parent[key]
        parent[place[-1]] = value
        if "roots" in place[0] or "Paths" in place[0]:
            payload[place[0]] = value if not value else [".", value]  # the project stays the test's own
        try:
            reply = reply_to(host, payload)
        except (CtxError, TypeError, AttributeError, LookupError, ValueError):
            return  # the hook's process logs it and prints nothing
        assert '"allow"' not in reply
        with open_store() as store:
            stored = {entry.handle: entry for entry in entries.live(store)}
            for handle in re.findall(r"ctx:[0-9a-z]{7}", reply):
                assert OUTPUT.strip() in (text := stored[handle].read()) or text == value

    check()
    assert {path.name for path in home.iterdir()} <= {"project", "ctx-data"}
