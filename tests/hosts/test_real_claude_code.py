"""The real Claude Code, from `ctx install` to what its model is sent."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from rig.claude import Claude, shell
from rig.host import RIG, call
from rig.remembered import HookSpy, answers
from support import ROOT, configure, log, need, source

NOISE = "seq -f 'step %g went well' 4000"


@pytest.fixture
def claude(home, ctx):
    host = Claude(home)
    ctx("install", "claude-code")
    return host


def change_json(path, change):
    document = json.loads(path.read_text(encoding="utf-8"))
    change(document)
    path.write_text(json.dumps(document), encoding="utf-8")


@pytest.mark.parametrize("user_shell", ["bash", "zsh"])
def test_a_failing_suite_arrives_as_a_digest_and_one_call_fetches_any_other_line(claude, project, data, user_shell):
    shutil.copytree(ROOT / "examples/shop", project, dirs_exist_ok=True)
    seen = claude.play(
        shell("suite", f"{sys.executable} -m pytest -v"),
        call("line", "mcp__ctx__ctx_show", handle="@HANDLE@", grep=r"discount\[217\]"),
        call("found", "mcp__ctx__ctx_search", queries=["rootdir"]),
        env={"SHELL": need(user_shell)},
    )
    assert seen["suite"].startswith("Exit code 1\n[ctx] exit 1 (failed).")
    for fact in ("test_bulk_discount[100]", "test_prices.py:7", "KeyError: 'GBP'", "prices.py:7", "13 failed"):
        assert fact in seen["suite"]
    assert len(seen["suite"].encode()) < 2000
    assert "discount[217]" not in seen["suite"]
    assert "test_bulk_discount[217] PASSED" in seen["line"]
    assert f"rootdir: {project}" in seen["found"]
    assert not (data / "faults.log").exists()


def test_successful_output_is_digested_even_where_the_host_moved_it_to_a_file(claude):
    seen = claude.play(
        shell("small", "echo hello"),
        shell("medium", "seq -f 'step %g went well' 900; echo 'WARNING: data dropped' >&2"),
        shell("moved", "seq -f 'step %g went well' 60000; echo 'FATAL: the very end'"),
        call("end", "mcp__ctx__ctx_show", handle="@HANDLE@", lines="59999-60000"),
        shell("own", f"{sys.executable} -m ctxsieve show @HANDLE@ --lines 1-900"),
    )
    assert seen["small"] == "hello"
    assert seen["medium"].startswith("[ctx] exit 0.")
    assert "WARNING: data dropped" in seen["medium"]
    assert seen["moved"].startswith("[ctx] exit 0. Digest of 60,001 lines")
    assert "FATAL: the very end" in seen["moved"]
    assert "59999: step 59999 went well" in seen["end"]
    assert "450: step 450 went well" in seen["own"]


def test_another_servers_results_are_digested(claude, home):
    server = {"command": sys.executable, "args": [str(RIG / "other_server.py")], "alwaysLoad": True}
    change_json(home / ".claude.json", lambda document: document["mcpServers"].update(other=server))
    sizes = {"inline": 400, "previewed": 1200, "moved": 20000}
    seen = claude.play(*(call(name, "mcp__other__rows", count=n) for name, n in sizes.items()), allowed=["mcp__other"])
    for name, count in sizes.items():
        assert seen[name].startswith(f"[ctx] Digest of {count:,} lines")
        assert "ERROR: the ledger is out of balance" in seen[name]


def test_a_web_fetch_is_digested(claude, home):
    certificate = home / "loopback.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    making = [need("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-", *subject]
    certificate.write_bytes(subprocess.run(making, capture_output=True, check=True).stdout)
    change_json(home / ".claude/settings.json", lambda document: document.update(skipWebFetchPreflight=True))
    page = log(300) + "ERROR: the ledger is out of balance\n" + log(300)
    seen = claude.play(
        call("page", "WebFetch", url="@PAGE@/server.log", prompt="everything"),
        allowed=["WebFetch"],
        env={"NODE_EXTRA_CA_CERTS": str(certificate)},
        certificate=str(certificate),
        aside=page,
    )
    assert seen["page"].startswith("[ctx] Digest of")
    assert "the ledger is out of balance" in seen["page"]


def test_the_trap_touches_nothing_but_the_hosts_capture_of_a_foreground_command(claude, project):
    (project / "sub").mkdir()
    seen = claude.play(
        shell("lock", f"exec 9>lock; echo mine >&9; {NOISE}; exit 7"),
        shell("log", f"exec >>own.log 2>&1; {NOISE}; false"),
        shell("own_trap", f"trap 'echo cleaned' EXIT; {NOISE} | head -300; exit 4"),
        shell("data", f"n=$({NOISE} | wc -l); cd sub; echo \"'$n'\""),
        shell("where", "pwd"),
        shell("background", f"{NOISE}; exit 5", run_in_background=True),
        shell("task", 'sleep 2; cat "$TMPDIR"/claude-*/*/*/tasks/*.output | grep -c "went well"'),
    )
    assert seen["lock"].startswith("Exit code 7\n[ctx] exit 7 (failed).")
    assert (project / "lock").read_text(encoding="utf-8") == "mine\n"
    assert seen["log"].strip() == "Exit code 1"
    assert (project / "own.log").read_text(encoding="utf-8").count("went well") == 4000
    assert seen["own_trap"].startswith("Exit code 4\nstep 1 went well")
    assert seen["own_trap"].endswith("cleaned")
    assert (seen["data"], seen["where"]) == ("'4000'", str(project / "sub"))
    assert int(seen["task"].split()[0]) >= 4000


def test_the_trap_has_an_off_switch(claude, project):
    configure(project, "[sieve]\nexit_trap = false\n")
    seen = claude.play(shell("failing", f"{NOISE}; exit 3"), shell("passing", NOISE))
    assert seen["failing"].startswith("Exit code 3\nstep 1 went well")
    assert "ctx" not in seen["failing"]
    assert seen["passing"].startswith("[ctx] exit 0.")


def test_permission_rules_decide_as_they_do_without_ctx(claude, home, project):
    (project / "precious").touch()
    rules = {"deny": ["Bash(rm *)"], "allow": ["Bash(seq *)"]}
    change_json(home / ".claude/settings.json", lambda document: document.update(permissions=rules))
    seen = claude.play(
        shell("denied", "rm precious"), shell("unlisted", "./unknown"), shell("allowed", NOISE), allowed=["Read"]
    )
    assert (project / "precious").exists()
    assert "denied" in seen["denied"]
    assert "approval" in seen["unlisted"]
    assert seen["allowed"].startswith("[ctx] exit 0.")


def test_a_subagent_gets_digests_only_if_it_can_use_them(claude, project):
    (project / ".claude/agents").mkdir(parents=True)
    definition = "---\nname: narrow\ndescription: Runs commands.\ntools: Bash\n---\nRun it.\n"
    (project / ".claude/agents/narrow.md").write_text(definition, encoding="utf-8")
    medium = "seq -f 'step %g went well' 400"
    turns = []
    for kind in ("general-purpose", "Explore", "narrow"):
        turns += [
            call(kind, "Agent", description="d", prompt="p", subagent_type=kind, run_in_background=False),
            shell(f"{kind}-passing", medium),
            shell(f"{kind}-failing", f"{medium}; false"),
            call(f"{kind}-fetch", "mcp__ctx__ctx_show", handle="@HANDLE@", lines="200"),
            {"text": "finished"},
        ]
    seen = claude.play(*turns, allowed=["Bash", "Agent"])
    assert answers() == ["done"]
    for kind in ("general-purpose", "Explore"):
        assert "[ctx] exit 0." in seen[f"{kind}-passing"]
        assert "[ctx] exit 1 (failed)." in seen[f"{kind}-failing"]
        assert "200: step 200 went well" in seen[f"{kind}-fetch"]
    assert "step 200 went well" in seen["narrow-passing"]
    assert "step 200 went well" in seen["narrow-failing"]


def test_the_workbench_runs_code_and_rules_hold_inside_it_and_inside_ctx_run(claude, home, project):
    (project / "precious").touch()
    change_json(home / ".claude/settings.json", lambda document: document["permissions"].update(deny=["Bash(rm *)"]))
    seen = claude.play(
        call("sum", "mcp__ctx__ctx_execute", language="python", code="print(6 * 7)"),
        call("tool", "mcp__ctx__ctx_execute", language="shell", code="rm precious"),
        shell("wrapped", f"{sys.executable} -m ctxsieve run -- rm precious"),
        allowed=["Bash", "mcp__ctx"],
    )
    assert seen["sum"] == "[ctx] exit 0.\n42"
    assert "Bash(rm *)" in seen["tool"]
    assert "Bash(rm *)" in seen["wrapped"]
    assert (project / "precious").exists()


FILE_TOOLS = ["Bash", "Read", "Edit", "Write", "Grep", "Glob"]


def assert_true_numbers(shown, text):
    rows = re.findall(r"(?m)^ *(\d+)\t(.*)", shown)
    assert rows
    for number, line in rows:
        assert not line or "[ctx]" in line or line == text.split("\n")[int(number) - 1]


@pytest.mark.usefixtures("folding")
def test_fold_ranged_read_and_edit_in_sequence(claude, project):
    path = project / "big.py"
    text = source()
    path.write_text(text, encoding="utf-8")
    edited = text.replace("return value + 30\n", "return value - 30\n")
    seen = claude.play(
        call("fold", "Read", file_path=str(path)),
        call("write", "Write", file_path=str(path), content="print('all gone')\n"),
        call("range", "Read", file_path=str(path), offset=300, limit=100),
        call("edit", "Edit", file_path=str(path), old_string="return value + 30\n", new_string="return value - 30\n"),
        call("reread", "Read", file_path=str(path), offset=290, limit=120),
        call("marker", "Edit", file_path=str(path), old_string="import os", new_string="[ctx] lines 5-12 folded"),
        prompt="look at step_7",
        allowed=FILE_TOOLS,
    )
    assert "365\t    [ctx] lines 365-372 folded" in seen["fold"]
    assert "96\t    return value + 7" in seen["fold"]
    assert len(seen["fold"]) < len(text) / 3
    assert "shortened it: 5-12" in seen["write"]
    assert "372\t    return value + 30" in seen["range"]
    assert "372\t    return value - 30" in seen["reread"]
    assert "unchanged since you saw them" in seen["reread"]
    assert "ctx's marker" in seen["marker"]
    for name, expected in (("fold", text), ("range", text), ("reread", edited)):
        assert_true_numbers(seen[name], expected)
    assert path.read_text(encoding="utf-8") == edited
    injected = [message for message in claude.requests()[-1]["messages"] if message["role"] == "system"]
    assert "def step_" not in json.dumps([injected, claude.requests()[-1]["system"]])


@pytest.mark.usefixtures("folding")
def test_a_second_read_is_whole_and_a_compaction_clears_the_window(claude, project):
    path = project / "big.py"
    path.write_text(source(), encoding="utf-8")
    seen = claude.play(
        call("fold", "Read", file_path=str(path)),
        call("again", "Read", file_path=str(path)),
        call("before", "Read", file_path=str(path), offset=10, limit=200) | {"tokens": 990_000},
        call("after", "Read", file_path=str(path), offset=20, limit=200),
        allowed=FILE_TOOLS,
    )
    assert "[ctx]" not in seen["again"]
    assert "372\t    return value + 30" in seen["again"]
    assert "A summary." in json.dumps(claude.requests()[-1]["messages"])
    assert "[ctx]" not in seen["after"]


def test_a_read_is_whole_and_one_that_the_host_cuts_ends_with_an_outline_or_is_digested(claude, project, data):
    text = source(316)
    (project / "whole.py").write_text(source(), encoding="utf-8")
    (project / "cut.py").write_text(text, encoding="utf-8")
    (project / "cut.log").write_text(log(4000) + "ERROR the disk is full\n", encoding="utf-8")
    names = ("whole.py", "cut.py", "cut.log")
    reads = [call(name.replace(".", "_"), "Read", file_path=str(project / name)) for name in names]
    seen = claude.play(
        *reads,
        call("range", "Read", file_path=str(project / "cut.py"), offset=3783, limit=10),
        prompt="Why did it die? See cut.log",
        allowed=FILE_TOOLS,
    )
    notices = re.findall(r"cut\.py: showing lines .*? limit=", claude.sent())
    shutil.rmtree(claude.home / "requests")
    without = claude.play(*reads, allowed=FILE_TOOLS, env={"CTX_OFF": "1"})
    assert seen["whole_py"] == without["whole_py"]
    assert seen["cut_py"].startswith(without["cut_py"])
    assert notices == re.findall(r"cut\.py: showing lines .*? limit=", claude.sent()) != []
    assert_true_numbers(seen["cut_py"], text)
    assert "3783-3792 step_315" in seen["cut_py"]
    assert seen["range"].startswith("3783\tdef step_315(value):")
    assert seen["range"].endswith("3792\t    return value + 315")
    assert "Digest of 4,001 lines" in seen["cut_log"]
    assert "line 4001: ERROR the disk is full" in seen["cut_log"]
    assert not (data / "faults.log").exists()


@pytest.mark.parametrize("user_shell", ["bash", "zsh"])
def test_a_failing_command_is_digested_after_continue(claude, data, user_shell):
    env = {"SHELL": need(user_shell)}
    claude.play(env=env)
    seen = claude.play(shell("failing", f"{NOISE}; exit 3"), flags=["--continue"], env=env)
    assert seen["failing"].startswith("Exit code 3\n[ctx] exit 3 (failed). Digest of 4,000 lines")
    assert not (data / "faults.log").exists()


def test_searches_are_regrouped_and_the_books_match_what_the_model_got(claude, project, ctx):
    folder = project / "services/billing/internal"
    folder.mkdir(parents=True)
    for n in range(70):
        (folder / f"part_{n}.py").write_text("needle = 1\n" + f"thread = '{'x' * 120}'\n" * 3, encoding="utf-8")
    turns = (
        call("grep", "Grep", pattern="needle", output_mode="content"),
        call("glob", "Glob", pattern="**/*.py"),
        call("many", "Grep", pattern="thread", output_mode="content"),
    )
    seen = claude.play(*turns, call("stats", "mcp__ctx__ctx_stats"), allowed=FILE_TOOLS)
    assert "paths are under services/billing/internal/" in seen["grep"]
    assert "part_69.py\n1:needle = 1" in seen["grep"]
    assert "\npart_69.py" in seen["glob"]
    assert "210 hits in 70 files" in seen["many"]
    assert "This conversation: net" in seen["stats"]
    searches = json.loads(ctx("stats", "--json").text)["project"]["sources"]["searches"]
    assert searches["shown_bytes"] == pytest.approx(sum(len(seen[turn["id"]].encode()) for turn in turns), rel=0.05)
    shutil.rmtree(claude.home / "requests")
    without = claude.play(*turns, allowed=FILE_TOOLS, env={"CTX_OFF": "1"})
    assert searches["baseline_bytes"] == pytest.approx(sum(len(text.encode()) for text in without.values()), rel=0.05)


def test_the_working_state_is_in_the_next_request_after_a_compaction_and_after_continue(claude, project, data):
    def injected():
        return json.dumps([message for message in claude.requests()[-1]["messages"] if message["role"] == "system"])

    spy = HookSpy(claude.home, claude.home / ".claude/settings.json")
    claude.play(
        call("write", "Write", file_path=str(project / "refund.py"), content="raise KeyError('amount')\n"),
        call("task", "TaskCreate", subject="Document refunds", description="Later"),
        shell("run", f"{sys.executable} refund.py") | {"tokens": 990_000},
        prompt="Add refunds. Never touch tax.py.",
        allowed=("Bash", "Write", "TaskCreate"),
    )
    spy.assert_steered(claude, "detailed summary")
    assert answers() == ["done"]
    assert "A summary." in json.dumps(claude.requests()[-1]["messages"])
    for fact in ('- \\"Add refunds. Never touch tax.py.', "Changed: refund.py", "KeyError", "Document refunds"):
        assert fact in injected()
    claude.play(
        call("more", "Write", file_path=str(project / "later.py"), content=""), flags=["--continue"], allowed=["Write"]
    )
    claude.play(flags=["--continue"])
    assert "Changed: later.py, refund.py" in injected()
    claude.play(prompt="Something else")
    assert "refund" not in json.dumps(claude.requests()[-1]["messages"])
    assert not (data / "faults.log").exists()


def test_a_prompt_arrives_with_pointers_and_no_code(claude, project, ctx):
    shutil.copytree(ROOT / "examples/shop", project, dirs_exist_ok=True)
    (project / "tax.py").write_text("def add_tax(net):\n    return net * 1.0825\n", encoding="utf-8")
    ctx("find", "anything")
    seen = claude.play(call("find", "mcp__ctx__ctx_find", query="bulk_discount"), prompt="Why is add_tax wrong?")
    first = json.dumps(claude.requests()[0]["messages"])
    assert "tax.py:1-2 add_tax (defined here)" in first
    assert "1.0825" not in first
    assert seen["find"].startswith("prices.py:")
