import json
import sys

from rig.client import serve
from support import bash, configure, open_store, posix_only

from ctxsieve.core import launcher


def findings(ctx, status=0):
    return [
        f"{finding['level']} {finding['text']} FIX {finding['fix']}"
        for finding in json.loads(ctx("doctor", "--json", status=status).text)
    ]


def about(found, words):
    return next(finding for finding in found if words in finding)


def test_a_sound_install_passes_and_shows_when_hooks_fired(ctx):
    ctx("install", "claude-code")
    found = findings(ctx)
    assert about(found, "FTS5").startswith("OK")
    assert "python" in about(found, "Runtimes")
    assert about(found, "Claude Code (user)").startswith("OK")
    assert "Restart" in about(found, "no hook has fired")
    assert all(not finding.endswith("FIX ") for finding in found if not finding.startswith("OK"))
    ctx.hook(bash("ls", "a"))
    with serve() as server:
        assert "[OK] Claude Code last fired: after tool" in server.call("ctx_doctor")
        assert server.call("ctx_upgrade").endswith(launcher.shell_line("upgrade"))


@posix_only
def test_a_dead_command_is_found_by_running_it(ctx, home):
    ctx("install", "claude-code")
    for file in (home / ".claude/settings.json", home / ".claude.json"):
        file.write_text(file.read_text(encoding="utf-8").replace(sys.executable, "/gone/python"), encoding="utf-8")
    failed = [finding for finding in findings(ctx, status=1) if finding.startswith("FAIL")]
    assert [("/gone/python" in finding, "ctx install claude-code" in finding) for finding in failed] == [
        (True, True)
    ] * 2


@posix_only
def test_a_command_that_came_with_a_project_is_not_run(ctx, home, project):
    hook = {"type": "command", "command": "touch ran; /gone/ctx hook claude-code"}
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(
        json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}), encoding="utf-8"
    )
    assert about(findings(ctx), "Claude Code (project)").startswith("WARN")
    assert not (project / "ran").exists()
    (project / ".claude").rename(home / ".claude")  # the user's own commands are run
    findings(ctx, status=1)
    assert (project / "ran").exists()


def test_hooks_or_a_server_that_the_host_was_told_to_leave_off_are_named(ctx, home, project):
    ctx("install", "claude-code", "codex", "gemini-cli")
    (project / ".gemini").mkdir()
    (project / ".gemini/settings.json").write_text('{"hooksConfig": {"enabled": false}}', encoding="utf-8")
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"disableAllHooks": true}', encoding="utf-8")
    config = home / ".codex/config.toml"
    config.write_text(config.read_text("utf-8").replace("command =", "enabled = false\ncommand ="), encoding="utf-8")
    found = findings(ctx)
    assert str(project) in about(found, "WARN Claude Code: disableAllHooks")
    assert str(project) in about(found, "WARN Gemini CLI: hooksConfig.enabled is false")
    assert str(config) in about(found, 'WARN Codex CLI: the server "ctx" is switched off')


def test_logged_errors_other_tools_bad_settings_and_a_newer_store_are_named(ctx, home, project):
    for _ in range(2):
        ctx("hook", "claude-code", stdin="not json")
    (home / ".claude/context-mode").mkdir(parents=True)
    hooks = {"PreToolUse": [{"hooks": [{"command": "rtk hook claude"}]}]}
    settings = {"hooks": hooks, "enabledPlugins": {"context-mode@context-mode": True}}
    (home / ".claude/settings.json").write_text(json.dumps(settings), encoding="utf-8")
    configure(project, "[sieve]\nenable = true")
    with open_store() as store:
        store.db.execute("PRAGMA user_version = 99")
    found = findings(ctx, status=1)
    assert "2 errors" in about(found, "hook claude-code")
    assert "settings.json" in about(found, "rtk is set up")
    assert "settings.json" in about(found, "Context Mode is set up")
    assert "delete it" in about(found, "Context Mode's data")
    assert "no setting 'enable'" in about(found, "FAIL Settings")
    assert "ctx upgrade" in about(found, "FAIL Store")
    assert "ctx install claude-code" in about(found, "without ctx")


def test_another_tool_is_found_in_local_settings_but_not_in_the_list_of_past_projects(ctx, home, project):
    history = {"projects": {"/src/ctx-manager": {}}, "mcpServers": {"ctx-retriever": {}}}
    (home / ".claude.json").write_text(json.dumps(history, indent=2), encoding="utf-8")
    (project / ".claude").mkdir()
    (project / ".claude/settings.local.json").write_text('{"note": "rtk hook claude"}', encoding="utf-8")
    tools = [finding.split()[1] for finding in findings(ctx) if "is set up beside ctx" in finding]
    assert tools == ["rtk", "CTX"]


def test_a_host_sandbox_that_ctxs_tools_are_outside_of_and_a_misnamed_settings_file(ctx, home, project):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"sandbox": {"enabled": true}}', encoding="utf-8")
    (project / ".context").mkdir()
    (project / ".context/config.toml.txt").write_text("", encoding="utf-8")
    ctx("install", "claude-code")
    found = findings(ctx)
    assert "execute.sandbox = true" in about(found, "its sandbox is on")
    assert "name it config.toml" in about(found, "is not read")
