"""What arrives whole, what is only regrouped, and what is shortened because the host would cut it."""

import json
import subprocess

import pytest
from support import after, assert_faithful, bash, digest, event, log, need, shortened


def name(number):
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


def options(count):
    rows = (f"  --keep-{name(n)} SIZE    Keep the {name(n)} files when they grow beyond SIZE\n" for n in range(count))
    return "usage: tidy [OPTIONS] FOLDER\n\nOptions:\n" + "".join(rows)


def guide(sections):
    section = "## Step {0}\n\nOpen the {0} panel, then choose the queue.\n\n```js\nclient.open('{0}')\n```\n\n"
    return "# Runbook\n\n" + "".join(section.format(name(n)) for n in range(sections))


def schema(tables):
    table = "CREATE TABLE {0} (\n  id integer PRIMARY KEY,\n  owner text NOT NULL,\n  created timestamp\n);\n"
    return "".join(table.format(f"table_{name(n)}") for n in range(tables))


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (options(200), "tidy --help"),
        (options(200), "tidy -h"),
        (options(200), "man tidy | col -b"),
        (guide(150), "./fetch-runbook"),
        (schema(150), "sqlite3 shop.db .schema"),
    ],
    ids=["help", "short-flag", "man", "procedure", "schema"],
)
def test_reference_text_arrives_whole(text, command):
    assert len(text) > 10_000
    assert digest(text, command) == text


def test_documentation_from_a_server_arrives_whole(ctx):
    reply = [{"type": "text", "text": guide(150)}]
    assert ctx.replaced(after("mcp__wiki__lookup", {"topic": "queues"}, reply)) is None


@pytest.mark.parametrize(
    ("text", "command", "entry"),
    [
        (options(900), "tidy --help", "--keep-{}"),
        (guide(900), "./fetch-runbook", "Step {}"),
        (schema(500), "pg_dump --schema-only", "table_{}"),
    ],
    ids=["help", "procedure", "schema"],
)
def test_huge_reference_text_keeps_every_name(text, command, entry):
    shown = shortened(text, command)
    names = [entry.format(name(n)) for n in range(900) if entry.format(name(n)) in text]
    assert [found for found in names if found not in shown] == []
    assert len(shown.encode()) < 30_000


def test_hits_from_the_shell_are_regrouped_and_all_kept():
    hits = [f"services/billing/part_{n // 40}.py:{n}:    total = charge({n})" for n in range(400)]
    shown = shortened("\n".join(hits) + "\n", "grep -rn charge services")
    assert all(f"\n{n}:    total = charge({n})\n" in shown for n in range(400))


def test_a_file_that_the_prompt_names_is_digested_if_the_host_would_cut_it(ctx, project):
    text = log(3000) + "2026-03-01 11:00:00 FATAL the name node is gone\n" + log(3000)
    (project / "cluster.log").write_text(text, encoding="utf-8")
    ctx.hook(event("UserPromptSubmit", prompt="Why did it die? See cluster.log"))
    assert "the name node is gone" in ctx.replaced(bash("cat cluster.log", text))["stdout"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("diff -r old new", "exit 1 (files differ)"),
        ("git diff --exit-code", "exit 1 (files differ)"),
        ("make && diff -r old new", "exit 1 (failed, or files differ)"),
        ("diff -r old new; make", "exit 1 (failed)"),
    ],
)
def test_files_that_differ_are_not_a_failure(command, status):
    output = "".join(f"Files old/{n}.bin and new/{n}.bin differ\n" for n in range(1000))
    assert shortened(output, command, 1).startswith(f"[ctx] {status}. ")


def test_a_deleted_file_is_counted():
    gone = "".join(f"-row {name(n)} of the table\n" for n in range(20_000))
    header = "diff --git a/rows.txt b/rows.txt\ndeleted file mode 100644\n--- a/rows.txt\n+++ /dev/null\n"
    change = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-limit = 1\n+limit = 2\n"
    shown = shortened(f"{header}@@ -1,20000 +0,0 @@\n{gone}{change}", "git diff")
    assert "20,000" in shown
    assert "+limit = 2" in shown
    assert len(shown) < 2000


@pytest.fixture
def git(project):
    def run(*arguments):
        identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
        return subprocess.run([need("git"), *identity, *arguments], capture_output=True, check=True).stdout.decode()

    run("init", "-b", "trunk")
    return run


def test_blame_joins_the_runs_of_one_commit(git, project):
    lines = [f"value_{n} = compute({n})\n" for n in range(200)]
    for message, changed in (("Start", lines[100]), ("Fix", "value_100 = None\n")):
        lines[100] = changed
        (project / "a.py").write_text("".join(lines), encoding="utf-8")
        git("add", "a.py")
        git("commit", "-m", message)
    shown = shortened(git("blame", "a.py"), "git blame a.py")
    assert shown.count("Tester") == 2
    assert all(f"{number}) {line}" in shown for number, line in enumerate(lines, 1))


def test_a_warning_in_a_commit_body_stays_with_its_commit(git):
    for n in range(80):
        body = "BREAKING CHANGE: the port is now required" if n == 20 else "Tidy up."
        git("commit", "--allow-empty", "-m", f"Change {name(n)}", "-m", body)
    shown = shortened(git("log"), "git log")
    assert any(f"Change {name(20)} (" in row and "the port is now required" in row for row in shown.split("\n"))


def test_a_page_shows_its_stories_before_its_menus():
    menu = "".join(f'  - link "Section {name(n)}" [ref=m{n}]\n' for n in range(400))
    stories = "".join(f'  - link "Harbour {name(n)} reopens after the long storm" [ref=s{n}]\n' for n in range(20))
    shown = shortened(f"- Page URL: http://example.com\n- navigation [ref=a]:\n{menu}- main [ref=b]:\n{stories}")
    assert all(f"[ref=s{n}]" in shown for n in range(20))
    assert shown.count("Section ") < 20


def test_a_ci_script_is_not_taken_for_its_output():
    script = "".join(f'test -d {name(n)} || {{ echo "ERROR: {name(n)} is missing"; exit 1; }}\n' for n in range(80))
    output = "".join(f"compiled unit {n}\n" for n in range(300)) + "app.c:4:1: error: 'ONLINE' is undeclared\n"
    job = f"##[group]Run set -e\n{script}##[endgroup]\n{output}##[error]Process completed with exit code 1.\n"
    shown = shortened("".join(f"2026-03-01T10:00:00.000Z {line}\n" for line in job.splitlines()), "gh run view --log")
    assert "'ONLINE' is undeclared" in shown
    assert "is missing" not in shown


def test_a_log_with_a_bar_in_each_line_is_no_table():
    first = "2026-03-01 10:00:00 p=1 u=deploy | starting the run\n"
    rest = "".join(f"2026-03-01 10:00:01 p=2 u=deploy | ok: [{name(n)}]\n" for n in range(300))
    shown = shortened(first + rest, "cat deploy.log")
    assert "table of" not in shown
    assert_faithful(shown, first + rest)


def test_a_state_in_camel_case_is_a_problem():
    rows = [f"{name(n)}-team pod-{name(n * 7)} {'0/1' if n % 3 else '1/1'} {name(n % 30)}\n" for n in range(900)]
    rows[500] = "shop-team pod-import 0/1 DeadlineExceeded\n"
    assert "DeadlineExceeded" in shortened("".join(rows), "./list-pods")


def test_an_error_word_in_the_name_of_a_passing_test_is_no_error():
    rows = [f'* Test "reports error {name(n)}: fails on {name(n * 3)}" passed after 0.1 seconds.\n' for n in range(400)]
    rows[200] = '* Test "rounds prices" failed after 0.1 seconds.\n'
    shown = shortened("".join(rows), "./run-checks", 1)
    assert '"rounds prices" failed' in shown
    assert "error word" not in shown


def test_a_long_path_leaves_room_for_its_message():
    message = "the builder ignores the initial value, so mark it as a default or make the field final"
    warning = f"[WARNING] /{'deep/' * 30}Order.java:[52,21] {message} {'and so on ' * 12}\n"
    assert message in shortened(log(200) + warning + log(200), "mvn compile")


def test_keys_with_nothing_in_them_do_not_crowd_out_a_message():
    owned = {f"f:{name(n)}": {"f:name": {}, "f:value": {}} for n in range(300)}
    condition = {"type": "Scheduled", "message": "0/1 nodes are available: 1 node didn't match the selector"}
    pod = {"name": "api", "managed": owned, "status": {"conditions": [condition]}}
    shown = shortened(json.dumps({"items": [pod]}, indent=1), "kubectl get pods -o json")
    assert "didn't match the selector" in shown
    assert "f:value" not in shown


def test_a_build_that_prints_a_licence_is_not_prose():
    terms = "".join(f"Clause {name(n)} applies, and you {name(n * 7)} agree to it in full.\n" for n in range(900))
    ending = "Billing.java:604: error: tabs are required\nThe command exited with 1.\n"
    assert "tabs are required" in shortened(terms + ending + "\n" * 3, "./fetch-build-log")


def test_a_diff_and_a_test_run_in_one_call_are_read_apart():
    change = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-limit = 1\n+limit = 2\n"
    tests = "".join(f"tests/test_{name(n // 9)}.py::test_{name(n)}_error PASSED [ 50%]\n" for n in range(2000))
    output = f"{change}{tests}==== 2000 passed in 9.1s ====\n"
    shown = shortened(output, "git diff; pytest -v")
    assert "+limit = 2" in shown
    assert "2000 passed" in shown
    assert len(shown) < 1500
    assert_faithful(shown, output)
