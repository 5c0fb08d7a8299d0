"""Payloads of the hosts that are known from their docs alone, through the real hook process."""

import itertools
import json
import os
import time

import pytest
from rig.client import serve
from support import bash, configure, event, handle_in, log, open_store

from ctxsieve.core.redaction import MASK
from ctxsieve.hosts.cursor import protocol as cursor_protocol
from ctxsieve.hosts.kiro import protocol as kiro_protocol
from ctxsieve.memory import log as memory

GOAL = "Add coupon support to the cart, and never touch the billing tables"
QUESTION = "please explain round_cents"
POINTER = "money.py:1-2 round_cents"
FAILURE = "FAILED tests/test_cart.py::test_total - assert 1 == 2"
HINT = "use ctx_execute"
SERIAL = itertools.count()


def cursor(name, **fields):
    common = {"conversation_id": "c1", "generation_id": f"g{next(SERIAL)}", "cursor_version": "3.9.16", "cwd": ""}
    return "cursor", {**common, "hook_event_name": name, "workspace_roots": [os.getcwd()], **fields}


def cursor_tool(tool, tool_input, output, name="postToolUse", **fields):
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"t{next(SERIAL)}"}
    return cursor(name, **call, tool_output=json.dumps(output), **fields)


def mcp_text(text, **fields):
    return {"content": [{"type": "text", "text": text}], "isError": False, **fields}


def vscode(name, **fields):
    common = {"timestamp": f"2026-03-01T10:00:00.{next(SERIAL)}Z", "transcript_path": "transcripts/s1.jsonl"}
    return "vscode-copilot", event(name, **common, **fields)


def vscode_tool(tool, tool_input, response="", name="PostToolUse"):
    return vscode(name, tool_name=tool, tool_input=tool_input, tool_response=response, tool_use_id=f"t{next(SERIAL)}")


def agy(name, **fields):
    return f"antigravity-cli {name}", {"conversationId": "c1", "workspacePaths": [os.getcwd()], **fields}


def agy_prompt(text, **fields):
    return agy("PreInvocation", lastUserInput=text, initialNumSteps=next(SERIAL), **fields)


def agy_tool(tool, **tool_input):
    return agy("PostToolUse", toolCall={"name": tool, "args": tool_input}, stepIdx=next(SERIAL), error="")


def kiro(name, **fields):
    return "kiro", event(name, session_id="sess_1", **fields)


def kiro_tool(tool, tool_input, response=""):
    return kiro("PostToolUse", tool_name=tool, tool_input=tool_input, tool_response=response)


def windsurf(name, **info):
    return "windsurf", {
        "agent_action_name": name,
        "trajectory_id": "c1",
        "timestamp": f"t{next(SERIAL)}",
        "tool_info": info,
    }


@pytest.fixture
def send(ctx, data, project):
    configure(project, "[finder]\nenabled = false")  # so that no indexer outlives a test

    def sent(message, **options):
        done = ctx("hook", *message[0].split(), stdin=json.dumps(message[1]), **options)
        assert done.errors == ""
        return json.loads(done.text) if done.text.startswith("{") else done.text

    yield sent
    assert not (data / "faults.log").exists(), (data / "faults.log").read_text(encoding="utf-8")


def noted():
    with open_store() as store:
        return [(note.kind, note.subject or note.text) for note in memory.select(store, "1")]


def saved():
    with open_store() as store:
        return store.db.execute("SELECT sum(baseline - shown) FROM accounts").fetchone()[0]


# A prompt, a read, an edit, and a command whose payload has no status.
WORK = {
    "cursor": lambda path: [
        cursor("beforeSubmitPrompt", prompt=GOAL),
        cursor_tool("Read", {"file_path": path}, {"content_length": 9}),
        cursor_tool("Write", {"file_path": path, "content": "x"}, {"success": True}),
        cursor_tool("Shell", {"command": "pytest"}, {"output": FAILURE}),
    ],
    "vscode-copilot": lambda path: [
        vscode("UserPromptSubmit", prompt=GOAL),
        vscode_tool("read_file", {"filePath": path, "startLine": 1, "endLine": 9}, "x"),
        vscode_tool("replace_string_in_file", {"filePath": path, "oldString": "x", "newString": "y"}),
        vscode_tool("run_in_terminal", {"command": "pytest"}, FAILURE),
    ],
    "antigravity-cli": lambda path: [
        agy_prompt(GOAL),
        agy_tool("view_file", AbsolutePath=path),
        agy_tool("replace_file_content", TargetFile=path),
        agy_tool("run_command", CommandLine="pytest", Cwd=os.getcwd()),
    ],
    "kiro": lambda path: [
        kiro("UserPromptSubmit", prompt=GOAL),
        kiro_tool("read_file", {"path": path}, "x"),
        kiro_tool("str_replace", {"path": path, "oldStr": "x", "newStr": "y"}),
        kiro_tool("execute_bash", {"command": "pytest"}, f"Output:\n{FAILURE}\n\nExit Code: -1"),
    ],
    "windsurf": lambda path: [
        windsurf("pre_user_prompt", user_prompt=GOAL),
        windsurf("post_read_code", file_path=path),
        windsurf("post_write_code", file_path=path, edits=[{"old_string": "x", "new_string": "y"}]),
        windsurf("post_run_command", command_line="pytest", cwd=os.getcwd()),
    ],
}


@pytest.mark.parametrize("host", WORK)
def test_work_is_recorded_once_and_a_command_without_a_status_is_only_an_attempt(send, home, project, host):
    cwd = project if host == "windsurf" else home  # the others' hooks may run anywhere
    for message in WORK[host](str(project / "cart.py")):
        for _ in range(1 if host == "kiro" else 2):  # Kiro's repeats are told by the clock, below
            assert send(message, cwd=cwd) == ""
    assert noted() == [("prompt", GOAL), ("read", "cart.py"), ("changed", "cart.py"), ("attempt", "pytest")]


@pytest.mark.parametrize("host", WORK)
def test_other_hosts_payloads_are_left_alone(send, data, host):
    cli = {"timestamp": "2026-03-01T10:00:00.000Z"}
    call = {"tool_name": "Bash", "tool_input": {"command": f"echo {MASK} > a"}}
    payloads = [
        event("SessionStart", **cli, source="new", initial_prompt="go"),
        event("UserPromptSubmit", **cli, prompt=GOAL),
        event("PreToolUse", **cli, **call),
        event("PostToolUse", **cli, **call, tool_result={"result_type": "success", "text_result_for_llm": log()}),
        event("PreCompact", **cli, transcript_path="session-state/s1/events.jsonl"),
        {"sessionId": "s1", "timestamp": 1, "cwd": os.getcwd(), "toolName": "bash", "toolArgs": {"command": "ls"}},
        bash("make", log(), transcript_path="s1.jsonl"),
        *(work("a.py")[0][1] for other, work in WORK.items() if other != host),
    ]
    for payload in payloads:
        assert send((f"{host} PreInvocation" if host == "antigravity-cli" else host, payload)) == ""
    assert not data.exists()


@pytest.mark.parametrize("host", WORK)
def test_a_malformed_payload_prints_nothing(ctx, host):
    command, payload = WORK[host]("a.py")[-1]
    broken = {key: [7] if isinstance(value, (dict, list)) else value for key, value in payload.items()}
    for text in ("", "[]", json.dumps(broken)):
        assert ctx("hook", *command.split(), stdin=text).text == ""


def test_pointers(send, ctx, project):
    configure(project, "")
    for name, text in {"money": "def round_cents(x):\n    return x\n", "cart": "A = 1\n", "mail": "B = 2\n"}.items():
        (project / f"{name}.py").write_text(text, encoding="utf-8")
    (project / ".git").rmdir()
    ctx("find", "--", QUESTION)
    specific = send(vscode("UserPromptSubmit", prompt=QUESTION))["hookSpecificOutput"]
    assert specific["hookEventName"] == "UserPromptSubmit"
    assert POINTER in specific["additionalContext"]
    assert POINTER in send(kiro("UserPromptSubmit", prompt=""), env={"USER_PROMPT": QUESTION})
    assert send(agy_prompt(QUESTION, invocationNum=1)) == ""
    assert POINTER in send(agy_prompt(QUESTION, invocationNum=0))["injectSteps"][0]["ephemeralMessage"]
    assert send(cursor("beforeSubmitPrompt", prompt=QUESTION, conversation_id="c2")) == ""


def test_cursor_digests_an_mcp_result_and_the_server_gives_it_back(send, project):
    reply = send(cursor_tool("MCP:query", '{"sql": "select 1"}', mcp_text(log())))
    digest = reply["updated_mcp_tool_output"]["content"][0]["text"]
    assert reply == {"updated_mcp_tool_output": mcp_text(digest)}
    assert 0 < saved() < len(log()) - len(digest) + 1
    with serve(CONTEXT_MODE_PROJECT_DIR="${workspaceFolder}") as server:  # where a host does not fill it in
        assert "request 199 served" in server.call("ctx_show", handle=handle_in(digest), lines="200")


@pytest.mark.parametrize(
    ("tool", "output", "roots"),
    [
        ("MCP:ctx_show", mcp_text(log()), 1),
        ("MCP:query", mcp_text(log()), 2),
        ("MCP:query", mcp_text(log(), isError=True), 1),
        ("MCP:query", mcp_text(log(), structuredContent={"rows": 400}), 1),
        ("MCP:query", {"content": [{"type": "text", "text": log()}, {"type": "image", "data": "AA=="}]}, 1),
        ("MCP:query", log(), 1),
    ],
    ids=["ctx's own", "two folders", "an error", "structured", "an image", "an unknown shape"],
)
def test_cursor_leaves_other_mcp_results_whole(send, tool, output, roots):
    assert "updated_mcp_tool_output" not in send(cursor_tool(tool, {}, output, workspace_roots=[os.getcwd()] * roots))


def test_a_big_command_gets_one_hint_no_copy_and_no_saving(send):
    assert send(vscode_tool("run_in_terminal", {"command": "make"}, log())) == ""  # the host has made it a path
    replies = [send(cursor_tool("Shell", {"command": "make"}, {"exitCode": 0, "stdout": log()})) for _ in range(2)]
    assert HINT in json.dumps(replies[0])
    assert len(json.dumps(replies[0])) < 300
    assert replies[1] == ""
    assert saved() < 0


def test_cursor_restores_at_the_first_event_that_can_inject(send):
    send(cursor("beforeSubmitPrompt", prompt=GOAL))
    send(cursor_tool("Shell", {"command": "pytest"}, {"exitCode": 1, "output": FAILURE}))
    assert send(cursor("preCompact", trigger="auto")) == ""
    assert send(cursor("beforeSubmitPrompt", prompt="go on")) == ""
    state = send(cursor_tool("Grep", {"pattern": "total"}, {}))["additional_context"]
    assert GOAL in state
    assert "test_total" in state
    assert send(cursor_tool("Grep", {"pattern": "cart"}, {})) == ""


def test_cursors_failures(send):
    for fields in ({"failure_type": "error"}, {"failure_type": "permission_denied"}, {"is_interrupt": True}):
        send(cursor_tool("Shell", {"command": "pytest"}, None, "postToolUseFailure", error_message=FAILURE, **fields))
    send(cursor_tool("Write", {"file_path": "a.py"}, None, "postToolUseFailure", error_message="denied"))
    send(cursor_tool("Shell", {"command": "pytest"}, {"exitCode": 0, "output": "3 passed"}))
    assert [kind for kind, _ in noted()] == ["error", "attempt", "attempt", "command"]


def test_a_command_is_recorded_in_its_own_folder(send, project):
    send(cursor_tool("Shell", {"command": "pytest", "working_directory": str(project / "a")}, {"exitCode": 0}))
    send(kiro_tool("execute_bash", {"command": "pytest", "cwd": "b"}, "Output:\n\nExit Code: 0"))
    with open_store() as store:
        assert [note.place for note in memory.select(store, "1")] == [str(project / "a"), str(project / "b")]


def test_cursors_windows_paths():
    _, payload = cursor("sessionStart", workspace_roots=["/c:/Users/이름/shop"])
    assert cursor_protocol.decode("cursor", "", payload)[0].project == "c:/Users/이름/shop"


def test_vscode_restores_tasks_and_edits_under_either_spelling(send):
    camel = {"hookEventName": "UserPromptSubmit", "sessionId": "s1", "timestamp": "now", "cwd": os.getcwd()}
    send(("vscode-copilot", {**camel, "prompt": GOAL}))
    send(
        vscode_tool("manage_todo_list", {"todoList": [{"id": 1, "title": "Write the parser", "status": "in-progress"}]})
    )
    send(vscode_tool("apply_patch", {"input": "*** Begin Patch\n*** Update File: cart.py\n"}))
    send(vscode_tool("multi_replace_string_in_file", {"replacements": [{"filePath": "tax.py", "newString": "x"}]}))
    assert send(vscode("PreCompact", trigger="auto")) == ""
    assert send(vscode_tool("read_file", {"filePath": "a.py"})) == ""  # the host would not wait for this reply
    state = send(vscode_tool("list_dir", {"path": "."}, name="PreToolUse"))["hookSpecificOutput"]["additionalContext"]
    assert [fact for fact in (GOAL, "Write the parser", "cart.py", "tax.py") if fact not in state] == []


def test_vscode_stops_only_a_write_of_ctxs_own_text(send):
    write = vscode_tool("create_file", {"filePath": "a.env", "content": f"KEY={MASK}"}, name="PreToolUse")
    assert [send(write)["hookSpecificOutput"]["permissionDecision"] for _ in range(2)] == ["deny"] * 2
    for tool, tool_input in [
        ("create_file", {"filePath": "a", "content": "x"}),
        ("await_terminal", {"id": "1"}),
        ("new", "?"),
    ]:
        assert send(vscode_tool(tool, tool_input, name="PreToolUse")) == ""


def test_antigravity_restores_after_a_manual_compaction(send):
    send(agy_prompt(GOAL))
    assert send(agy_prompt("/compact")) == ""
    assert GOAL in send(agy_prompt("go on"))["injectSteps"][0]["ephemeralMessage"]


def test_antigravity_does_nothing_where_an_older_payload_tells_too_little(send, data):
    for message in (agy("PreInvocation", invocationNum=0), agy("PostToolUse", stepIdx=3), agy_tool("run_command")):
        assert send(message) == ""
    assert send(agy_prompt(GOAL, workspacePaths=[])) == ""
    assert not data.exists()


def test_kiro_believes_only_the_status_that_ends_a_result(send):
    for response in (f"Output:\nExit Code: 0\n{FAILURE}\n\nExit Code: 1", "Output:\n3 passed\n\nExit Code: 0"):
        assert send(kiro_tool("execute_bash", {"command": "pytest"}, response)) == ""
    assert send(kiro_tool("execute_bash", {"command": "make"}, f"Output:\nExit Code: 0\n{log()}")) == ""
    assert send(kiro_tool("execute_bash", {}, "Output:\n\nExit Code: 0")) == ""
    assert [kind for kind, _ in noted()] == ["error", "command", "attempt"]


def test_kiros_equal_payloads_are_one_event_only_when_close_in_time(monkeypatch):
    def dedup_key(now):
        monkeypatch.setattr(time, "time", lambda: now)
        return kiro_protocol.decode("kiro", "", kiro("UserPromptSubmit", prompt=GOAL)[1])[0].dedup_key

    assert dedup_key(1000.0) == dedup_key(1000.5) != dedup_key(1060.0)


def test_windsurf_records_other_servers_calls_and_not_ctxs(send):
    for tool in ("create_issue", "ctx_show"):
        assert send(windsurf("post_mcp_tool_use", mcp_tool_name=tool, mcp_tool_arguments={}, mcp_result=log())) == ""
    assert noted() == [("MCP call", "create_issue")]
