"""`ctx install --proxy-mcp`, and undoing it."""

import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from rig.proxied import ECHO, ctx_server, peer
from support import log, posix_only

from ctxsieve.cli.app import ctx as cli
from ctxsieve.core import jsonc, launcher
from ctxsieve.doctor import probe
from ctxsieve.hosts.proxied import PROXIED
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.installer import proxy_entry

MINE = {"command": ECHO[0], "args": [ECHO[1], "a b", "mcp"], "env": {"TOKEN": "x"}}
COMMENTED = """{
  "mcpServers": {
    "browser": {
      "command": "npx", // mine
      "args": [
        // "--headless",
        "@playwright/mcp", /* pinned soon */
      ]
    }
  }
}
"""


def run(*arguments):
    done = CliRunner().invoke(cli, arguments)
    assert done.exit_code == 0, done.output
    return done.output


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text if isinstance(text, str) else json.dumps(text, indent=2), encoding="utf-8")
    return file


def servers_in(file, key="mcpServers"):
    return jsonc.loads(file.read_text(encoding="utf-8"))[key]


def words_of(entry):
    return [entry["command"], *entry["args"]]


@pytest.fixture
def kimi(home):
    return write(home / ".kimi-code/mcp.json", {"mcpServers": {"mine": MINE}})


def test_the_proxy_is_for_just_those_hosts_whose_hooks_cannot_shorten():
    assert set(PROXIED) == {name for name, host in HOSTS.items() if not host.capabilities.sieve}


@pytest.mark.parametrize("name", PROXIED)
def test_each_host_is_offered_it_wrapped_once_and_restored_to_the_byte(name):
    edit = next(edit for edit in HOSTS[name].edits_for(None) if edit.servers)
    (key,) = edit.servers.path
    file = write(Path(edit.file), {key: {"mine": MINE, "bare": {"command": "x"}, "far": {"url": "http://localhost"}}})
    before = file.read_bytes()
    assert "--proxy-mcp would" in run("install", name)
    assert servers_in(file, key)["mine"] == MINE
    assert f"--host={name}" in run("install", name, "--proxy-mcp")  # the change is shown
    wrapped = file.read_bytes()
    servers = servers_in(file, key)
    assert [server for server, entry in servers.items() if "--host=" in str(entry)] == ["mine", "bare"]
    assert words_of(servers["mine"])[-4:] == words_of(MINE)
    assert servers["mine"]["env"] == MINE["env"]
    assert [*filter(probe.is_server, probe.commands(edit.file, wrapped.decode(), name))] == [(*launcher.argv("mcp"),)]
    for options in (["--proxy-mcp"], []):
        assert "--proxy-mcp would" not in run("install", name, *options)
        assert file.read_bytes() == wrapped
    run("uninstall", name)
    assert file.read_bytes() == before


def test_after_the_users_own_edits_and_without_receipts_only_the_proxy_goes(home, ctx):
    file = write(home / ".qwen/settings.json", COMMENTED)
    run("install", "qwen-code", "--proxy-mcp")
    write(file, file.read_text(encoding="utf-8").replace("// mine", "// still mine"))
    ctx("uninstall", "--yes", env={"CTX_HOME": str(home / "new")})
    assert file.read_text(encoding="utf-8") == COMMENTED.replace("// mine", "// still mine")


def test_an_uninstall_finds_proxies_where_nothing_else_of_ctx_is_left():
    file = write(Path(HOSTS["claude-desktop"].edits_for(None)[0].file), {"mcpServers": {"mine": MINE}})
    run("install", "claude-desktop", "--proxy-mcp")
    write(file, {"mcpServers": {"mine": servers_in(file)["mine"]}})
    run("uninstall", "--yes")
    assert servers_in(file) == {"mine": MINE}


def test_an_upgrade_points_the_proxies_at_this_ctx_and_wraps_no_more(kimi, ctx, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(launcher, "PYTHON", ("/old/python", *launcher.PYTHON[1:]))
        run("install", "kimi", "--proxy-mcp")
    write(kimi, {"mcpServers": servers_in(kimi) | {"new": MINE}})
    ctx("install", "kimi", "--scope", "user", "--yes")  # what `ctx upgrade` runs
    own = words_of(MINE)
    assert words_of(servers_in(kimi)["mine"]) == [*proxy_entry.prefix("kimi", "mine", own), *own]
    assert servers_in(kimi)["new"] == MINE


@pytest.mark.parametrize("gone", ["nothing", "package", pytest.param("python", marks=posix_only)])
def test_the_entry_runs_the_server_with_ctx_or_without(kimi, home, monkeypatch, gone):
    if gone == "package":
        monkeypatch.setattr(proxy_entry, "_PACKAGE_FILE", str(home / "A B's 도구/gone.py"))
    elif gone == "python":
        monkeypatch.setattr(launcher, "PYTHON", (str(home / "A B's 도구/python"), *launcher.PYTHON[1:]))
    run("install", "kimi", "--proxy-mcp")
    with ctx_server(), peer(*words_of(servers_in(kimi)["mine"])) as server:
        assert server.text_through(log()).startswith("[ctx] ") == (gone == "nothing")
        server.ask("tools/call", _meta={"result": {}, "exit": 5})
        assert server.process.wait(60) == 5


def test_servers_that_it_could_harm_are_named_and_left(kimi):
    odd = {"env": {"api-key": "x"}} if sys.platform != "win32" else {"args": ["a&b"]}
    servers = {
        "by hand": {"command": "ctx", "args": ["proxy", "--", "x"]},
        "a line": {"command": "npx -y server"},
        "odd": {"command": "x", **odd},
    }
    write(kimi, {"mcpServers": servers | {"broken": 1, "numbers": {"command": "x", "args": [1]}}})
    before = servers_in(kimi)
    said = run("install", "kimi", "--proxy-mcp")
    assert all(f'"{name}" gets no proxy' in said for name in servers)
    assert {name: entry for name, entry in servers_in(kimi).items() if name != "ctx"} == before


def test_never_where_scripts_or_hooks_get_the_results(home):
    qwen = write(home / ".qwen/settings.json", {"tools": {"codeModeOnly": True}, "mcpServers": {"mine": MINE}})
    cursor = write(home / ".cursor/mcp.json", {"mcpServers": {"mine": MINE}})
    codex = write(home / ".codex/config.toml", '[mcp_servers.mine]\ncommand = "x"\n')
    assert run("install", "qwen-code", "cursor", "codex", "--proxy-mcp").count("No proxy, since") == 3
    assert servers_in(qwen)["mine"] == servers_in(cursor)["mine"] == MINE
    assert "--host=" not in codex.read_text(encoding="utf-8")


def test_a_dry_run_changes_nothing(kimi):
    assert "--host=kimi" in run("install", "kimi", "--proxy-mcp", "--dry-run")
    assert servers_in(kimi) == {"mine": MINE}


def test_the_entry_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    own = ["npx", "-y", r"C:\Program Files (x86)\a b"]
    words = [*proxy_entry.prefix("zed", "a&b", own), *own]
    assert words[-10:] == ["--name=a_b", "--", *own, ")", "else", *own]
    assert proxy_entry.wrapping_of(words) == ("zed", len(words) - 3)
    assert not proxy_entry.obstacle(own, [])
    assert all(proxy_entry.obstacle(["x", word], []) for word in ("a&b", "50%", 'a "b"', "${input:key}", "(a)"))
