import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.shell.scanner import pipelines


def words(line):
    return [[command.words for command in pipeline] for pipeline in pipelines(line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 | b 2>&1 && c; d", [[["a", "1"], ["b"]], [["c"]], [["d"]]]),
        ("echo 'a; b' \"c | d\" # e", [[["echo", "a; b", "c | d"]]]),
        ("A=1 timeout -k5 60 env B=2 go test", [[["go", "test"]]]),
        ("nice -n 10 pytest", [[["pytest"]]]),
        ("sudo -Eu me timeout --signal KILL 5 env -u A make", [[["make"]]]),
        ("nice -n 10", [[["nice", "-n", "10"]]]),
        ("command -p pytest -v", [[["pytest", "-v"]]]),
        ("command -v pytest", [[["command", "-v", "pytest"]]]),
        ("env command -pV pytest && ls", [[["command", "-pV", "pytest"]], [["ls"]]]),
        ("cat <<EOF > f\nrm x\nEOF\nls", [[["cat"]], [["ls"]]]),
        ("x $(a | b) |\n y", [[["x", "$(a | b)"], ["y"]]]),
        ("if a; then b; fi", [[["a"]], [["b"]]]),
    ],
)
def test_commands_and_pipelines(line, expected):
    assert words(line) == expected


@given(st.lists(st.text(min_size=1, max_size=8), max_size=5))
def test_quoted_words_come_back(arguments):
    assert words(shlex.join(["run", *arguments])) == [[["run", *arguments]]]


@given(st.text(alphabet="a '\"`\\$()<>|&;\n#=").filter(lambda line: "<<" not in line))
def test_any_text_without_a_here_document_is_scanned_to_its_end(line):
    assert words(line + " \nx y; last")[-1] == [["last"]]


def test_a_redirection_with_no_program_still_empties_its_file():
    assert [pipeline[0].truncates for pipeline in pipelines("> a; (x) > b")] == [["a"], [], ["b"]]


@given(st.text(alphabet="ab =-$*{}!\t\xa0"))
def test_a_plain_line_is_read_as_the_full_scanner_reads_it(line):
    assert words(line) == words(line + ";")


@pytest.mark.parametrize("unit", ["env ", "nice -n 1 ", "A=1 ", "cat <<E\nE\n", '"\\', "$("])
def test_a_huge_line_is_scanned_to_its_end(unit):
    assert words(unit * 20_000 + '""\nlast')[-1] == [["last"]]
