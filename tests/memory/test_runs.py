import pytest

from ctxsieve.memory.failures import most_informative_line


@pytest.mark.parametrize(
    ("failed", "passed", "is_open"),
    [
        ("pytest tests/test_a.py::test_x -x", "python3 -m pytest tests", False),
        ("go test ./store -run TestGet", "go test ./...", False),
        ("go test ./...", "go test", True),
        ("go test ./store/disk", "go test ./store", True),
        ("go build ./...", "go test ./...", True),
        ("npx jest src/a.test.ts", "npx jest", False),
        ("npm test", "npm run test", False),
        ("pytest -k cart -v", "pytest --tb short", False),
        ("nice -n 10 pytest", "pytest", False),
        ("cargo clippy && cargo test", "cargo clippy -q && cargo test", False),
        ("git push", "git push origin other", True),
        ("$env:CI = '1'; Test-Path x; pytest", "pytest", False),
        ("$env:CI=1; tool --sync", "tool --sync", False),
        ("Set-Location web; npm test", "npm test", True),
        ("pytest", "pytest tests/test_a.py", True),
        ("pytest", "pytest -k cart", True),
        ("pytest", "pytest --version", True),
        ("pytest", "npm test", True),
        ("pytest", "pytest --collect-only -q", True),
        ("pytest", "pytest > out.log 2>&1; echo done", True),
        ("cargo test", "cargo test --no-run", True),
        ("cargo test", "cargo test 2>&1 | grep -c FAILED", True),
        ("pytest", "command -v pytest", True),
        ("pnpm lint", "pnpm lint | head -3", True),
        ("psql -h db -c 'select 1'", "ls", True),
        ("npm test", "npx vitest run", True),
        ("./gradlew test --tests OrderTest", "./gradlew test", False),
        ("npm run build", "npm run lint", True),
        ("go test -tags=integration ./...", "go test ./...", True),
        ("cd web && npm test", "cd api && npm test", True),
        ("pytest", "pytest --ignore=tests/test_pay.py", True),
        ("pytest", "pytest --deselect=tests/test_pay.py::test_a", True),
        ("pytest tests", "pytest tests --some-plugin-option", True),
        ("pytest -m slow", "pytest -m fast", True),
        ("go test ./...", "go test -short ./...", True),
        ("cargo test", "cargo test --lib", True),
        ("python manage.py migrate", "python manage.py showmigrations", True),
        ("./deploy.sh --env=prod", "./deploy.sh --env=staging", True),
        ("npm test -- --env prod", "npm test", True),
        ("python migrate.py", "python seed.py", True),
    ],
)
def test_only_a_run_that_covers_an_error_closes_it(talk, failed, passed, is_open):
    talk.fail(failed, "error: it broke")
    assert "it broke" in talk.section("Failed")
    talk.run(passed, "some output")
    assert bool(talk.section("Failed")) is is_open


def test_a_pipe_hides_neither_a_failure_nor_a_fix(talk):
    talk.run("go test ./... | tail -5", "--- FAIL: TestGet (0.00s)\nFAIL")
    assert "TestGet" in talk.section("Failed")
    talk.run("go test ./... | tail -5", "ERROR connection refused, as expected\nok  store 0.1s")
    talk.run("cat old.log | tail", "--- FAIL: TestOld")
    assert not talk.section("Failed")


def test_a_mistyped_command_is_no_failure_of_the_project(talk):
    talk.say("Fix the build")
    talk.fail("npm run tests", 'npm error Missing script: "tests"')
    assert not talk.section("Failed")


def test_a_failure_is_the_last_result_of_its_command_with_its_age_and_what_came_after(talk):
    talk.fail("pytest", "FAILED tests/test_a.py::test_first")
    talk.fail("python -m pytest -q", "FAILED tests/test_a.py::test_second")
    talk.edit("a.py")
    talk.run("pytest tests/test_b.py", "1 passed")
    (row,) = talk.section("Failed").split("\n")[1:]
    assert (
        "test_second" in row and "(exit 1; just now, before later edits; `pytest tests/test_b.py` passed later)" in row
    )
    assert talk.section("Passed") == "Passed: `pytest tests/test_b.py` (just now)"
    talk.run("python -m pytest -q", "9 passed")
    talk.fail("pytest tests/test_b.py", "FAILED tests/test_b.py::test_third")
    assert "test_second" not in talk.compact() and not talk.section("Passed")


def test_a_run_whose_result_cannot_be_seen_is_called_neither_passed_nor_failed(talk):
    talk.say("Fix the build")
    talk.fail("make test | tail -1", "error: it broke")
    talk.run("make test | tail -1", "leaving the folder")
    assert not talk.section("Failed") + talk.section("Passed")


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ('Traceback (most recent call last):\n  File "a.py", line 1\n    f()\nKeyError: 3', "KeyError: 3"),
        (
            "= FAILURES =\nE  assert 1 == 2\nFAILED a.py::test_b - assert 1 == 2\n1 failed",
            "FAILED a.py::test_b - assert 1 == 2",
        ),
        (
            "a.c:1:1: warning: unused\n\x1b[31mb.c:2:3: error: expected ';'\x1b[0m\nmake: *** Error 1",
            "b.c:2:3: error: expected ';'",
        ),
        ("one\ntwo", "two"),
    ],
)
def test_the_line_that_tells_most(output, line):
    assert most_informative_line(output) == line


@pytest.mark.parametrize("lines", [["git stash && pytest; git stash pop"], ["git stash -u", "pytest", "git stash pop"]])
def test_a_pass_with_the_changes_stashed_closes_nothing(talk, lines):
    talk.fail("pytest", "FAILED tests/test_a.py::test_total")
    for line in lines:
        talk.run(line, "3 passed")
    assert "test_total" in talk.compact()
    talk.run("pytest", "3 passed")
    assert "test_total" not in talk.compact()


def test_a_run_behind_a_wrapper_with_options_closes_an_error(talk):
    talk.fail("pytest", "FAILED tests/test_a.py::test_total")
    assert "test_total" in talk.section("Failed")
    talk.run("nice -n 10 pytest", "3 passed")
    assert not talk.section("Failed")
