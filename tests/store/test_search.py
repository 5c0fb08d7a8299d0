import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import digest, files_under, log, open_store

from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store.search import fts
from ctxsieve.store.search.engine import SNIPPET_BYTES, render, search

NEEDLES = [
    "the workers were retrying connections",
    "calls parseHTTPResponse twice",
    "def load_user_profile(self):",
    "토큰을 갱신합니다",
    "사용자인증을 건너뜁니다",
    "設定ファイルを読み込みました",
    "数据库连接超时了",
    "written in C++ long ago",
    "written in C# last year",
    "assert left != right",
    "mapping a:b is set",
    "an unrecoverable kubernetes outage",
    "trace 9f3c77aa41d0be12 closed",
]


@pytest.fixture
def find():
    def run(query, **options):
        with open_store() as store:
            return search(store, ReadRules([], "."), [query], **options)[0]

    return run


@pytest.fixture
def haystack():
    digest("".join(log(60) + needle + "\n" for needle in NEEDLES))


@pytest.mark.parametrize(
    ("query", "needle"),
    [
        ("retried connection", 0), ("parseHTTPResponse", 1), ("http response", 1), ("parse_http_response", 1),
        ("user profile", 2), ("loadUserProfile", 2), ("토큰", 3), ("갱신", 3), ("토큰이", 3), ("인증", 4), ("設定", 5),
        ("ファイル", 5), ("超时", 6), ("库", 6), ("C++", 7), ("C#", 8), ("!=", 9), ("a:b", 10), ("recover", 11),
        ("kuberentes", 11), ("outgae", 11), ("77aa41", 12), ("\u1110\u1169\u110f\u1173\u11ab", 3),
    ],
)  # fmt: skip
def test_the_first_hit_has_the_line_under_its_true_number(haystack, find, query, needle):
    assert (61 * (needle + 1), NEEDLES[needle]) in find(query).hits[0].lines


def test_symbols_match_literally(haystack, find):
    reply = render([find("C++")])
    assert "C++ long ago" in reply
    assert "C#" not in reply


def test_a_correction_is_told(haystack, find):
    assert "read 'kuberentes' as 'kubernetes'" in render([find("kuberentes")])


def test_no_query_is_a_syntax_error(haystack, find):
    @given(
        st.lists(st.sampled_from(['"', "foo AND", "OR", "NEAR(", "*", "^", "-", "\0", "'", "body:", "{", "_", "가"]))
    )
    def check(parts):
        assert find("served " + "".join(parts)).query.startswith("served")

    check()
    assert find('"').hits == []


def test_a_heading_outweighs_the_body(find):
    filler = "".join(f"## Part {n}\n" + "Words about other things entirely.\n" * 20 for n in range(9))
    text = f"## Other\nSee backups, since backups matter.\n{filler}## Backups\nCopy the folder each night.\n{filler}"
    digest(text, exit_code=1)  # prose from a command that succeeds is not stored
    assert find("backups").hits[0].lines[0][1] == "## Backups"


def test_words_that_stand_together_outrank_words_that_stand_apart(find):
    apart = "cache cache cache\n" + log(12) + "eviction eviction eviction\n"
    digest(log(60) + apart + log(60) + "then cache eviction began\n" + log(60))
    assert "then cache eviction began" in render([find("cache eviction", limit=1)])


def test_text_beyond_the_index_is_still_found(monkeypatch, find):
    monkeypatch.setattr(fts, "MAX_INDEXED_BYTES", 5000)
    digest("a needle early\n" + log(900) + "a needle late\n")
    assert {"a needle early", "a needle late"} <= {text for hit in find("needle").hits for _, text in hit.lines}


def test_a_word_in_a_huge_line_is_found_without_bloating_the_store(find, data):
    half = " ".join(f"w{n * 7919 % 1_000_003:x}" for n in range(200_000))
    digest(f"{half} xylophone {half}")
    reply = render([find("xylophone")])
    assert " xylophone " in reply
    assert len(reply) < 2000
    assert sum(path.stat().st_size for path in files_under(data)) < 2 * 2 * len(half)


def test_nine_searches_in_a_row_are_all_answered_within_their_size(haystack, find):
    for _ in range(9):
        result = find("request served")
        assert len(result.hits) == 3
        assert len(render([result]).encode()) < sum(SNIPPET_BYTES) + 250


def test_a_query_past_the_limit_is_refused(ctx):
    ctx.store(log())
    assert "served" in ctx("search", "served " * 1400).text
    for command in ("search", "recall"):
        assert "the limit is 10,000" in ctx(command, "served " * 1500, status=1).errors


def test_source_and_limit(ctx):
    tests, build = ctx.store(log(), "pytest -q"), ctx.store(log(), "make all")

    def handles(*options):
        return [hit["handle"] for hit in json.loads(ctx("search", "--json", *options, "--", "served").text)["hits"]]

    assert handles("--source", "PYTEST", "--limit", "5") == [tests] * 5
    assert handles("--source", build, "--limit", "1") == [build]
    assert "make all" in ctx("search", "--source", "cargo", "served").text


def test_words_past_the_limit_are_not_dropped_in_silence(ctx):
    ctx.store(log())
    assert "first 40 different words" in ctx("search", *map(str, range(100, 150))).text
