"""The user's rules and secrets, inside the tools."""

import json

import pytest
from support import configure, event, files_under, posix_only

pytestmark = posix_only
SECRET = "Zq7xK2mW9pL4vB8nR3tY6uH1"


def rules(folder, **permissions):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude/settings.json").write_text(json.dumps({"permissions": permissions}), encoding="utf-8")


def test_a_global_deny_beats_a_project_allow_in_every_ordinary_form(server, home, project):
    (project / "v").touch()
    rules(home, deny=["Bash(rm *)"])
    rules(project, allow=["Bash(rm v)"])
    for code in (
        "for f in v; do rm $f; done",
        "if true; then rm v; fi",
        "LC_ALL=C rm v",
        "timeout 5 rm v",
        "echo v | xargs rm",
    ):
        assert "Bash(rm *)" in server.shell(code, fails=True)
    assert "cannot be checked" in server.shell("x=rm; $x v", fails=True)
    server.call("ctx_execute", language="python", code="import os; os.system('rm v')", fails=True)
    assert "Nothing in the batch" in server.call(
        "ctx_batch_execute", commands=["touch w", "rm v"], queries=[], fails=True
    )
    assert server.shell('echo "a; rm v"').endswith("a; rm v")
    assert (project / "v").exists()
    assert not (project / "w").exists()


def test_an_ask_rule_is_never_run_silently(server, project):
    rules(project, ask=["Bash(touch *)"])
    assert "needs approval" in server.shell("touch v", fails=True)
    assert not (project / "v").exists()


def test_file_arguments_stay_inside_the_project(server, home, project):
    (home / "outside.md").write_text("far away", encoding="utf-8")
    (project / "link.md").symlink_to(home / "outside.md")
    (project / "own.md").write_text("nearby", encoding="utf-8")
    (project / "private.md").write_text("payroll", encoding="utf-8")
    rules(project, deny=["Read(./private.md)"])
    reading = {"language": "shell", "code": 'echo "$FILE_CONTENT"'}
    for path in ("../outside.md", "link.md", "private.md"):
        server.call("ctx_execute_file", path=path, **reading, fails=True)
        server.call("ctx_index", path=path, fails=True)
    server.call("ctx_index", path=".", followSymlinks=True)
    found = server.call("ctx_search", queries=["far away", "payroll", "nearby"])
    assert found.count("No match") == 2
    rules(project, allow=["Read(~/outside.md)"], deny=["Read(./own.md)"])
    assert server.call("ctx_execute_file", path="link.md", **reading).endswith("far away")
    assert "No match" in server.call("ctx_search", queries=["nearby"])


@pytest.mark.parametrize(("command", "decision"), [("rm v", "deny"), ("touch v", "ask"), ("ls", None)])
def test_ctx_run_is_judged_as_the_command_inside(ctx, project, command, decision):
    rules(project, deny=["Bash(rm *)"], ask=["Bash(touch *)"], allow=["Bash(ctx *)"])
    reply = ctx.hook(event("PreToolUse", tool_name="Bash", tool_input={"command": f"cd . && ctx run -- {command}"}))
    assert reply.get("hookSpecificOutput", {}).get("permissionDecision") == decision


def test_enforced_routing_redirects_only_what_would_flood_the_context(ctx, project):
    def reason(tool, **arguments):
        reply = ctx.hook(event("PreToolUse", tool_name=tool, tool_input=arguments))
        return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")

    configure(project, "[routing]\nmode = 'enforce'\n")
    assert "ctx_fetch_and_index" in reason("WebFetch", url="https://example.com")
    assert "ctx_fetch_and_index" in reason("Bash", command="curl -s example.com")
    assert "ctx_execute" in reason("Bash", command="./gradlew build")
    for quiet in ("curl -sLo f example.com", "curl example.com > f", "wget example.com/a", "echo curl mvn"):
        assert reason("Bash", command=quiet) is None


def test_no_secret_reaches_the_disk_and_a_purge_leaves_nothing(server, project, data):
    def on_disk(text):
        return [path for path in files_under(data) if text.lower().encode() in path.read_bytes().lower()]

    (project / "notes.md").write_text(f"quokka\napi_key: {SECRET}\n", encoding="utf-8")
    server.shell(f"TOKEN={SECRET}; seq 3000; echo https://bot:$TOKEN@example.com quokka")
    server.call(
        "ctx_batch_execute", commands=[{"label": f"TOKEN={SECRET}", "command": "echo quokka"}], queries="quokka"
    )
    server.call("ctx_index", path=".", source=f"quokka TOKEN={SECRET}")
    server.call("ctx_index", content=f"quokka password: {SECRET}")
    server.call("ctx_insight")
    assert on_disk(SECRET) == []
    assert server.call("ctx_purge", confirm="false") == "Nothing was deleted."
    assert on_disk("quokka")
    assert "Deleted 4 stored texts" in server.call("ctx_purge", confirm=True)
    assert on_disk("quokka") == []
    assert "No match" in server.call("ctx_search", queries=["quokka"])
