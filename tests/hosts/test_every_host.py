"""What must hold for each host's record."""

import json
import os
import runpy
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT, files_under, posix_only

from ctxsieve.cli.app import ctx as cli
from ctxsieve.core import launcher
from ctxsieve.doctor import probe
from ctxsieve.hosts import registry
from ctxsieve.hosts.registry import HOSTS

THEIRS = {
    ".json": '{\r\n\t"이름": "값"\r\n}',
    ".jsonc": '{\n  // mine\n  "a": 1, /* too */\n}\n',
    ".toml": '# mine\r\nmodel = "x"\r\n\r\n[other]  # too\r\na = 1',
    ".md": "\ufeff# My rules\r\n\r\nBe kind.",
}


def run(*arguments):
    done = CliRunner().invoke(cli, arguments)
    assert done.exit_code == 0, done.output
    return done.output


def tree(home):
    own = home / "ctx-data"
    return {p: p.read_bytes() for p in files_under(home) if own not in p.parents and ".ctx-backup-" not in p.name}


def folder_of(scope, project):
    return str(project) if scope == "project" else None


def names_with(scope, project):
    return [name for name, host in HOSTS.items() if host.edits_for(folder_of(scope, project))]


@pytest.fixture(autouse=True)
def no_self_test(home, data):
    data.mkdir()
    (data / "config.toml").write_text("[sieve]\nexit_trap = false\n", encoding="utf-8")


def test_there_are_twenty_and_the_manual_has_their_table():
    assert len(HOSTS) == 20
    assert runpy.run_path(str(ROOT / "scripts/host_table.py"))["table"]() in (ROOT / "docs/hosts.md").read_text("utf-8")


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("has_files", [False, True])
def test_each_is_idempotent_and_undone_to_the_byte(home, project, scope, has_files):
    for name in names_with(scope, project):
        for edit in HOSTS[name].edits_for(folder_of(scope, project)) if has_files else ():
            is_ours = "ctx" in "".join(edit.file.split(os.sep)[-3:])
            if (text := THEIRS.get(os.path.splitext(edit.file)[1])) and not is_ours:
                os.makedirs(os.path.dirname(edit.file), exist_ok=True)
                with open(edit.file, "wb") as file:
                    file.write(text.encode())
        before = tree(home)
        run("install", name, "--scope", scope)
        installed = tree(home)
        assert name in registry.installed(folder_of(scope, project))
        run("install", name, "--scope", scope)
        assert before != installed == tree(home), name
        run("uninstall", name, "--scope", scope)
        assert tree(home) == before, name


@pytest.mark.parametrize("scope", ["user", "project"])
def test_hosts_that_share_a_file_leave_each_other_whole(home, project, scope):
    names = names_with(scope, project)
    run("install", *names, "--scope", scope)
    while names:
        assert registry.installed(folder_of(scope, project)) == names
        before = tree(home)
        run("install", *names, "--scope", scope)
        assert tree(home) == before, names
        run("uninstall", names.pop(0), "--scope", scope)
    assert tree(home) == {}


@posix_only
def test_the_commands_survive_an_odd_path_and_do_no_harm_once_ctx_is_gone(home, monkeypatch):
    (python := home / "A B's 도구/python").parent.mkdir()
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', encoding="utf-8")
    python.chmod(0o755)
    monkeypatch.setattr(launcher, "PYTHON", (str(python), *launcher.PYTHON[1:]))
    run("install", *names_with("user", None))
    hooks = {}
    for name, host in HOSTS.items():
        files = {edit.file: Path(edit.file).read_text("utf-8") for edit in host.edits_for(None)}
        found = [command for file, text in files.items() for command in probe.commands(file, text, name)]
        assert {command[0] for command in found if probe.is_server(command)} == {str(python)}, name
        if hook := next((command for command in found if not probe.is_server(command)), None):
            hooks[name] = hook
        assert (name in hooks) == any(astuple(host.capabilities)), name
    monkeypatch.setenv("PATH", "/nowhere")
    assert {probe.failure_of(hook, str(home)) for hook in hooks.values()} == {""}
    python.unlink()
    for line in (hook for hook in hooks.values() if isinstance(hook, str)):
        done = subprocess.run(["/bin/sh", "-c", line], input=b"{}", capture_output=True, check=False)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_lines_for_windows():
    words = [r"C:\Users\O'Neil B\도구\python.exe", "-c", "a; b()", "hook", "kiro"]
    assert (
        launcher.line_for(launcher.CMD, words)
        == r""""C:\Users\O'Neil B\도구\python.exe" -c "a; b()" hook kiro 2>nul || exit 0"""
    )
    assert launcher.line_for(launcher.POWERSHELL, words) == (
        r"try { & 'C:\Users\O''Neil B\도구\python.exe' '-c' 'a; b()' 'hook' 'kiro' } catch {}; exit 0"
    )
    for shell in (launcher.POSIX, launcher.CMD, launcher.POWERSHELL, launcher.PIPED_POWERSHELL, launcher.EITHER):
        assert launcher.is_ours(launcher.line_for(shell, launcher.argv("hook", "kiro")), "kiro")


def test_the_status_line_is_offered_and_never_forced(home, ctx):
    settings = home / ".claude/settings.json"
    assert "--statusline" in run("install", "claude-code")
    assert "statusLine" not in json.loads(settings.read_bytes())
    run("install", "claude-code", "--statusline")
    assert "statusline" in json.loads(settings.read_bytes())["statusLine"]["command"]
    run("uninstall", "claude-code")
    settings.parent.mkdir(exist_ok=True)
    settings.write_text('{"statusLine": {"command": "mine"}}', encoding="utf-8")
    assert "of your own" in ctx("install", "claude-code", "--statusline", status=1).errors
    assert settings.read_text(encoding="utf-8") == '{"statusLine": {"command": "mine"}}'


def test_a_throwaway_copy_is_not_installed(monkeypatch, home):
    (home / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(home / "archive-v0/x1"))
    assert "temporary" in CliRunner().invoke(cli, ["install", "claude-code"]).output


def test_only_folders_that_ctx_made_go_with_it(home):
    (home / ".pi/agent").mkdir(parents=True)
    run("install", "pi", "zed")
    run("uninstall", "--yes")
    assert [path.name for path in (home / ".pi").rglob("*")] == ["agent"]
    assert not (home / ".config").exists()


@posix_only
def test_a_projects_new_files_get_the_usual_mode(project):
    (project / "folder").mkdir()
    (project / "file").touch()
    run("install", "claude-code", "--scope", "project")
    for ours, usual in ((".claude", "folder"), (".mcp.json", "file")):
        assert (project / ours).stat().st_mode == (project / usual).stat().st_mode


def test_edits_survive_a_second_install_and_an_uninstall(home):
    run("install", "codex", "claude-code")
    rules = home / ".codex/AGENTS.md"
    config = home / ".codex/config.toml"
    settings = home / ".claude/settings.json"
    rules.write_text(rules.read_text(encoding="utf-8") + "Mine.\n", encoding="utf-8")
    limited = config.read_text(encoding="utf-8").replace("command =", "enabled = false\ncommand =")
    config.write_text(f"{limited}[profiles.mine]\n[mcp_servers.ctx.tools.x]\na = 1\n", encoding="utf-8")
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | {"model": "mine"}), encoding="utf-8")
    run("install", "codex", "claude-code")
    assert "enabled = false" in config.read_text(encoding="utf-8")
    run("uninstall", "--yes")
    assert (rules.read_text(encoding="utf-8"), config.read_text(encoding="utf-8")) == ("Mine.\n", "[profiles.mine]\n")
    assert json.loads(settings.read_bytes()) == {"model": "mine"}


@posix_only
def test_a_block_stays_while_a_host_reaches_it_by_another_name(project):
    (project / "AGENTS.md").write_text("Mine.\n", encoding="utf-8")
    (project / "QWEN.md").symlink_to("AGENTS.md")
    run("install", "codex", "qwen-code", "--scope", "project")
    run("uninstall", "codex", "--scope", "project")
    assert "ctx_execute" in (project / "QWEN.md").read_text(encoding="utf-8")


def test_the_home_folder_is_no_project(home, ctx):
    run("install", "claude-code")
    assert "no project" in ctx("uninstall", "--scope", "project", "--yes", cwd=home, status=1).errors
    commands = ctx("upgrade", "--dry-run", cwd=home).text
    assert "--scope user" in commands
    assert "--scope project" not in commands
