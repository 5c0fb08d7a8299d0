import json
import stat
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bash, files_under, log, posix_only

from ctxsieve.installer.json_edit import JsonText

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "their-hook"}]}
SETTINGS = {
    "이름": "값",
    "hooks": {"PostToolUse": [THEIRS], "Notification": []},
    "permissions": {"allow": ["Bash(ls)"]},
}


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


def load(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize(
    "original",
    [
        json.dumps(SETTINGS).encode(),
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(SETTINGS, indent=4).encode("utf-16"),
    ],
    ids=["one line", "tabs, CRLF and a mark", "UTF-16"],
)
def test_install_keeps_what_is_there_is_idempotent_and_is_undone_to_the_byte(ctx, home, settings, original):
    settings.write_bytes(original)
    ctx("install", "claude-code")
    installed = settings.read_bytes()
    assert load(settings)["이름"] == "값"
    assert load(settings)["hooks"]["PostToolUse"][0] == THEIRS
    ours = [f"mcp__ctx__ctx_{tool}" for tool in ("show", "search", "find", "stats", "read")]
    assert load(settings)["permissions"]["allow"] == ["Bash(ls)", *ours]
    assert "unchanged" in ctx("install", "claude-code").text
    assert settings.read_bytes() == installed
    assert [path.read_bytes() for path in settings.parent.glob("settings.json.ctx-backup-2*")] == [original]
    ctx("uninstall", "claude-code")
    assert settings.read_bytes() == original
    assert not (home / ".claude.json").exists()


def test_uninstall_keeps_what_was_changed_since(ctx, home, settings):
    settings.write_text(json.dumps(SETTINGS), encoding="utf-8")
    ctx("install", "claude-code")
    edited = load(settings) | {"theme": "dark"}
    edited["hooks"]["SessionStart"][0]["hooks"].append(THEIRS["hooks"][0])
    settings.write_text(json.dumps(edited), encoding="utf-8")
    (home / ".claude.json").write_text(json.dumps(load(home / ".claude.json") | {"n": 1}), encoding="utf-8")
    ctx("uninstall", "--yes")
    hooks = SETTINGS["hooks"] | {"SessionStart": [{"hooks": THEIRS["hooks"]}]}
    assert load(settings) == SETTINGS | {"theme": "dark", "hooks": hooks}
    assert load(home / ".claude.json") == {"n": 1}


def test_a_hook_of_another_installation_is_replaced(ctx, settings):
    old = {"hooks": [{"type": "command", "command": "/old/bin/ctx hook claude-code"}]}
    settings.write_text(json.dumps({"hooks": {"PostToolUse": [old]}}), encoding="utf-8")
    ctx("install", "claude-code")
    assert len(load(settings)["hooks"]["PostToolUse"]) == 1
    assert "/old/" not in settings.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "broken", ['{"hooks": ', "[]", '{"hooks": []}', '{"permissions": {"allow": "all"}}', "{} // note"]
)
def test_a_file_that_does_not_parse_is_refused_and_nothing_is_written(ctx, home, settings, broken):
    settings.write_text(broken, encoding="utf-8")
    assert str(settings) in ctx("install", "claude-code", status=1).errors
    assert files_under(home) == [settings]
    assert settings.read_text(encoding="utf-8") == broken


def test_another_server_of_the_same_name_is_not_overwritten(ctx, home):
    (home / ".claude.json").write_text('{"mcpServers": {"ctx": {"command": "other"}}}', encoding="utf-8")
    assert "already named" in ctx("install", "claude-code", status=1).errors


def test_a_dry_run_writes_nothing(ctx, home):
    assert "hook claude-code" in ctx("install", "claude-code", "--dry-run").text
    assert files_under(home) == []


def test_with_no_name_and_no_terminal_it_asks_for_one(ctx, settings):
    assert "--yes" in ctx("install", status=1).errors


def test_project_scope_leaves_no_litter(ctx, project):
    ctx("install", "claude-code", "--scope", "project")
    module = set(files_under(project / ".claude/skills/ctxsieve-history"))
    assert set(files_under(project)) - module == {project / ".mcp.json", project / ".claude/settings.json"}
    ctx("uninstall", "claude-code", "--scope", "project")
    assert [path.name for path in project.iterdir()] == [".git"]


def test_a_new_agents_file_that_would_hide_the_users_rules_gets_a_warning(ctx, project):
    assert ctx("install", "codex", "--scope", "project", "--dry-run").errors == ""
    (project / "CLAUDE.md").write_text("Mine.\n", encoding="utf-8")
    assert "in place of your CLAUDE.md" in ctx("install", "codex", "--scope", "project").errors


@posix_only
def test_a_link_and_a_mode_survive(ctx, home, settings):
    target = home / "dotfiles.json"
    target.write_text("{}", encoding="utf-8")
    target.chmod(0o640)
    settings.symlink_to(target)
    ctx("install", "claude-code")
    assert settings.is_symlink()
    assert "hooks" in load(target)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@posix_only
def test_the_written_command_needs_no_path_and_ignores_the_projects_modules(ctx, home, project, settings, data):
    ctx("install", "claude-code")
    (project / "json.py").write_text("raise SystemExit(2)", encoding="utf-8")
    command = load(settings)["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    environment = {"HOME": str(home), "CTX_HOME": str(data), "PATH": "/nowhere", "PYTHONPATH": str(project)}
    payload = json.dumps(bash("make", log())).encode()
    assert (
        b"[ctx] exit 0."
        in subprocess.run(
            ["/bin/sh", "-c", command], input=payload, env=environment, capture_output=True, check=True
        ).stdout
    )


_VALUES = st.recursive(
    st.none() | st.integers() | st.text(alphabet='a"{},:\\ 한', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from("abc"), _VALUES, min_size=1), _VALUES, st.sampled_from([None, 1, "\t"]))
def test_adding_then_removing_gives_the_same_text(document, value, indent):
    original = json.dumps(document, indent=indent, ensure_ascii=False)
    text = JsonText(original)
    text.append(["new", "list"], value)
    text.append(["new", "list"], 1)
    assert json.loads(text.text) == document | {"new": {"list": [value, 1]}}
    text.remove(["new", "list", 0])
    text.remove(["new", "list", 0])
    assert text.text == original
