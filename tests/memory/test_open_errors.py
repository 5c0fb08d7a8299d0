import pytest

from ctxsieve.memory.open_errors import most_informative_line


@pytest.mark.parametrize(
    ("failed", "passed", "is_open"),
    [
        ("pytest tests/test_a.py::test_x -x", "python3 -m pytest tests", False),
        ("go test ./store -run TestGet", "go test ./...", False),
        ("go build ./...", "go test ./...", False),
        ("npx jest src/a.test.ts", "npm run test", False),
        ("cargo clippy && cargo test", "cargo clippy && cargo test --all", False),
        ("git push", "git push -u origin main", False),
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
        ("npm test", "npx vitest run", False),
        ("./gradlew test --tests OrderTest", "./gradlew clean build", False),
        ("npm run build", "npm run lint", True),
        ("go test -tags=integration ./...", "go test ./...", True),
        ("cd web && npm test", "cd api && npm test", True),
        ("python migrate.py", "python seed.py", True),
    ],
)
def test_only_a_run_that_covers_an_error_closes_it(talk, failed, passed, is_open):
    talk.fail(failed, "error: it broke")
    assert "it broke" in talk.section("Open errors")
    talk.run(passed, "some output")
    assert bool(talk.section("Open errors")) is is_open


def test_a_pipe_hides_neither_a_failure_nor_a_fix(talk):
    talk.run("go test ./... | tail -5", "--- FAIL: TestGet (0.00s)\nFAIL")
    assert "TestGet" in talk.section("Open errors")
    talk.run("go test ./... | tail -5", "ERROR connection refused, as expected\nok  store 0.1s")
    talk.run("cat old.log | tail", "--- FAIL: TestOld")
    assert not talk.section("Open errors")


def test_a_mistyped_command_is_closed_by_the_right_one(talk):
    talk.fail("npm run tests", 'npm error Missing script: "tests"')
    assert "npm run tests" in talk.section("Open errors")
    talk.run("npm test")
    assert not talk.section("Open errors")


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
    assert "test_total" in talk.section("Open errors")
    talk.run("nice -n 10 pytest", "3 passed")
    assert not talk.section("Open errors")
