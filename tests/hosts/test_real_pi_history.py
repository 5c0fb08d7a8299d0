"""Sweeps in the real Pi, judged by what its model is sent. Between them the tests use four of the models' APIs."""

import json

import pytest
from rig import apis, long_work, plugins
from rig.host import RealHost, call, installed, recent_node
from rig.long_work import PROMPT, STUB, assert_swept, assert_untouched, part, results
from rig.usage import assert_usage_read, compactions
from support import configure, open_store

from ctxsieve.store import pins

SHOW = "mcp__ctx__ctx_show"
NEARLY_FULL = 150_000  # of 200,000: ctx sweeps, and Pi would not summarise yet
FULL = 199_000
# Pi's own /compact and /tree need a terminal.
COMMANDS = """export default (pi) => {
  pi.registerCommand("summarise", {
    handler: (_, host) => new Promise((onComplete, onError) => host.compact({ onComplete, onError })),
  });
  pi.registerCommand("back", {
    handler: (id, host) =>
      host.navigateTree(host.sessionManager.getEntries().find(({ message }) => message?.toolCallId === id).id),
  });
};"""


class Pi(RealHost):
    def play(self, turns, *arguments, api="openai-completions", **compat):
        """`arguments` are flags and prompts."""
        folder = self.home / ".pi/agent"
        address = "@URL@" if api == "anthropic-messages" else "@URL@/v1"
        provider = {**plugins.PROVIDER, "api": api, "baseUrl": address, "compat": compat}
        files = {
            str(folder / "models.json"): json.dumps({"providers": {"mock": provider}}),
            str(folder / "settings.json"): json.dumps({"compaction": {"keepRecentTokens": 500}}),
            str(folder / "extensions/commands.js"): COMMANDS,
        }
        program = [recent_node(), installed("pi", ".bin/pi").resolve(), "--model", "mock/mock", "-p"]
        return self.run([*program, *arguments], turns, {"PI_OFFLINE": "1"}, files=files)

    def was_summarised(self):
        return "A summary." in self.sent()


@pytest.fixture
def pi(home, ctx):
    ctx("install", "pi")
    return Pi(home)


@pytest.fixture
def work(project):
    return long_work.work(project, "read", "write", "bash", "path", full=NEARLY_FULL)


def test_a_full_window_is_swept_and_nothing_is_lost_even_after_a_resume(pi, work, project, data, ctx):
    stub = f"{STUB}: the 420 lines that you really sent here. To see it: ctx_show ctx:u000000"
    later = [
        call("back", SHOW, handle="@HANDLE:read1@", lines="1-3"),
        call("search", "tool_search", query="ctx_execute", limit=1),
        call("run", "mcp__ctx__ctx_execute", language="shell", code="echo $((6 * 7))"),
        call("read2", "bash", command="echo an id that is used twice"),
        call("copy", "write", path="made.py", content=stub),
    ]
    compat = {"supportsMidConvoSystemMessages": True, "supportsMidConvoToolAdditions": True}
    seen = pi.play([*work, *later], PROMPT, **compat)
    before, swept, *_, last = pi.requests()[len(work) - 1 :]
    assert_untouched(before)
    assert_swept(swept)
    assert not plugins.states(last)
    assert last["messages"][: len(swept["messages"])] == swept["messages"]
    assert last["tools"] == swept["tools"]
    assert "part_1_step_0" in seen["back"] and "42" in seen["run"]
    assert "used twice" in results(last)["read2"]
    assert "[ctx] Not written" in seen["copy"] and (project / "made.py").read_text(encoding="utf-8") == part(99)

    pi.play([], "Go on.", "--continue", **compat)
    resumed = pi.requests()[-1]
    assert resumed["messages"][: len(last["messages"])] == last["messages"]
    assert ctx("show", results(resumed)["read4"].split()[-1], "--raw").text == seen["read4"]

    pi.play([], "/summarise", "Go on.", "--continue", **compat)
    asked = json.dumps([request for request in pi.requests() if not apis.tools(request)])
    assert STUB in asked and "part_99_step" not in asked
    assert pi.was_summarised()
    assert not (data / "faults.log").exists()
    assert compactions(assert_usage_read(pi, "pi")) == ["sweep", "summary"]


def test_the_oldest_calls_become_a_list_in_place_of_a_summary_and_on_their_branch_only(pi, work):
    early = [call(f"early{n}", "bash", command=f"echo early {n}") | {"thinking": f"Thought {n}."} for n in range(22)]
    early[1] |= {"text": "I will use tabs.", "also": [call("beside", "bash", command="echo beside; exit 3")]}
    work[-1] |= {"thinking": "A late thought.", "tokens": FULL}
    pi.play([*early, *work], PROMPT, "/back early2", "Try another way.", "--no-mcp", api="anthropic-messages")
    *_, before, after, other_branch = pi.requests()
    assert_swept(after)
    assert "Thought 7." in json.dumps(before) and '"thinking"' not in json.dumps(after["messages"])
    assert "I will use tabs." in json.dumps(after)
    assert after["max_tokens"] == before["max_tokens"]
    (listing,) = [text for text in results(after).values() if text.startswith(f"{STUB} calls")]
    assert "bash echo early 2 ctx:" in listing and "bash echo beside; exit 3 (exit 3 (failed)) ctx:" in listing
    assert {message["role"] for message in after["messages"][1::2]} == {"assistant"}
    blocks = [block for message in after["messages"][1::2] for block in message["content"]]
    assert [block["id"] for block in blocks if block["type"] == "tool_use"] == [*results(after)]
    assert "early2" not in results(after)
    assert [*results(other_branch)] == ["early0", "early1", "beside", "early2"]


def test_a_fork_gets_stubs_of_its_own(pi, work, home):
    pi.play(work, PROMPT, "--no-mcp", api="google-generative-ai")
    (original,) = (home / ".pi/agent/sessions").glob("*/*.jsonl")
    pi.play([], "Go on.", "--fork", original, "--no-mcp", api="google-generative-ai")
    assert STUB in pi.sent() and "part_2_step" not in pi.sent()
    assert_usage_read(pi, "pi")
    with open_store() as store:
        assert store.db.execute("SELECT count(DISTINCT session) FROM pins").fetchone()[0] == 2


def test_without_the_server_or_a_file_as_in_a_subagent(pi, work):
    pi.play(work, PROMPT, "--no-mcp", "--no-session", api="openai-responses")
    assert_swept(pi.requests()[-1])
    assert " show ctx:" in results(pi.requests()[-1])["read2"]
    with open_store() as store:
        assert pins.disk_used(store.db) == 0


def test_pi_summarises_if_the_store_cannot_be_written(pi, work, data):
    breaking = f'for store in {data}/projects/*; do rm -r "$store/outputs"; : >"$store/outputs"; done'
    work[-2]["input"]["command"] = breaking
    work[-1]["tokens"] = FULL
    pi.play(work, PROMPT, "--no-mcp")
    assert pi.was_summarised()
    assert "Retired:" not in json.dumps(pi.requests())


def test_nothing_is_retired_if_history_is_switched_off(pi, work, project):
    configure(project, "[history]\nenabled = false\n")
    pi.play(work, PROMPT, "--no-mcp")
    assert_untouched(pi.requests()[-1])
