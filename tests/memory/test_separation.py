"""Whose memory is whose, how it is found, and how it goes."""

import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.client import serve
from support import configure, event, files_under, open_store, posix_only, read

from ctxsieve.core import settings
from ctxsieve.core.settings import Settings
from ctxsieve.memory import log
from ctxsieve.store import retention


def test_conversations_never_mix(talks):
    a, b = talks("a"), talks("b")
    a.say("Rewrite the exporter")
    b.say("Speed up the importer")
    assert re.findall("exporter|importer", a.compact()) == ["exporter"]
    assert re.findall("exporter|importer", b.compact()) == ["importer"]
    assert [talks("c").start(source) for source in ("startup", "resume", "compact", "fork", "clear")] == [""] * 5
    assert a.start("clear") == ""


def test_a_subagents_work_is_not_its_parents(talks):
    parent, child = talks(), talks(agent_id="child")
    parent.say("Rewrite the exporter")
    child.edit("scratch.py")
    child.fail("pytest", "FAILED test_child")
    child.use("TodoWrite", todos=[{"content": "Child task", "status": "pending"}])
    assert parent.compact().split("\n")[3:] == ["Subagent results: they changed 1 other file"]
    assert re.findall(r"exporter|scratch\.py", child.compact()) == ["scratch.py"]


def test_projects_are_told_apart_by_their_whole_path(talks, home, ctx):
    for folder in ("a/api/.git", "a/api/web", "b/api/.git", "a/api/trees/x"):
        (home / folder).mkdir(parents=True)
    (home / "a/api/trees/x/.git").write_text("gitdir: ../../.git/worktrees/x", encoding="utf-8")
    talks("one", cwd=str(home / "a/api/web")).say("Rewrite the first")
    talks("two", cwd=str(home / "b/api")).say("Rewrite the second")
    talks("three", cwd=str(home / "a/api/trees/x")).say("Rewrite the third")
    for folder, word in (("a/api", "first"), ("b/api", "second"), ("a/api/trees/x", "third")):
        assert re.findall(r"Rewrite the (\w+)", ctx("recall", cwd=home / folder).text) == [word]


def test_recall_hands_work_to_a_new_conversation(talks, ctx):
    assert "no conversation" in ctx("recall", status=1).errors
    old = talks("0123456789-old")
    old.say("Rewrite the exporter")
    old.edit("export.py")
    talks("new").say("Go on with what the other agent was doing")
    text = ctx("recall").text
    assert text.startswith("[ctx] Working state of conversation 0123456789-old (claude-code, just now)")
    assert "Changed: export.py" in text
    assert "Go on with" in text.partition("Other conversations")[2]
    assert json.loads(ctx("recall", "--json", "--session", "01234567").text)["state"]["Changed"] == ["export.py"]
    assert "no conversation 'x'" in ctx("recall", "--session", "x", status=1).errors


def test_a_hand_over_names_the_uncommitted_files(talk, ctx, project):
    subprocess.run(["git", "init", "-q"], check=True)
    (project / "export.py").touch()
    talk.say("Rewrite the exporter")
    talk.edit("export.py")
    assert "Uncommitted: export.py" in ctx("recall").text


def test_history_is_searched_by_source_and_in_order_of_time(talks, ctx):
    talks("old").say("토큰을 갱신하는 방식은 rotation으로 하자")
    talk = talks("new")
    talk.say("Look into the flaky uploads")
    talk.run("git commit -m 'Retry uploading'")
    with serve() as server:
        assert "flaky uploads" in server.call("ctx_search", queries=["flaky"])
        found = server.call("ctx_search", queries=["토큰 갱신"], source="session-events")
        assert re.search(r"memory:\d+ \(.*another conversation old, claude-code.*\)\n1: prompt: 토큰을", found)
        timeline = server.call("ctx_search", queries=["uploads"], sort="timeline")
        assert timeline.index("flaky") < timeline.index("Retry uploading")
    assert "rotation" in ctx("recall", "갱신").text


def test_one_memory_or_one_conversation_is_purged_from_every_file(talks, ctx, data):
    a, b = talks("a"), talks("b")
    a.say("Rewrite the exporter " * 200, "Never mention Zanzibar", "Never push")
    b.fail("make", "error: Timbuktu")
    b.answer("We chose Timbuktu.")
    assert "Uncut" in a.compact()
    assert any(b"Timbuktu" in path.read_bytes() for path in files_under(data))
    ctx("purge", "--yes", "--memory", re.search(r"memory:\d+", ctx("recall", "Zanzibar").text)[0])
    ctx("purge", "--yes", "--session", "b")
    assert not any(re.search(b"Zanzibar|Timbuktu", path.read_bytes()) for path in files_under(data))
    assert "Never push" in a.compact()
    for unknown in ("memory:999", ""):
        assert "no memory" in ctx("purge", "--yes", "--memory", unknown, status=1).errors


@pytest.mark.parametrize(
    ("days", "setting", "left"),
    [(13, "", 3), (20, "", 2), (91, "", 0), (20, "14", 0), (100, "120", 3)],
)
def test_prompts_and_answers_outlast_the_other_events_unless_a_time_is_set(talks, data, days, setting, left):
    data.mkdir()
    (data / "config.toml").write_text(setting and f"[memory]\nkeep_days = {setting}", encoding="utf-8")
    entries = [log.LogEntry(log.PROMPT, text="The old goal"), log.LogEntry(log.REPLY), log.LogEntry(log.READ, "a.py")]
    with open_store() as store:
        for session in ("idle", "going"):
            log.append(store, "h", session, "", time.time() - days * 86_400, entries)
        talks("going").say("Carry on with the exporter")
        retention.sweep(store.db, store.layout, settings.load(None))
        assert [entry.kind for entry in log.select(store, "session = 'idle'")] == [each.kind for each in entries[:left]]
        assert len(log.select(store, "session = 'going'")) == 4


def test_keeping_for_no_days_drops_only_what_has_ended(talks, project):
    configure(project, "[memory]\nkeep_days = 0\n[sieve]\nexit_trap = false")
    for name in ("ended", "running", "continued"):
        talks(name).say("Rewrite the exporter")
    for name in ("ended", "continued"):
        talks(name).send(event("SessionEnd"))
    talks("continued").start("resume")
    talks("new").start("startup")
    assert [bool(talks(name).start("resume")) for name in ("ended", "running", "continued")] == [False, True, True]


def test_off_switches(talk, project, data):
    talk.fail("CTX_OFF=1 make", "error: Timbuktu")
    configure(project, "[memory]\nenabled = false\n[sieve]\nexit_trap = false")
    talk.say("Go to Timbuktu")
    assert talk.compact() == ""
    assert not any(b"Timbuktu" in path.read_bytes() for path in files_under(data))
    configure(project, "[sieve]\nenabled = false")
    talk.say("Go to Timbuktu")
    assert "Timbuktu" in talk.compact()


def test_a_clock_that_runs_backwards_does_not_reopen_an_error(talk):
    with open_store() as store:
        log.append(store, "h", "s1", "", time.time() + 9999, [log.LogEntry(log.ERROR, "pytest", "FAILED")])
        log.append(store, "h", "s1", "", time.time(), [log.LogEntry(log.COMMAND, "pytest")])
        assert [entry.kind for entry in log.select(store, "1")] == [log.ERROR, log.COMMAND]


def test_sixteen_hooks_at_once_lose_no_event(ctx):
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda n: ctx.hook(read(f"part_{n}.py", "x = 1")), range(16)))
    state = json.loads(ctx("recall", "--json").text)["state"]
    assert sorted(state["Only read"]) == sorted(f"part_{n}.py" for n in range(16))


@posix_only
def test_commands_run_in_the_worktree_that_the_conversation_has_entered(talks, project, home, monkeypatch):
    (tree := home / "tree").mkdir()
    (tree / ".git").write_text(f"gitdir: {project}/.git/worktrees/tree", encoding="utf-8")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    for name, cwd in (("moved", tree), ("stayed", project)):
        talks(name, cwd=str(cwd)).send(event("PreToolUse", tool_name="mcp__ctx__ctx_execute", tool_use_id=name))
    (tree / "notes.md").write_text("only in the tree", encoding="utf-8")
    with serve() as server:
        server.call("ctx_index", path="notes.md", meta={"claudecode/toolUseId": "moved"})
        assert "1: only in the tree" in server.call("ctx_search", queries=["tree"], source="notes")
        moved, stayed = (server.shell("pwd", meta={"claudecode/toolUseId": name}) for name in ("moved", "stayed"))
    assert moved.split("\n")[1:] in ([str(tree), f"[ctx] Ran in {tree}."], [str(tree), "", f"[ctx] Ran in {tree}."])
    assert str(project) in stayed
    assert str(tree) not in stayed


def test_a_command_run_through_the_server_opens_and_closes_an_error(talk, project):
    talk.start("startup")
    (project / "check.sh").write_text("test -e fixed || { echo 'error: not fixed'; exit 1; }", encoding="utf-8")
    with serve() as server:
        server.shell("sh check.sh", fails=True)
        assert "not fixed" in talk.section("Failed")
        (project / "fixed").touch()
        server.shell("sh check.sh")
    assert not talk.section("Failed")


def test_a_memory_that_a_search_names_can_be_shown_whole(talk, ctx):
    talk.say("The quokka report " + "must list every depot, " * 40 + "and end with a total.")
    name = re.search(r"memory:\d+", ctx("recall", "quokka").text)[0]
    assert "end with a total" in ctx("show", name).text
    with serve() as server:
        assert "end with a total" in server.call("ctx_show", handle=name)


def test_logs_past_their_share_of_the_quota_go_by_whole_conversations_oldest_first():
    small = Settings()
    small.store_quota_mb = 1
    with open_store() as store:
        for session, count in (("old", 10), ("recent", 10), ("latest", 10)):
            log.append(store, "", session, "", time.time(), [log.LogEntry(log.PROMPT, text="a " * 2000)] * count)
        retention.sweep(store.db, store.layout, small)
        assert [entry.session for entry in log.select(store, "1")] == ["recent"] * 10 + ["latest"] * 10
