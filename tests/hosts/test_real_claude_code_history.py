"""Sweeps in the real Claude Code, judged by what its model is sent."""

import json
import re

import pytest
from rig import long_work
from rig.claude import Claude, shell
from rig.host import call
from rig.long_work import PROMPT, STUB, assert_append_only, assert_swept, part, results
from rig.remembered import recorded
from support import configure, posix_only

from ctxsieve.memory import log
from ctxsieve.memory.recall import _OPENING as SNAPSHOT
from ctxsieve.server.app import INSTRUCTIONS
from ctxsieve.store import savings

TOOLS = ("Bash", "Read", "Write", "Edit", "Agent")
SHOW = "mcp__ctx__ctx_show"


@pytest.fixture
def claude(home, ctx):
    host = Claude(home)
    ctx("install", "claude-code")
    return host


@pytest.fixture
def work(project):
    return long_work.work(project, "Read", "Write", "Bash", "file_path", full=990_000)


def was_summarised(claude):
    return "A summary." in json.dumps(claude.main_requests()[-1]["messages"])


def test_a_full_window_is_swept_and_nothing_is_lost_even_after_a_resume(claude, work, project, data, ctx):
    stub = f"{STUB}: the 420 lines that you really sent here. To see it: ctx_show ctx:u000000"
    seen = claude.play(
        *work,
        call("back", SHOW, handle="@HANDLE:read1@", lines="1-3"),
        call("again", "Read", file_path=str(project / "part2.py")),
        call("edit", "Edit", file_path=str(project / "part3.py"), old_string="part_3_step_7(", new_string="seventh("),
        call("copy", "Write", file_path=str(project / "made.py"), content=stub),
        prompt=PROMPT,
        allowed=TOOLS,
    )
    requests = claude.requests()[len(work) :]
    assert_swept(requests[0])
    assert SNAPSHOT not in json.dumps(requests[-1])
    assert_append_only(requests[0], requests[-1])
    assert "part_1_step_0" in seen["back"] and "has changed since" in seen["back"]
    assert "part_2_step_139" in seen["again"]
    assert "seventh(" in (project / "part3.py").read_text(encoding="utf-8")
    assert "[ctx] Not written" in seen["copy"] and (project / "made.py").read_text(encoding="utf-8") == part(99)
    assert json.loads(ctx("stats", "--json").text)["conversation"]["sources"]["history"]["net_bytes"] > 50_000

    claude.play(prompt="Go on.", flags=["--continue"])
    resumed = results(claude.requests()[-1])
    assert resumed["read4"] == results(requests[0])["read4"]
    assert ctx("show", resumed["read4"].split()[-1], "--raw").text == seen["read4"]
    assert "Claude Code: history is swept" in ctx("doctor").text
    assert not (data / "faults.log").exists()


@posix_only
def test_in_a_terminal_a_sweep_comes_between_prompts_and_keeps_what_was_typed_meanwhile(claude, work):
    work[-1]["tokens"] = 100
    turns = [shell("slow", "sleep 5") | {"text": "Starting now."}, *work]
    turns += [*(shell(f"more{n}", "true") for n in range(6)), {"text": "All tidy."}, {"text": "Second answer."}]
    steps = [["Starting now", "Also keep the old names."], ["ctx retired", "Anything else?"], ["Second answer", ""]]
    claude.play_in_terminal(*turns, prompt=PROMPT, steps=steps, allowed=TOOLS)
    *_, before, after = claude.main_requests()
    long_work.assert_untouched(before)
    assert STUB in claude.sent() and "part_2_step" not in claude.sent() and "A summary." not in claude.sent()
    assert claude.sent().count("<command-name>/compact") == 1
    assert "Also keep the old names." in claude.sent() and SNAPSHOT not in claude.sent()
    assert after["tools"] == before["tools"]
    assert "Also keep the old names." in recorded(log.PROMPT)


def test_the_oldest_calls_become_a_list_and_all_thinking_goes(claude, work, project):
    early = [shell(f"early{n}", f"echo early {n}") | {"thinking": f"Thought {n}."} for n in range(26)]
    early[1] |= {"text": "I will use tabs.", "also": [shell("beside", "echo beside; exit 3")]}
    work[2]["also"] = [shell("parallel", "echo parallel")]
    work[-2]["thinking"] = "A late thought."
    claude.play(*early, *work, prompt=PROMPT, allowed=TOOLS)
    *_, before, after = claude.requests()
    assert_swept(after)
    assert "A late thought." in json.dumps(before) and '"thinking"' not in json.dumps(after["messages"])
    assert "I will use tabs." in json.dumps(after)
    (listing,) = [text for text in results(after).values() if text.startswith(f"{STUB} calls")]
    assert "Bash echo early 3 ctx:" in listing and "Bash echo beside; exit 3 (exit 3 (failed)) ctx:" in listing
    assert "early3" not in results(after) and results(after)["parallel"] == "parallel"
    blocks = [block for message in after["messages"] if message["role"] == "assistant" for block in message["content"]]
    assert sorted(block["id"] for block in blocks if block["type"] == "tool_use") == sorted(results(after))


def test_an_instruction_file_that_came_with_a_result_stays(claude, work, project):
    (project / "sub").mkdir()
    (project / "sub/CLAUDE.md").write_text("In this folder, indent with tabs.", encoding="utf-8")
    (project / "sub/code.py").write_text(part(50), encoding="utf-8")
    claude.play(call("nested", "Read", file_path=str(project / "sub/code.py")), *work, prompt=PROMPT, allowed=TOOLS)
    assert_swept(claude.requests()[-1])
    assert "indent with tabs" in claude.sent()


def test_a_subagents_history_is_swept(claude, work):
    agent = call("agent", "Agent", description="Tidy", prompt=PROMPT, subagent_type="general-purpose")
    agent["input"]["run_in_background"] = False
    claude.play(agent, *work, {"text": "All tidy."}, allowed=TOOLS)
    assert_swept(claude.requests()[len(work) + 1])
    assert "All tidy." in claude.sent()


def test_the_host_summarises_if_the_store_cannot_be_written(claude, work, data):
    work[-2]["input"]["command"] = (
        f'for store in {data}/projects/*; do rm -r "$store/outputs"; : >"$store/outputs"; done'
    )
    claude.play(*work, prompt=PROMPT, allowed=TOOLS)
    assert was_summarised(claude)
    assert "Retired:" not in claude.sent()


def test_the_host_summarises_if_history_is_switched_off(claude, work, project):
    configure(project, "[history]\nenabled = false\n")
    claude.play(*work, prompt=PROMPT, allowed=TOOLS)
    assert was_summarised(claude)


def test_a_compaction_that_the_user_types_gets_the_hosts_summary(claude, work):
    work[-1]["tokens"] = 100
    claude.play(*work, prompt=PROMPT, allowed=TOOLS)
    long_work.assert_untouched(claude.requests()[-1])
    claude.play(prompt="/compact", flags=["--continue"])
    claude.play(flags=["--continue"])
    assert was_summarised(claude)


def test_without_the_server_a_stub_names_a_command_that_works(claude, work):
    claude.play(*work, prompt=PROMPT, allowed=TOOLS, flags=["--strict-mcp-config"])
    command = results(claude.requests()[-1])["read2"].partition("To see it: ")[2]
    seen = claude.play(shell("back", command), flags=["--continue", "--strict-mcp-config"])
    assert "part_2_step_70" in seen["back"]


def test_only_ctx_show_is_loaded_and_the_other_tools_can_be_found(claude, work):
    seen = claude.play(
        *work,
        call("search", "ToolSearch", query="select:mcp__ctx__ctx_execute", max_results=1),
        call("run", "mcp__ctx__ctx_execute", language="shell", code="echo $((6 * 7))"),
        allowed=(*TOOLS, "mcp__ctx"),
    )
    first, swept = claude.requests()[0], claude.requests()[len(work)]
    for request in (first, swept):
        loaded = [tool for tool in request["tools"] if "ctx" in tool["name"] and not tool.get("defer_loading")]
        assert [tool["name"] for tool in loaded] == [SHOW]
    names = re.findall(r"mcp__ctx__\w+\\n", json.dumps(first["messages"]))
    size = len((json.dumps(loaded) + "".join(names) + INSTRUCTIONS).encode())
    assert 1000 < size <= savings.FIXED_BYTES_IF_DEFERRED
    assert INSTRUCTIONS in json.dumps(first["messages"])  # the host changes some characters that are not ASCII
    assert "42" in seen["run"]
