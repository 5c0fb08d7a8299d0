"""The real OpenClaw, from `ctx install` to what its model is sent."""

import pytest
from rig import apis, plugins
from rig.host import RealHost, call, installed, recent_node


def test_a_conversation_and_its_resumption(home, project, data, ctx):
    program = installed("openclaw", ".bin/openclaw").resolve()
    if not ((24, 16) <= (node := plugins.version_of(recent_node())) < (25,) or node >= (26, 1)):
        pytest.skip("OpenClaw needs Node 24.16 or a later 24, or 26.1 or later")
    command = [recent_node(), program, "agent", "--local", "--session-id", "one", "--message"]
    settings = home / ".openclaw/openclaw.json"
    document = {
        "models": {"providers": {"mock": plugins.PROVIDER}},
        "mcp": {"servers": {"other": {"command": plugins.OTHER[0], "args": plugins.OTHER[1:]}}},
        "agents": {"defaults": {"model": "mock/mock", "workspace": str(project), "skipBootstrap": True}},
        "plugins": {"allow": ["memory-core"]},
        "tools": {"deny": ["write"]},
    }
    plugins.write_json(settings, document)
    plugins.prepare(project, ctx)
    ctx("install", "openclaw")
    host = RealHost(home)
    files = {str(settings): settings.read_text(encoding="utf-8")}
    env = {"OPENCLAW_NO_RESPAWN": "1"}
    turns = [
        *plugins.sieving("exec", "ctx__ctx_show", call("other", "other__rows", count=1500)),
        call("denied", "write", path="forbidden", content="x"),
    ]
    seen = host.run([*command, plugins.PROMPT], turns, env, files=files)

    assert "ctx__ctx_execute" in apis.tools(host.main_requests()[0])
    plugins.assert_pointed(host)
    plugins.assert_sieved(seen)
    assert "denied" in seen
    assert not (project / "forbidden").exists()
    assert not plugins.states(host.main_requests()[-1])

    host.run([*command, "go on"], [], env, files=files)
    plugins.assert_restored(host.main_requests()[-1])
    plugins.assert_recorded_once(data)
