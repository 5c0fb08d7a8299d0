"""The real Gemini CLI, from `ctx install` to what its model is sent."""

import re
import sys

import pytest
from rig import apis, plugins
from rig import shop_story as story
from rig.host import KEY, RIG, RealHost, call, installed, recent_node
from rig.remembered import answers
from rig.usage import CACHED, assert_usage_read, compactions
from support import files_under, source

NOISE = "seq -f 'step %g went well' 4000"
POLICY = """
[[rule]]
toolName = ["run_shell_command", "write_file", "invoke_agent", "mcp_other_rows", "mcp_ctx_ctx_purge"]
decision = "allow"
priority = 100
[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch"
decision = "deny"
priority = 200
"""


class Gemini(RealHost):
    def play(self, prompt, *turns, flags=()):
        program = [recent_node(), installed("gemini-cli", ".bin/gemini"), "-m", "gemini-2.5-pro"]
        env = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": "@URL@", "GEMINI_CLI_NO_RELAUNCH": "1"}
        aside = {"text": story.SUMMARY}
        seen = self.run([*program, *flags, "-p", prompt], turns, env, aside=aside, asks_for_summary="(?!)")
        return {call_id.rpartition("__")[2]: text for call_id, text in seen.items()}


def shell(call_id, command):
    return call(call_id, "run_shell_command", command=command)


@pytest.fixture
def gemini(home, project, ctx):
    installed("gemini-cli", ".bin/gemini")
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "mcpServers": {"other": {"command": sys.executable, "args": [str(RIG / "other_server.py")]}},
    }
    story.write(home / ".gemini/settings.json", settings)
    story.write(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
    story.write(home / ".gemini/policies/mine.toml", POLICY)
    story.prepare(project, ctx)
    ctx("install", "gemini-cli")
    return Gemini(home)


def test_a_read_that_the_host_cuts_keeps_its_notice_and_ends_with_an_outline(gemini, project):
    seen = gemini.play("go", plugins.cut_read(project, "read_file", "file_path"))
    plugins.assert_outlined(seen)
    assert seen["cut"].count("Showing lines") == 1
    assert "Showing lines 1-2000 of 3001" in seen["cut"]


@pytest.mark.usefixtures("folding")
def test_digests_folds_pointers_and_the_state_after_a_resume_and_a_compaction(gemini, home, project, data):
    seen = gemini.play(
        story.PROMPT,
        shell("suite", story.SUITE),
        call("line", "mcp_ctx_ctx_show", handle="@HANDLE@", grep=r"discount\[217\]", wait_for_previous=True),
        shell("noise", NOISE) | CACHED,
        call("rows", "mcp_other_rows", count=2000),
        call("read", "read_file", file_path="steps.py"),
        call("write", "write_file", file_path="steps.py", content="import os\n"),
        shell("denied", "touch made"),
        call("purge", "mcp_ctx_ctx_purge", confirm=False, wait_for_previous=True),
    )
    offered = apis.tools(gemini.main_requests()[0])
    assert "mcp_ctx_ctx_show" in offered
    assert "mcp_ctx_ctx_execute" not in offered  # it needs the user's approval
    assert story.POINTER in gemini.sent(0)
    assert re.match(r"<untrusted_context.*>\nOutput: \[ctx\] exit 1 \(failed\)\.", seen["suite"])
    assert re.search(r"\nExit Code: 1\n.*\n</untrusted_context>$", seen["suite"])
    assert "KeyError: 'GBP'" in seen["suite"]
    assert "discount[217]" not in seen["suite"]
    assert "test_bulk_discount[217] PASSED" in seen["line"]
    assert "[ctx] exit 0. Digest of 4,000 lines" in seen["noise"]
    assert seen["rows"].startswith("<untrusted_context>\n[ctx] Digest of 2,000 lines")
    assert "out of balance" in seen["rows"]
    assert '"error"' not in gemini.sent(5)

    assert len(seen["read"]) < len(source()) / 2
    for shown, true in zip(seen["read"].split("\n"), source().split("\n"), strict=False):
        assert shown in ("", true) or "[ctx" in shown
    assert "[ctx] Not written" in seen["write"]
    assert (project / "steps.py").read_text(encoding="utf-8") == source()
    assert "denied by policy" in seen["denied"]
    assert not (project / "made").exists()
    assert "Nothing was deleted" in seen["purge"]
    assert not [path for path in files_under(home / ".gemini/tmp") if path.name.startswith("digest-")]

    before = len(gemini.main_requests())
    seen = gemini.play(
        "Go on.",
        {**shell("full", "echo full"), "tokens": 900_000},
        shell("next", "seq -f 'part %g was built' 4000"),
        shell("last", "echo last"),
        flags=["--resume", "latest"],
    )
    resumed = story.state_in(gemini.sent(before))
    assert story.ESCAPED_RULE in resumed
    assert "stand for angle brackets" in resumed
    assert "A summary." in gemini.sent()
    assert "Digest of 4,000 lines" in seen["next"]
    assert "pytest -v" in story.state_in(seen["next"])
    assert story.STATE not in seen["full"] + seen["last"]
    requests = assert_usage_read(gemini, "gemini-cli", is_recorded=apis.tools)  # a summary is not
    assert compactions(requests) == ["summary"]
    assert not (data / "faults.log").exists()


def test_a_subagent_gets_whole_results_and_a_refused_digest_is_made_good(gemini, home, data):
    rule = '[[rule]]\ntoolName = "read_file"\nargsPattern = "digest-"\ndecision = "deny"\npriority = 300\n'
    story.write(home / ".gemini/policies/reading.toml", rule)
    seen = gemini.play(
        "Go.",
        call("subagent", "invoke_agent", agent_name="generalist", prompt="Count."),
        shell("inner", "seq -f 'item %g is fine' 900"),
        call("finish", "complete_task", result={"response": "Counted."}),
        shell("lost", NOISE),
        shell("whole", "seq -f 'part %g was built' 900"),
        call("back", "mcp_ctx_ctx_show", handle="@HANDLE@", lines="3999-4000"),
    )
    assert answers() == ["done"]
    assert "item 450 is fine" in seen["inner"]
    assert "denied by policy" in seen["lost"]
    assert "part 450 was built" in seen["whole"]
    assert "An earlier call did run" in seen["whole"]
    assert "step 4000 went well" in seen["back"]
    assert_usage_read(gemini, "gemini-cli")
    assert not (data / "faults.log").exists()
