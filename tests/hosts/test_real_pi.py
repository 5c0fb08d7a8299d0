"""The real Pi and OMP, from `ctx install` to what the model is sent."""

import json
import re

import pytest
from rig import apis, plugins
from rig.host import RealHost, call, installed, recent_node
from rig.remembered import HookSpy, answers
from rig.usage import CACHED, assert_usage_read, compactions
from support import need

from ctxsieve.installer import edits

OTHER = {"command": plugins.OTHER[0], "args": plugins.OTHER[1:]}
MODELS = json.dumps({"providers": {"mock": plugins.PROVIDER}})  # which is also YAML
# Pi's only deny rules are extensions.
RULE = """export default (pi) => pi.on("tool_call", ({ input }) =>
  input.command?.startsWith("touch") ? { block: true, reason: "not here" } : undefined);"""
COMPACTING = [
    call("denied", "bash", command="touch forbidden") | CACHED,
    {**call("full", "bash", command="echo full"), "tokens": 199_000},
    call("last", "bash", command="echo last"),
]


def assert_small_prefix(request):
    """What ctx adds to every request: ctx_show, Pi's tool for loading the others, and the lines that tell of them."""
    tools = [tool for tool in request["tools"] if re.search("ctx|tool_search", tool["function"]["name"])]
    lines = [line for line in request["messages"][0]["content"].split("\n") if "tool_search" in line]
    assert apis.tools({"tools": tools}) == ["tool_search", "mcp__ctx__ctx_show"]
    assert len(json.dumps([tools, lines])) < 2500


def test_pi(home, project, data, ctx):
    program = installed("pi", ".bin/pi").resolve()
    command = [recent_node(), program, "--approve", "--model", "mock/mock", "-p"]
    folder = home / ".pi/agent"
    servers = {"other": {**OTHER, "exposure": "direct"}, "ctx": edits.server_entry(exposure="direct")}  # as in 0.1.0
    plugins.write_json(folder / "mcp.json", {"mcpServers": servers})
    plugins.write_json(folder / "settings.json", {"compaction": {"keepRecentTokens": 500}})
    plugins.prepare(project, ctx)
    ctx("install", "pi")
    assert json.loads((folder / "mcp.json").read_bytes())["mcpServers"]["ctx"]["exposure"] == "deferred"
    ctx("install", "pi", "--scope", "project")
    spy = HookSpy(home, *home.rglob("ctxsieve-pi.js"))
    host = RealHost(home)
    files = {str(folder / "models.json"): MODELS, str(folder / "extensions/rule.js"): RULE}
    other = call("other", "mcp__other__rows", count=1500)
    turns = [*plugins.sieving("bash", "mcp__ctx__ctx_show", other), *plugins.folding(project, "path")]
    turns.append(plugins.cut_read(project, "read", "path"))
    seen = host.run([*command, plugins.PROMPT], [*turns, *COMPACTING], {"PI_OFFLINE": "1"}, files=files)

    assert_small_prefix(host.main_requests()[0])
    plugins.assert_pointed(host)
    plugins.assert_sieved(seen)
    plugins.assert_folded(seen, project)
    plugins.assert_outlined(seen)
    assert seen["read"].split("\n")[482] == "def step_40(value):"
    assert seen["denied"] == "not here"
    assert not (project / "forbidden").exists()
    spy.assert_steered(host, "## Goal")
    assert answers() == ["done"]
    assert not plugins.states(host.main_requests()[0])
    plugins.assert_restored(host.main_requests()[-2])

    host.run([*command, "go on", "--continue"], [], {"PI_OFFLINE": "1"}, files=files)
    assert len(plugins.states(host.main_requests()[-1])) == 2
    requests = assert_usage_read(host, "pi", merged=1)  # a summary in mid-turn takes two
    assert compactions(requests) == ["summary"]
    plugins.assert_recorded_once(data)


def test_omp(home, project, data, ctx):
    program = installed("omp", ".bin/omp").resolve()
    if plugins.version_of(need("bun")) < (1, 3, 14):
        pytest.skip("OMP needs Bun 1.3.14 or later")
    command = [need("bun"), program, "--model", "mock/mock", "-p"]
    folder = home / ".omp/agent"
    settings = {"compaction": {"methodOrder": ["soft"], "keepRecentTokens": 500}}
    plugins.write_json(folder / "mcp.json", {"mcpServers": {"other": OTHER}})
    plugins.write_json(folder / "config.yml", settings)
    plugins.prepare(project, ctx)
    ctx("install", "omp")
    ctx("install", "omp", "--scope", "project")
    host = RealHost(home)
    files = {str(folder / "models.yml"): MODELS, str(folder / "extensions/rule.js"): RULE}
    # OMP does not wait for a server that it has not seen before, so the first run only lets it learn the tools.
    wait = f"until grep -rqa ctx_show {folder}/*.db* && grep -rqa mcp_tools:other {folder}/*.db*; do sleep 1; done"
    host.run([*command, plugins.PROMPT], [call("wait", "bash", command=wait, timeout=60)], files=files)
    plugins.assert_pointed(host)
    resumed = len(host.main_requests())

    other = call("other", "write", path="xd://mcp__other_rows", content='{"count": 1500}')
    turns = [*plugins.sieving("bash", "mcp__ctx_show", other), *COMPACTING]
    seen = host.run([*command, "go on", "--continue"], turns, files=files)
    assert "mcp__ctx_execute" in apis.tools(host.main_requests()[resumed])
    plugins.assert_restored(host.main_requests()[resumed])
    plugins.assert_sieved(seen)
    assert "not here" in seen["denied"]
    assert not (project / "forbidden").exists()
    assert "Never touch the vendor folder" in seen["last"].partition(plugins.OPENING)[2]
    plugins.assert_recorded_once(data)
