"""Installing into the hosts that are known from their docs alone."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import files_under, posix_only

from ctxsieve.core import jsonc, launcher
from ctxsieve.hooks import heartbeat
from ctxsieve.hosts.registry import HOSTS

BLOCK = "<!-- ctx tools: begin -->"
MAC = "Library/Application Support"
ROAMING = "AppData/Roaming"
# Each host's files under the home folder; {} stands for the folders that follow, on Linux, macOS and Windows.
USER = {
    "cursor": (".cursor/mcp.json .cursor/hooks.json",),
    "vscode-copilot": (
        "{}/Code/User/mcp.json .copilot/hooks/ctx-vscode.json {}/Code/User/prompts/ctx.instructions.md",
        *(".config", MAC, ROAMING),
    ),
    "jetbrains-copilot": (
        "{}/github-copilot/intellij/mcp.json {}/github-copilot/intellij/global-copilot-instructions.md",
        *(".config", ".config", "AppData/Local"),
    ),
    "antigravity": (".gemini/config/mcp_config.json .gemini/GEMINI.md",),
    "antigravity-cli": (".gemini/config/mcp_config.json .gemini/config/hooks.json .gemini/GEMINI.md",),
    "kiro": (".kiro/settings/mcp.json .kiro/hooks/ctx.json .kiro/steering/ctx.md",),
    "windsurf": (
        ".codeium/windsurf/mcp_config.json .codeium/windsurf/hooks.json .codeium/windsurf/memories/global_rules.md",
    ),
    "zed": ("{}/settings.json {}/AGENTS.md", ".config/zed", ".config/zed", f"{ROAMING}/Zed"),
    "claude-desktop": ("{}/Claude/claude_desktop_config.json", ".config", MAC, ROAMING),
}
PROJECT = {
    "cursor": ".cursor/mcp.json .cursor/hooks.json .cursor/rules/ctx.mdc",
    "vscode-copilot": ".vscode/mcp.json .github/hooks/ctx-vscode.json .github/instructions/ctx.instructions.md",
    "antigravity": ".agents/mcp_config.json .agents/rules/ctx.md",
    "antigravity-cli": ".agents/mcp_config.json .agents/hooks.json .agents/rules/ctx.md",
    "kiro": ".kiro/settings/mcp.json .kiro/hooks/ctx.json .kiro/steering/ctx.md",
    "windsurf": ".windsurf/hooks.json",
    "zed": ".zed/settings.json AGENTS.md",
}
NOT_ON_WINDOWS = (".gemini/config/hooks.json", ".kiro/hooks/ctx.json")


def files(name, project=None):
    return [*dict.fromkeys(Path(edit.file) for edit in HOSTS[name].edits_for(project and str(project)))]


def load(path):
    return json.loads(jsonc.blanked(path.read_text(encoding="utf-8")))


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def values(value, key):
    """All the text under `key`, at any depth."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for name, item in items for found in ([item] if name == key else values(item, key))]


@pytest.mark.parametrize("name", USER)
@pytest.mark.parametrize(("column", "platform"), [*enumerate(["linux", "darwin", "win32"])])
def test_user_files_on_each_system(home, monkeypatch, name, column, platform):
    monkeypatch.setattr(sys, "platform", platform)
    names, *folders = USER[name]
    wanted = [file for file in names.split() if platform != "win32" or file not in NOT_ON_WINDOWS]
    assert files(name) == [home / file.format(*folders[column:]) for file in wanted]


@pytest.mark.parametrize(
    ("name", "platform", "variable", "moves"),
    [
        ("kiro", "linux", "KIRO_HOME", True),
        ("vscode-copilot", "linux", "XDG_CONFIG_HOME", True),
        ("zed", "linux", "XDG_CONFIG_HOME", True),
        ("zed", "darwin", "XDG_CONFIG_HOME", False),
        ("claude-desktop", "win32", "APPDATA", True),
        ("jetbrains-copilot", "win32", "LOCALAPPDATA", True),
    ],
)
def test_variables_that_move_a_folder(home, monkeypatch, name, platform, variable, moves):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setenv(variable, str(home / "moved"))
    assert files(name)[0].is_relative_to(home / "moved") is moves


@posix_only
def test_all_nine_go_in_and_come_out(ctx, home, project):
    ctx("install", *USER)
    ctx("install", *PROJECT, "--scope", "project")
    assert {*files_under(project)} == {project / file for names in PROJECT.values() for file in names.split()}
    for name in USER:
        key = "context_servers" if name == "zed" else "servers" if name.endswith("copilot") else "mcpServers"
        server = load(files(name)[0])[key]["ctx"]
        assert [server.pop("command"), *server.pop("args")] == launcher.argv("mcp")
        assert server.pop("type", None) == ("stdio" if key == "servers" else None)
        has_variable = name in ("cursor", "vscode-copilot")
        assert server == ({"env": {"CONTEXT_MODE_PROJECT_DIR": "${workspaceFolder}"}} if has_variable else {})
    assert (project / ".cursor/rules/ctx.mdc").read_text(encoding="utf-8").startswith("---\nalwaysApply: true\n---\n")
    verbs = {line.split()[0] for line in ctx("install", *USER).text.splitlines() if str(home) in line}
    assert verbs == {"unchanged"}
    ctx("uninstall", *USER)
    ctx("uninstall", *PROJECT, "--scope", "project")
    assert [path for path in files_under(home) if "ctx-data" not in path.parts] == []


@pytest.mark.parametrize("name", ["jetbrains-copilot", "claude-desktop"])
def test_hosts_without_a_project_scope_say_so(ctx, name):
    assert "no project scope" in ctx("install", name, "--scope", "project", status=1).errors


@pytest.mark.parametrize(
    ("name", "key"), [("zed", "context_servers"), ("vscode-copilot", "servers"), ("jetbrains-copilot", "servers")]
)
def test_comments_and_trailing_commas_stay(ctx, name, key):
    original = f'// 설정\r\n{{\r\n  "{key}": {{\r\n    "theirs": {{"command": "x"}}, // mine\r\n  }},\r\n}}\r\n'
    file = write(files(name)[0], original)
    ctx("install", name)
    assert [*load(file)[key]] == ["theirs", "ctx"]
    file.write_bytes(file.read_bytes() + b"// later\r\n")
    ctx("uninstall", name)
    assert file.read_bytes().decode() == original + "// later\r\n"


def test_claude_desktop_is_never_left_with_a_file_that_it_cannot_read(ctx):
    file = write(files("claude-desktop")[0], '{"mcpServers": {},}')
    assert "nothing was changed" in ctx("install", "claude-desktop", status=1).errors
    assert file.read_bytes() == b'{"mcpServers": {},}'


def test_a_packaged_claude_desktop_has_its_own_folder(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    (folder := home / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude").mkdir(parents=True)
    assert files("claude-desktop") == [folder / "claude_desktop_config.json"]


def test_windsurf_under_its_new_name(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    (home / ".config/devin").mkdir(parents=True)
    assert home / ".config/devin/mcp_config.json" in files("windsurf")


def test_cursor_keeps_the_users_hooks_and_variables(ctx, home):
    hooks = write(home / ".cursor/hooks.json", '{"hooks": {"postToolUse": [{"command": "theirs"}]}}')
    ctx("install", "cursor")
    assert (load(hooks)["version"], load(hooks)["hooks"]["postToolUse"][0]) == (1, {"command": "theirs"})
    servers = load(home / ".cursor/mcp.json")
    servers["mcpServers"]["ctx"]["env"]["CTX_HOME"] = "elsewhere"
    write(home / ".cursor/mcp.json", json.dumps(servers))
    ctx("install", "cursor")
    assert load(home / ".cursor/mcp.json") == servers


def test_zed_gets_the_rules_file_that_it_reads_even_when_that_changes(ctx, project):
    write(project / ".clinerules/a.md")  # a folder does not count
    used = write(project / "CLAUDE.md", "Mine.\n")
    later = write(project / "GEMINI.md", "Other.\n")
    ctx("install", "zed", "--scope", "project")
    assert BLOCK in used.read_text(encoding="utf-8")
    assert later.read_bytes() == b"Other.\n"
    assert not (project / "AGENTS.md").exists()
    earlier = write(project / ".rules", "New.\n")
    ctx("install", "zed", "--scope", "project")
    assert BLOCK in earlier.read_text(encoding="utf-8")
    ctx("uninstall", "zed", "--scope", "project")
    assert (used.read_bytes(), earlier.read_bytes()) == (b"Mine.\n", b"New.\n")


def test_antigravity_comes_out_of_its_old_file_after_a_migration(ctx, home):
    old = write(home / ".gemini/antigravity/mcp_config.json", "{}")
    ctx("install", "antigravity")
    assert "ctx" in load(old)["mcpServers"]
    write(home / ".gemini/config/.migrated")
    assert files("antigravity")[0] == home / ".gemini/config/mcp_config.json"
    ctx("uninstall", "antigravity")
    assert old.read_bytes() == b"{}"


def test_the_two_antigravities_share_files_until_both_are_gone(ctx, home):
    rules = write(home / ".gemini/GEMINI.md", "Mine.\n")
    servers = write(home / ".gemini/config/mcp_config.json")
    ctx("install", "antigravity", "antigravity-cli")
    ctx("uninstall", "antigravity-cli")
    assert rules.read_text(encoding="utf-8").count(BLOCK) == 1
    assert "ctx" in load(servers)["mcpServers"]
    assert not (home / ".gemini/config/hooks.json").exists()
    ctx("uninstall", "antigravity")
    assert (rules.read_bytes(), servers.read_bytes()) == (b"Mine.\n", b"")


def hooks_of(name):
    text = ""
    for edit in HOSTS[name].edits_for(None):
        text = edit.add(text) if Path(edit.file) == files(name)[1] else text
    return json.loads(text)


@posix_only
@pytest.mark.parametrize("name", ["cursor", "vscode-copilot", "antigravity-cli", "kiro", "windsurf"])
def test_hook_lines_reach_ctx_and_pass_in_silence_once_it_is_deleted(monkeypatch, name):
    def answers():
        lines = {*values(hooks_of(name), "command")}
        done = [
            subprocess.run(line, shell=True, input=heartbeat.PROBE, capture_output=True, check=True) for line in lines
        ]
        return {(result.stdout + result.stderr).decode() for result in done}

    assert answers() == {heartbeat.ANSWER}
    monkeypatch.setattr(launcher, "PYTHON", ("/no such/폴더/python",))
    assert answers() == {""}


@posix_only
def test_cursors_line_takes_a_here_document():
    line = f"{values(hooks_of('cursor'), 'command')[0]} <<'END'\n{heartbeat.PROBE.decode()}\nEND"
    done = subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert done.stdout.decode() == heartbeat.ANSWER


@pytest.mark.parametrize(
    ("name", "key"), [("vscode-copilot", "windows"), ("vscode-copilot", "powershell"), ("windsurf", "powershell")]
)
def test_powershell_has_its_own_line(name, key):
    assert {line[:5] for line in values(hooks_of(name), key)} == {"try {"}
