"""Each shape keeps what an engineer needs from it. Outputs come from the real tools where a test machine has them."""

import json
import shutil
import subprocess
import sys

import pytest
from support import ROOT, assert_faithful, digest, log, need, shortened


def check(original, *facts, command="", code=0, absent=(), size=2300):
    shown = shortened(original, command, code)
    assert [fact for fact in facts if fact not in shown] == [], shown
    assert [fact for fact in absent if fact in shown] == [], shown
    assert len(shown.encode()) <= size
    return shown


def output_of(*command):
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", check=False
    ).stdout


def name(number):
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


def test_pytest_failures_with_one_cause_are_grouped(project):
    shutil.copytree(ROOT / "examples/shop", project, dirs_exist_ok=True)
    original = output_of(sys.executable, "-m", "pytest", "-v")
    facts = (
        "13 failed, 347 passed",
        "test_bulk_discount[100]",
        "assert 0.0 == 0.1",
        "KeyError: 'GBP' [×12 alike]",
        "prices.py:7",
    )
    assert_faithful(check(original, *facts, code=1), original)


def test_unittest(project):
    cases = "".join(f"    def test_{name(n)}(self): self.assertEqual({n}, {n + (n == 77)})\n" for n in range(200))
    (project / "test_all.py").write_text(f"import unittest\nclass All(unittest.TestCase):\n{cases}", encoding="utf-8")
    original = output_of(sys.executable, "-m", "unittest", "-v")
    check(
        original, "FAIL: test_nn", 'test_all.py", line 80', "77 != 78", "Ran 200 tests", "FAILED (failures=1)", code=1
    )


@pytest.mark.parametrize(
    ("passing", "report", "facts"),
    [
        (
            "=== RUN   Test{0}\n--- PASS: Test{0} (0.00s)\n",
            "=== RUN   TestSum\n    sum_test.go:14: got 3, want 4\n--- FAIL: TestSum (0.00s)\nFAIL\tshop\t0.1s\n",
            ["--- FAIL: TestSum", "sum_test.go:14: got 3, want 4", "FAIL\tshop"],
        ),
        (
            "test {0}_handles_error ... ok\n",
            "---- sums stdout ----\nthread 'sums' panicked at src/lib.rs:9:5:\nassertion failed: total > 0\n\n"
            "test result: FAILED. 300 passed; 1 failed\n",
            ["sums", "src/lib.rs:9:5", "total > 0", "300 passed; 1 failed"],
        ),
        (
            "    ✓ fails when {0} is missing (1 ms)\n",
            "  ● cart › adds\n\n    Expected: 2\n    Received: 3\n\n      at x (node_modules/a.js:1:1)\n"
            "      at Object.y (test/cart.js:5:9)\n\nTests:       1 failed, 300 passed\n",
            ["cart › adds", "Expected: 2", "Received: 3", "test/cart.js:5:9", "1 failed, 300 passed"],
        ),
        (
            "ok 1 - {0} is handled\n",
            "not ok 301 - refunds\n  ---\n  expected: 5\n  actual: 6\n  at: t/refund.js:3:1\n  ...\n# fail 1\n",
            ["not ok 301 - refunds", "expected: 5", "actual: 6", "t/refund.js:3:1"],
        ),
    ],
)
def test_other_test_runners(passing, report, facts):
    original = "".join(passing.format(name(n)) for n in range(300)) + report
    assert_faithful(check(original, *facts, code=1, size=900), original)


def test_more_failures_get_more_bytes_and_the_rest_are_counted():
    def run(count):
        reports = "".join(
            f"FAIL: test_{name(n)}\nAssertionError: {name(n)} differs\n  at t/{name(n)}.js:3\n" for n in range(count)
        )
        return digest("ok - fine\n" * 9000 + reports + f"{count} failed\n", exit_code=1)

    assert len(run(2)) < len(run(20)) < 6000
    assert all(f"test_{name(n)}\n" in run(20) for n in range(20))
    assert "more failure reports" in run(300)


def test_a_compilers_error_stands_out_from_its_warnings():
    warnings = [
        f"src/{name(n)}.c:{n}:5: warning: unused variable 'v{n}' [-Wunused-variable]\n  {n} | int v;\n"
        for n in range(200)
    ]
    warnings.insert(120, "src/pay.c:74:9: error: 'struct card' has no member named 'cvv'\n   74 | c->cvv = 0;\n")
    original = "".join(warnings)
    assert_faithful(
        check(original, "src/pay.c:74:9: error", "c->cvv", "[-Wunused-variable] [×200 similar]", code=1),
        original,
    )


def test_a_linter_that_names_the_file_above_its_findings():
    files = [f"/app/{name(n)}.js\n" + "  1:1  warning  Unexpected var  no-var\n" * 9 for n in range(30)]
    files[17] += "  92:5  error  Unreachable code  no-unreachable\n"
    shown = check("\n".join(files), "no-var [×270 alike]", code=1)
    assert shown.index("/app/hn.js") < shown.index("92:5  error") < shown.index("/app/hn.js") + 60


def test_a_trace_keeps_its_root_cause_and_the_users_own_frame():
    library = "\tat org.springframework.Bean.make(Bean.java:10)\n" * 60
    trace = f"java.lang.IllegalStateException: no bean\n{library}Caused by: java.io.IOException: disk gone\n"
    original = log(50) + trace + "\tat java.io.File.open(File.java:1)\n\tat shop.Stock.load(Stock.java:31)\n" + library
    check(original, "no bean", "Caused by: java.io.IOException: disk gone", "Stock.java:31", code=1)


def test_a_log_gives_counted_templates_and_its_rare_lines():
    lines = (log(500) + log(300, "upload")).split("\n")
    lines[350] = "2026-03-01 10:05:50 INFO configuration reloaded"
    lines[600] = "2026-03-01 10:01:40 [오류] 예금주명이 일치하지 않습니다"
    check("\n".join(lines), "[×499 alike]", "[×299 alike]", "configuration reloaded", "예금주명이 일치하지 않습니다")


def test_an_access_log_is_grouped_by_route_and_status():
    line = '10.0.0.{0} - - [01/Mar/2026:10:00:00 +0000] "GET {1} HTTP/1.1" {2} 512 "-" "agent-{3}"\n'
    rows = [line.format(n % 250, f"/items/{n}", 502 if n in (300, 301) else 200, name(n % 9)) for n in range(900)]
    check("".join(rows), '" 502 512', "requests by status: 200 ×898, 502 ×2", "[×898, with agent-g ×100")


@pytest.mark.parametrize("indent", [None, 2])
def test_json_gives_its_shape_key_fields_and_outliers(indent):
    jobs = [
        {"id": n, "name": f"job {name(n)}", "status": "done", "url": f"https://example.com/{n}"} for n in range(300)
    ]
    jobs[211]["status"] = "crashed"
    original = (
        "fetching...\n" + json.dumps({"total": 300, "next": None, "jobs": jobs}, indent=indent) + "\nWARNING: slow\n"
    )
    check(
        original,
        '"total": 300',
        ".jobs: 300 objects",
        "id, name, status, url",
        "done 299, crashed 1",
        "job ihh",
        "WARNING: slow",
    )


def test_json_lines():
    rows = [{"level": "info", "msg": "served", "ms": n % 50} for n in range(500)]
    rows[321] = {"level": "error", "msg": "deadlock", "code": "40P01"}
    check("\n".join(map(json.dumps, rows)), "500 records", "info 499, error 1", '"code": "40P01"')


@pytest.mark.parametrize("separator", [",", ";", "\t", " | "])
@pytest.mark.parametrize(("title", "empty"), [("", []), ("Orders for March\n\n", []), ("", [""])])
def test_tables(separator, title, empty):
    rows = [["order", "status", "amount"]] + [
        [f"A-{n}", ("paid", "open")[n % 2], f"{10 + n % 7}.5"] for n in range(900)
    ]
    rows[400][1] = "chargeback"
    rows[700][2] = "99000"
    original = title + "".join(separator.join(row + empty) + "\n" for row in rows)
    facts = ("900 rows", separator.join(rows[0]), separator.join(rows[400]), separator.join(rows[700]))
    assert_faithful(check(original, *facts), original)


def test_a_table_aligned_with_spaces():
    rows = [f"web-{n:<12}1/1     {'CrashLoopBackOff' if n == 150 else 'Running':<19}{n % 9}d" for n in range(300)]
    check("\n".join(["NAME            READY   STATUS             AGE", *rows]), "Running 299", rows[150])


def test_yaml_documents_are_named():
    document = "---\nkind: {0}\nmetadata:\n  name: {1}\nspec:\n" + "  ports:\n    - port: 80\n" * 12
    original = "".join(document.format("Service", name(n)) for n in range(20)) + document.format("CronJob", "nightly")
    check(original, "Service (20): g, h, i", "CronJob (1): nightly")


def test_xml():
    cases = [f'  <testcase name="{name(n)}"/>\n' for n in range(400)]
    cases[90] = '  <testcase name="refund">\n    <failure message="expected 5"/>\n  </testcase>\n'
    check(
        f'<testsuite name="all">\n{"".join(cases)}</testsuite>\n',
        "testcase 400",
        'refund: failure.message="expected 5"',
    )


def test_html():
    script = "<script>" + "var error = 1;" * 900 + "</script>"
    page = f"<!DOCTYPE html><html><title>Limits</title>{script}\n<h2>Retry &amp; wait</h2><p>At most <b>600</b> calls.</p></html>"
    check(page, "<title> Limits", "line 2 <h2> Retry & wait", "At most 600 calls.", absent=["var error"])


def test_a_browser_snapshot():
    rows = "".join(f"  - paragraph [ref=e{n}]: some running text of the page\n" for n in range(200))
    page = f'- Page URL: http://example.com/pay\n{rows}  - button "Pay now" [ref=e900]\n  - alert [ref=e901]: Card declined\n'
    check(page, "example.com/pay", '"Pay now" [ref=e900]', "Card declined", size=3000)


def test_a_listing_becomes_folders_with_counts():
    paths = [f"./src/{part}/{name(n)}.ts" for part in ("api", "web") for n in range(300)]
    original = "\n".join([*paths, "./README.md", "find: './vault': Permission denied"])
    check(original, "601 files", "src/api/ (300)", "README.md", "'./vault': Permission denied", size=4500)


def test_search_hits_keep_whole_paths_and_true_numbers():
    folder = "services/" + "very-long-folder-name/" * 9
    hits = [f"{folder}{name(n % 5)}.py:{n + 1}:    total = charge(order, {n})" for n in range(2000)]
    hits[1234] = f"{folder}k.py:1235:def charge(order, amount):"
    shown = check(
        "\n".join(hits),
        f"2,000 hits in 5 files under {folder}",
        "1235: def charge(order, amount):",
        command="grep -rn charge .",
        size=6500,
    )
    path = ""
    for row in shown.split("\n")[1:-1]:
        if row.endswith(".py"):
            path = folder + row
        elif row[0].isdigit():
            number, text = row.split(": ", 1)
            assert any(hit.startswith(f"{path}:{number}:") and hit.endswith(text) for hit in hits)


@pytest.fixture
def git(project):
    def run(*arguments):
        return output_of(need("git"), "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments)

    run("init", "-b", "trunk")
    return run


def test_git_log(git):
    for n in range(60):
        git("commit", "--allow-empty", "-m", "Revert the cache" if n == 7 else f"Change {name(n)}")
    head = git("rev-parse", "--short=7", "HEAD").strip()
    check(git("log"), "60 commits", f"{head} Change lp", "Revert the cache (Tester, ", command="git log", size=3500)


@pytest.mark.parametrize("form", ["--long", "--short"])
def test_git_status(git, project, form):
    (project / "locale").mkdir()
    for n in range(300):
        (project / "locale" / f"messages-{n}.po").touch()
    git("add", ".")
    (project / ".env.local").touch()
    check(git("status", form), "300 files", "locale/ 300", ".env.local", command="git status")


def test_a_diff_keeps_every_changed_line_and_folds_lock_files_and_long_context(git, project):
    def write(word):
        body = "".join(f"line {n} {word if n % 100 == 50 else 'stays'}\n" for n in range(1000))
        (project / "app.txt").write_text(f"-- {word}\n{body}", encoding="utf-8")
        (project / "uv.lock").write_text("".join(f"pin-{n} {word}\n" for n in range(500)), encoding="utf-8")

    write("old")
    git("add", ".")
    write("new")
    original = git("diff", "-U30")
    changed = [f"{sign}line {n} {word}\n" for n in range(50, 1000, 100) for sign, word in (("-", "old"), ("+", "new"))]
    facts = (*changed, "--- old\n", "line 52 stays", "uv.lock is generated; its 1,000 changed lines")
    assert_faithful(check(original, *facts, command="git diff", absent=["pin-7", "line 60 stays"], size=3000), original)
