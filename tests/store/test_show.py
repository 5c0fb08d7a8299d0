import json
import re

import pytest
from support import log

LINES = log().split("\n")


@pytest.mark.parametrize(
    ("wanted", "numbers"), [("7", [7]), ("7-9", [7, 8, 9]), ("399-", [399, 400]), ("2,399-900", [2, 399, 400])]
)
def test_lines(ctx, wanted, numbers):
    handle = ctx.store(log())
    assert ctx("show", handle, "--lines", wanted).text.split("\n")[1:-1] == [f"{n}: {LINES[n - 1]}" for n in numbers]
    assert ctx("show", handle, "--lines", wanted, "--raw").text == "".join(LINES[n - 1] + "\n" for n in numbers)


def test_grep(ctx):
    rows = ctx(
        "show", ctx.store(log()), "--grep", r"(\d{2}:){2}\d{2} [(A-Z]{4} request 3\d9 ", "--lines", "1-350"
    ).text.split("\n")[1:-1]
    assert rows == [f"{n + 1}: {LINES[n]}" for n in range(309, 350, 10)]


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--lines", "9-2", "is empty"),
        ("--lines", "abc", "cannot read the line range"),
        ("--lines", "900", "only 401 lines"),
        ("--grep", "(", "not a regular expression"),
        ("--grep", r"^(a|aa|a\w)+\1$", "gave up on the pattern"),
        ("--grep", "(((a{100}){100}){100}){100}", "counted repeats"),
        ("--grep", "a{1000000000,}", "counted repeats"),
        ("--grep", "(?:(?R)|a)", "calls itself"),
        pytest.param("--grep", "(" * 1500 + ")" * 1500, "nested too deeply", id="nested"),
        pytest.param("--grep", "a" * 4001, "the limit is 4,000", id="long"),
        pytest.param("--lines", "1," * 200 + "1", "at most 200", id="many"),
    ],
)
def test_bad_input_gets_a_clear_error(ctx, option, value, cause):
    assert cause in ctx("show", ctx.store(log() + "a" * 200 + "!\n"), option, value, status=1).errors


@pytest.mark.parametrize(
    "original", [log(1500), "first\n" + "단어 word " * 9000 + "\nlast\n"], ids=["lines", "one line"]
)
def test_pages_add_up_to_the_whole(ctx, original):
    handle = ctx.store(original)
    wanted = "1-"
    lines = {}
    while wanted:
        page = ctx("show", handle, "--lines", wanted).text
        assert len(page.encode()) < 25_000
        for number, text in re.findall(r"(?m)^(\d+)(?:@\d+)?: (.*)", page):
            lines[number] = lines.get(number, "") + text
        wanted = "".join(re.findall(r'lines="(.*)"', page))
    assert "\n".join(lines.values()) + "\n" == original


@pytest.mark.parametrize("pattern", ["^needle$", r"\Aneedle", r"needle(?!\s)", r"needle\s*+$", "(?i)NEEDLE"])
def test_grep_finds_a_line_wherever_it_stands_among_the_blocks(ctx, pattern):
    handle = ctx.store(log(30_000) + "needle\n" + log(30_000))
    assert ctx("show", handle, "--grep", pattern).text.split("\n")[1:] == ["30001: needle", ""]


def test_grep_in_a_huge_line_gives_the_place(ctx):
    page = ctx("show", ctx.store("word " * 500_000 + "needle " + "word " * 50_000), "--grep", "needle").text
    assert re.search(r"\n1@2499851: ….* needle .*…\n$", page)
    assert len(page) < 600


@pytest.mark.parametrize(
    "rule", ["Read(./exports/**)", "Read(*.log)", "Read(/exports/a.log)", "Read(~/project/**)", "Read"]
)
def test_a_read_deny_rule_binds_a_files_stored_text(ctx, project, rule):
    handle, other = ctx.store(log(word="payroll"), "cat exports/a.log"), ctx.store(log())
    assert handle in ctx("search", "payroll").text
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(json.dumps({"permissions": {"deny": [rule]}}), encoding="utf-8")
    assert rule in ctx("show", handle, status=1).errors
    assert "No match" in ctx("search", "payroll").text
    assert ctx("show", other, "--raw").text == log()


def test_greps_own_way_to_write_or_is_explained_when_it_finds_nothing(ctx):
    assert "Here | means or" in ctx("show", ctx.store(log()), "--grep", r"INFO\|WARN").text
