import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.policy.shell import pipelines


def words(line):
    return [[command.words for command in pipeline] for pipeline in pipelines(line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 | b 2>&1 && c; d", [[["a", "1"], ["b"]], [["c"]], [["d"]]]),
        ("echo 'a; b' \"c | d\" # e", [[["echo", "a; b", "c | d"]]]),
        ("A=1 timeout -k5 60 env B=2 go test", [[["go", "test"]]]),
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


@given(st.text(alphabet="a '\"`\\$()<>|&;\n#="))
def test_any_text_is_scanned_to_its_end(line):
    assert all(pipeline for pipeline in pipelines(line))
