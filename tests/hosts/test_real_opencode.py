"""The real OpenCode, in both its lines, and Kilo: from `ctx install` to what the model is sent."""

import json

import pytest
from rig import apis, plugins
from rig.host import call
from rig.opencode import LINES, OpenCode
from rig.remembered import HookSpy, answers
from rig.usage import CACHED, assert_usage_read, compactions


@pytest.mark.parametrize("line", LINES)
def test_a_conversation_its_compaction_and_its_resumption(line, home, project, data, ctx):
    host = OpenCode(home, line)
    shell, path_key, is_second = host.shell, host.path_key, host.is_second
    other = {"type": "local", "command": plugins.OTHER, "timeout": 120_000}
    servers = {"servers": {"other": {"type": "local", "command": plugins.OTHER, "codemode": False}}}
    plugins.prepare(project, ctx)
    host.install(
        ctx, mcp=servers if is_second else {"other": other}, permission={"bash": {"*": "allow", "touch *": "deny"}}
    )
    ctx("install", host.name, "--scope", "project")
    spy = HookSpy(home, *home.rglob("ctxsieve.js"))
    turns = [
        *plugins.sieving(shell, "ctx_ctx_show", call("other", "other_rows", count=1500)),
        *plugins.folding(project, path_key),
        plugins.cut_read(project, "read", path_key),
        call("denied", shell, command="touch forbidden") | CACHED,
        host.delegation("subagent", "Count."),
        call("inner", shell, command="seq -f 'item %g was counted' 900"),
        {"text": "counted"},
        {**call("full", shell, command="echo full"), "tokens": 199_000},
        {"text": "## Objective\nA summary."} if is_second else call("next", shell, command="echo next"),
        call("last", shell, command="echo last"),
    ]
    seen = host.play(turns, plugins.PROMPT, awaited_tools=["ctx_ctx_show", "other_rows"])

    first, *_, before_last, last = host.main_requests()
    assert {"ctx_ctx_show", "ctx_ctx_execute"} <= set(apis.tools(last))
    plugins.assert_pointed(host)
    plugins.assert_sieved(seen)
    plugins.assert_folded(seen, project)
    if not is_second:  # which does not stop at 2,000 lines
        plugins.assert_outlined(seen)
    assert "\n483: def step_40(value):\n" in seen["read"]
    assert "denied" in seen
    assert not (project / "forbidden").exists()
    assert seen["inner"].startswith("[ctx] exit 0.") == is_second  # only there is a subagent known to have ctx_show
    spy.assert_steered(host, "## Objective")
    assert answers() == ["done"]
    assert not plugins.states(first)
    plugins.assert_restored(last)
    assert plugins.states(before_last) == plugins.states(last)

    host.play([], "--continue", "go on")
    assert "go on" in json.dumps(apis.history(host.main_requests()[-1])[-1])
    plugins.assert_restored(host.main_requests()[-1])
    plugins.assert_recorded_once(data)
    if host.name == "opencode":  # the first line does not record a title's usage
        requests = assert_usage_read(host, "opencode", lambda sent: is_second or "title generator" not in str(sent))
        assert compactions(requests) == ["summary"]
