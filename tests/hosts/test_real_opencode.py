"""The real OpenCode, in both its lines, and Kilo: from `ctx install` to what the model is sent."""

import json

import pytest
from rig import apis, plugins
from rig.host import KEY, RealHost, call, installed

# The host's name, its program, and what it calls the shell, a file's path and the subagent tool.
LINES = {
    "opencode": ("opencode", "opencode-*-*/bin/opencode*", "bash", "filePath", "task"),
    "opencode2": ("opencode", "@opencode/cli-*/bin/opencode*", "shell", "path", "subagent"),
    "kilo": ("kilo", "@kilocode/cli-*/bin/kilo", "bash", "filePath", "task"),
}
MODEL = {"tool_call": True, "limit": {"context": 200_000, "output": 8000}}
SETTINGS = {
    "model": "mock/mock",
    "autoupdate": False,
    "snapshot": False,
    "enabled_providers": ["mock"],
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "models": {"mock": MODEL},
            "options": {"baseURL": "@URL@/v1", "apiKey": KEY},
        }
    },
    "permission": {"bash": {"*": "allow", "touch *": "deny"}},
}


@pytest.mark.parametrize("line", LINES)
def test_a_conversation_its_compaction_and_its_resumption(line, home, project, data, ctx):
    name, pattern, shell, path_key, delegate = LINES[line]
    is_second = line == "opencode2"
    command = [installed(line, pattern), "run"]
    if is_second:
        command.append("--standalone")
    other = {"type": "local", "command": plugins.OTHER, "timeout": 120_000}
    servers = {"servers": {"other": {"type": "local", "command": plugins.OTHER, "codemode": False}}}
    settings = home / ".config" / name / f"{name}.json"
    plugins.write_json(settings, {**SETTINGS, "mcp": servers if is_second else {"other": other}})
    plugins.prepare(project, ctx)
    ctx("install", name)
    ctx("install", name, "--scope", "project")
    host = RealHost(home)
    files = {str(settings): settings.read_text(encoding="utf-8")}
    env = {f"{name.upper()}_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    task = {"description": "Look", "prompt": "Count.", "agent" if is_second else "subagent_type": "general"}
    turns = [
        *plugins.sieving(shell, "ctx_ctx_show", call("other", "other_rows", count=1500)),
        *plugins.folding(project, path_key),
        plugins.cut_read(project, "read", path_key),
        call("denied", shell, command="touch forbidden"),
        call("subagent", delegate, **task),
        call("inner", shell, command="seq -f 'item %g was counted' 900"),
        {"text": "counted"},
        {**call("full", shell, command="echo full"), "tokens": 199_000},
        {"text": "## Objective\nA summary."} if is_second else call("next", shell, command="echo next"),
        call("last", shell, command="echo last"),
    ]
    # The second line does not wait for servers to start.
    pause = {"tool": shell, "input": {"command": "sleep 1"}}
    waiting = {"awaited_tools": ["ctx_ctx_show", "other_rows"], "meanwhile": pause}
    seen = host.run([*command, plugins.PROMPT], turns, env, files=files, **waiting)

    first, *_, before_last, last = host.main_requests()
    assert {"ctx_ctx_show", "ctx_ctx_execute"} <= set(apis.tools(last))
    plugins.assert_pointed(host)
    plugins.assert_sieved(seen)
    plugins.assert_folded(seen, project)
    plugins.assert_outlined(seen)
    assert "\n483: def step_40(value):\n" in seen["read"]
    assert "denied" in seen
    assert not (project / "forbidden").exists()
    assert seen["inner"].startswith("[ctx] exit 0.") == is_second  # only there is a subagent known to have ctx_show
    assert not plugins.states(first)
    plugins.assert_restored(last)
    assert plugins.states(before_last) == plugins.states(last)

    host.run([*command, "--continue", "go on"], [], env, files=files)
    assert "go on" in json.dumps(apis.history(host.main_requests()[-1])[-1])
    plugins.assert_restored(host.main_requests()[-1])
    plugins.assert_recorded_once(data)
