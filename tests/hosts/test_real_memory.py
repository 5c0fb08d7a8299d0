"""What the user types in a real host, besides a prompt: a compaction, a message in mid-turn, a move to a branch."""

import json

import pytest
from rig import plugins
from rig import shop_story as story
from rig.claude import Claude
from rig.host import KEY, RealHost, call, installed, recent_node
from rig.remembered import HookSpy, answers, recorded
from support import need, source

from ctxsieve.memory import log

PROMPT = "Add refunds to the shop. Never touch the vendor folder."
FOCUS = "Dwell on the refunds"
# Run headless, Pi and OMP take no typing, so an extension makes the calls that their terminals would.
TYPIST = f"""export default (pi) => {{
  pi.on("tool_call", ({{ input }}) => {{
    if (input.command !== "echo typing") return;
    pi.sendUserMessage("Use tabs.", {{ deliverAs: "steer" }});
    pi.sendUserMessage("Then add a test.", {{ deliverAs: "followUp" }});
  }});
  pi.registerCommand("summarise", {{
    handler: (_, host) => new Promise((onComplete, onError) => host.compact({{ customInstructions: "{FOCUS}", onComplete, onError }})),
  }});
  pi.registerCommand("back", {{
    handler: (_, host) => host.navigateTree(host.sessionManager.getBranch().find(({{ message }}) => message?.role === "user").id),
  }});
}};"""


class PiOrOmp(RealHost):
    def __init__(self, home, name, ctx):
        super().__init__(home)
        program = installed(name, f".bin/{name}").resolve()
        if name == "omp" and plugins.version_of(need("bun")) < (1, 3, 14):
            pytest.skip("OMP needs Bun 1.3.14 or later")
        self._command = [recent_node() if name == "pi" else need("bun"), program, "--model", "mock/mock", "-p"]
        folder = home / f".{name}/agent"
        models = folder / ("models.json" if name == "pi" else "models.yml")
        self._files = {str(models): json.dumps({"providers": {"mock": plugins.PROVIDER}})}
        story.write(folder / "extensions/typist.js", TYPIST)
        ctx("install", name)

    def play(self, typed, *turns):
        return self.run([*self._command, *typed], turns, {"PI_OFFLINE": "1"}, files=self._files)


def test_claude_codes_typed_compaction_is_steered(home, project, ctx):
    claude = Claude(home)
    ctx("install", "claude-code")
    spy = HookSpy(home, home / ".claude/settings.json")
    claude.play(prompt=PROMPT)
    claude.play(prompt=f"/compact {FOCUS}", flags=["--continue"])
    spy.assert_steered(claude, "detailed summary", FOCUS)


def test_qwen_codes_typed_compaction_is_steered(home, project, ctx):
    program = [recent_node(), installed("qwen-code", ".bin/qwen")]
    settings = {"security": {"auth": {"selectedType": "openai"}}, "memory": {"enableManagedAutoMemory": False}}
    story.write(home / ".qwen/settings.json", settings)
    ctx("install", "qwen-code")
    spy = HookSpy(home, home / ".qwen/settings.json")
    qwen = RealHost(home)
    env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "@URL@/v1", "OPENAI_MODEL": "mock"}
    qwen.run([*program, "-p", PROMPT], [{"text": "done", "tokens": 50_000}], env)
    script = {"aside": story.SUMMARY, "asks_for_summary": "state_snapshot"}
    qwen.run([*program, "--continue", "-p", f"/compress {FOCUS}"], [], env, **script)
    spy.assert_steered(qwen, "state_snapshot", FOCUS)


def test_pis_typed_compaction_is_steered(home, project, ctx):
    pi = PiOrOmp(home, "pi", ctx)
    story.write(home / ".pi/agent/settings.json", {"compaction": {"keepRecentTokens": 50}})
    spy = HookSpy(home, home / ".pi/agent/extensions/ctxsieve-pi.js")
    pi.play([PROMPT, "Go on. " * 99, "/summarise"])
    spy.assert_steered(pi, "## Goal", FOCUS)


@pytest.mark.parametrize("name", ["pi", "omp"])
def test_messages_typed_in_mid_turn_are_recorded_once_and_so_is_each_answer(name, home, project, data, ctx):
    host = PiOrOmp(home, name, ctx)
    host.play([PROMPT], call("busy", "bash", command="echo typing"), {"text": "Added."}, {"text": "Tested."})
    assert recorded(log.PROMPT) == [PROMPT, "Use tabs.", "Then add a test."]
    assert answers() == ["Added.", "Tested."]
    assert not (data / "faults.log").exists()


def test_no_repeat_points_at_a_branch_that_pi_has_left(home, project, data, ctx):
    (project / "steps.py").write_text(source(), encoding="utf-8")
    seen = PiOrOmp(home, "pi", ctx).play(
        ["Look.", "/back", "Look again."],
        call("left", "read", path="steps.py"),
        {"text": "Seen."},
        call("first", "read", path="steps.py", offset=10, limit=300),
        call("repeat", "read", path="steps.py", offset=20, limit=300),
    )
    assert "[ctx]" not in seen["first"]
    assert "[ctx]" in seen["repeat"]
    assert not (data / "faults.log").exists()
