import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from ctxsieve.core.errors import CtxError
from ctxsieve.core.globs import compile_globs
from ctxsieve.permissions.read_rules import ReadRules

PIECES = ["a", "b", "*", "*", "?", "[ab]", "\\*", "\\[", "[]a]", "(?:.+)"]
NAMES = st.one_of(st.just("**"), st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join))
GLOBS = st.tuples(
    st.sampled_from(["", "/", "!"]), st.lists(NAMES, min_size=1, max_size=6).map("/".join), st.sampled_from(["", "/"])
).map("".join)
PATHS = st.lists(st.text("ab*[", min_size=1, max_size=4), min_size=1, max_size=7).map("/".join)


@settings(max_examples=300)
@given(st.lists(GLOBS, min_size=1, max_size=3), st.lists(PATHS, min_size=10, max_size=10))
def test_the_matches_are_those_of_pathspec(globs, paths):
    ours, theirs = compile_globs(globs), GitIgnoreSpec.from_lines(globs)
    for path in [*paths, *(f"{path}/" for path in paths)]:
        assert ours.check_file(path) == theirs.check_file(path)


@pytest.mark.parametrize(
    ("glob", "start"),
    [("*a" * 30 + "*b", "a" * 200), ("**/a/" * 30 + "b", "a/" * 200), ("**/*a*a*/" * 30 + "b", "aaaaaa/" * 200)],
    ids=["stars", "folders", "both"],
)
def test_a_glob_with_countless_near_fits_gets_an_answer(glob, start):
    assert compile_globs([glob]).match_file(start + "b")
    assert not compile_globs([glob]).match_file(start + "c")


def test_a_class_matches_no_slash():
    assert compile_globs(["**/*[!b]?/**/a/**"]).match_file("bb/aba/baaa/a/abba")
    assert compile_globs(["a[!x]b"]).match_file("a-b")
    assert not compile_globs(["a[!x]b"]).match_file("a/b")


def test_a_rule_with_a_bad_range_is_named(tmp_path):
    (file := tmp_path / "settings.json").write_text('{"permissions": {"deny": ["Read([z-a].md)"]}}')
    with pytest.raises(CtxError, match=r"cannot understand the rule Read.*bad character range z-a"):
        ReadRules([(str(file), str(tmp_path))], str(tmp_path)).denial(str(tmp_path / "a.md"))
