import subprocess
import sys

import pytest

from ctxsieve.shell.effects import edits_files, only_reads, typed_files


@pytest.mark.parametrize(
    "line",
    [
        "rm a",
        "cd src && /bin/mv a b",
        "sed -Ei 's/a/b/' f",
        "echo a > f",
        "echo a | tee -a f",
        "git rm a",
        "git -C app checkout main",
        "git commit -m done",
        "npm install",
        "uv run ruff format",
        "nice -n 10 patch -p1",
        "bash -c 'touch a'",
        "grep -l a * | xargs sed -i s/a/b/",
        "find . -name '*.o' -exec rm {} +",
    ],
)
def test_a_line_that_changes_files_is_an_edit(line):
    assert edits_files(line)
    assert not only_reads(line)


@pytest.mark.parametrize("line", ["grep -rn add src", "git log --grep merge", "cd a; ls | head", "echo 'rm a > b'"])
def test_a_line_that_only_reads_is_no_edit(line):
    assert only_reads(line)
    assert not edits_files(line)


@pytest.mark.parametrize("line", ["pytest -q 2>&1", "make > /dev/null", "make | tee /tmp/log", "sed -n 1,5p f"])
def test_other_lines_are_neither(line):
    assert not edits_files(line)
    assert not only_reads(line)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat > a <<E\ntext\nE", [("a", True)]),
        ("echo text >> a; echo text | tee b", [("a", False), ("b", True)]),
        ("echo text | tee -a a > /dev/null", [("a", False)]),
        ("cat b > a; make > a; echo > a", []),
    ],
)
def test_typed_files(line, expected):
    assert typed_files(line) == expected


@pytest.mark.parametrize(("line", "extra"), [("timeout 60 git add a", []), ("nice -n 1 rm a", ["lexer", "wrappers"])])
def test_wrappers_are_loaded_only_for_their_options(line, extra):
    program = (
        f"import sys; from ctxsieve.shell.effects import edits_files; edits_files({line!r}); "
        "print(*sorted(name.split('.')[2] for name in sys.modules if name.startswith('ctxsieve.shell.')))"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == sorted(["effects", "scanner", *extra])
