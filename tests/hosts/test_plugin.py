"""The plugin's files, and its hooks' choice of host."""

import json
import os
import subprocess

import pytest
from support import ROOT, event, posix_only

from ctxsieve import __version__
from ctxsieve.core import hook_deadline
from ctxsieve.hosts.claude_code import install, module
from ctxsieve.hosts.codex import install as codex_install
from ctxsieve.hosts.codex import protocol
from ctxsieve.hosts.copilot_cli.install import SERVER_KEYS
from ctxsieve.hosts.copilot_cli.protocol import EVENTS, PLUGIN_NAMES
from ctxsieve.hosts.spec import SERVER_NAME

ROOTS = {"PLUGIN_ROOT": "/plugin", "CLAUDE_PLUGIN_ROOT": "/plugin"}
CALLERS = {
    # Each as if it had been started from another's shell.
    "claude-code": ({}, {"CLAUDE_PLUGIN_ROOT": "/plugin", "CODEX_THREAD_ID": "t", "COPILOT_CLI": "1"}),
    "codex": ({}, ROOTS | {"CLAUDECODE": "1"}),
    "copilot-cli": ({"timestamp": "now"}, ROOTS | {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": "."}),
}


def read(path):
    return json.loads((ROOT / path).read_bytes())


def test_it_is_in_step_with_the_package_and_the_records():
    manifest = read("plugin/.claude-plugin/plugin.json")
    (listed,) = read(".claude-plugin/marketplace.json")["plugins"]
    assert (manifest["name"], manifest["version"], listed["source"]) == (listed["name"], __version__, "./plugin")
    claudes_own = read(f"plugin/{manifest.pop('hooks')}")
    assert claudes_own["modules"] == ["./register.js"]
    assert read("plugin/.codex-plugin/plugin.json") == read("plugin/.plugin/plugin.json") == manifest
    server = {"command": "ctx", "args": ["mcp"]}
    assert read("plugin/.mcp.json")["mcpServers"] == {SERVER_NAME: server | codex_install.SERVER_KEYS | SERVER_KEYS}
    hooks = read("plugin/hooks/hooks.json")["hooks"]
    copilots = {*PLUGIN_NAMES, *(name[0].upper() + name[1:] for name in EVENTS if name not in PLUGIN_NAMES.values())}
    assert {*hooks} == {*install.HOOKS, *protocol.EVENTS, *copilots}
    for name, (group,) in hooks.items():
        command = f"ctx hook plugin {name}; exit 0"
        assert group["hooks"] == [{"type": "command", "command": command, "timeout": hook_deadline.HOST_TIMEOUT}]
        if "matcher" in group:
            (own,) = claudes_own["hooks"][name]
            assert own["hooks"] == group["hooks"]
            tools = f"{group['matcher']}|{own['matcher']}".split("|")
            assert sorted({*tools} - {"apply_patch"}) == sorted(install.HOOKS[name].split("|"))
            assert len(tools) == len({*tools})
    commands = {path.stem for path in (ROOT / "plugin/commands").iterdir()}
    assert commands == {"stats", "doctor", "search", "recall", "purge", "upgrade"}


def test_its_hooks_module_is_the_packages():
    written = (ROOT / "plugin/hooks/register.js").read_text(encoding="utf-8")
    assert written == module.plugin_text(), "run `python3 scripts/dev.py plugin`"


@posix_only
def test_its_hooks_succeed_without_ctx(home):
    for (group,) in read("plugin/hooks/hooks.json")["hooks"].values():
        line = group["hooks"][0]["command"]
        assert not subprocess.run(line, shell=True, env={"PATH": str(home)}, capture_output=True, check=True).stdout


def fired(ctx, data, fields, env):
    payload = event("UserPromptSubmit", prompt="Add refunds.", **fields)
    ctx("hook", "plugin", "UserPromptSubmit", stdin=json.dumps(payload), env=env)
    assert not (data / "faults.log").exists()
    return [folder.name for folder in data.glob("fired/*")]


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("host", CALLERS)
def test_it_serves_its_caller_unless_that_has_hooks_of_its_own(ctx, data, host, scope):
    ctx("install", host, "--scope", scope, "--yes")
    assert fired(ctx, data, *CALLERS[host]) == []
    ctx("uninstall", host, "--scope", scope, "--yes")
    ctx("install", *CALLERS.keys() - {host}, "--scope", scope, "--yes")
    assert fired(ctx, data, *CALLERS[host]) == [host]


@pytest.mark.parametrize("fields", [{"timestamp": "now"}, {"cursor_version": "2"}])
def test_it_does_nothing_in_editors(ctx, data, fields):
    assert fired(ctx, data, fields, {"CLAUDE_PLUGIN_ROOT": os.getcwd()}) == []
