"""What holds for every digest, whatever its shape."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GAP, assert_faithful, digest, handle_in, log, open_store, shortened

from ctxsieve.sieve.digest import sampling
from ctxsieve.sieve.pipeline import store_and_digest
from ctxsieve.sieve.request import DigestRequest
from ctxsieve.store import entries


@pytest.mark.parametrize(("code", "status"), [(0, "exit 0."), (1, "exit 1 (failed)."), (None, "exit status unknown.")])
def test_the_header_names_ctx_the_status_and_the_way_back(code, status):
    header = digest(log(), exit_code=code).split("\n")[0]
    assert header.startswith(f"[ctx] {status} Digest of 400 lines")
    assert re.search(r"intact in ctx:\w+: use ctx_show", header)


def test_the_header_of_a_partial_output_does_not_call_it_intact():
    request = DigestRequest("make", ".", 30_000)
    request.is_partial = True
    with open_store() as store:
        made = store_and_digest([log().encode()], request, store)
    assert f"lines left out. That much is in {made.handle}: " in made.text


def test_numbered_lines_keep_their_numbers_after_a_line_that_looks_like_a_gap():
    request = DigestRequest("Read a.log", ".", 30_000)
    with open_store() as store:
        made = store_and_digest(["» first\n[…2-50]\nthird\n".encode("utf-16")], request, store)
    assert made.numbered(skip=1)[1:] == ["line 2: […2-50]", "line 3: third"]


@pytest.mark.parametrize("index", [0, 10_000, 20_000])
@pytest.mark.parametrize("needle", ["FAILED test_login", "WARNING: data dropped", "the moon is in the wrong house"])
def test_the_one_needed_line_is_kept_wherever_it_stands(index, needle):
    lines = [f"ok test_{number}" for number in range(20_000)]
    lines.insert(index, needle)
    shown = digest("\n".join(lines), exit_code=1)
    assert f"\n{needle}\n" in shown
    assert len(shown) < 1500


def test_an_error_is_found_among_lines_that_are_all_different():
    rng = random.Random(3)
    lines = [" ".join("".join(rng.choices("ghijklmnop", k=6)) for _ in range(8)) for _ in range(3000)]
    lines[1700] = "shard seven: permission denied"
    assert lines[1700] in shortened("\n".join(lines))


def test_harmless_error_words_do_not_crowd_out_a_real_error():
    lines = [f"built src/errors/failure_{chr(97 + n % 26)}{chr(103 + n // 26 % 20)}.py: 0 errors" for n in range(900)]
    lines[500] = "built src/errors/failure_x.py: 3 errors"
    assert lines[500] in shortened("\n".join(lines))


def test_a_number_far_from_the_rest_is_kept():
    lines = log(900).split("\n")
    lines[444] = "2026-03-01 10:07:24 INFO request 444 served in 48211ms"
    assert lines[444] in shortened("\n".join(lines))


def test_every_gap_gives_its_lines():
    original = "".join(f"KEY_{number}=value\n" for number in range(500))
    shown = digest(original)
    assert GAP.search(shown)
    assert_faithful(shown, original)


_FRAGMENTS = st.sampled_from(
    [
        "", "    ", "ok 1 - fine", "not ok 2 - broken", "--- FAIL: TestX (0.1s)", "=== RUN   TestX", "___ test_a ___",
        "E   assert 1 == 2", "=== FAILURES ===", "3 passed, 1 failed", "Traceback (most recent call last):",
        '  File "a.py", line 3, in f', "ValueError: bad value", "\tat a.B.c(B.java:3)", "a.c:1:2: error: oops",
        " --> src/a.rs:1:2", "  1:2  error  Bad  rule", "   ^-- SC2086 (info): Quote.", "# Title", "## Part", "```",
        "key:", "  name: x", "---", "commit 0123456789abcdef", "Author: A <a@example.com>", "\tmodified:   a.py",
        "오류: 파일 없음", "x" * 700, '{"level":"error"}', "[", "<a>", "</a>", "a,b,c", "1,2,3", "./a/b.txt", "├── x",
        "2026-01-01 00:00:00 INFO fine", "- heading \"A\" [ref=e1]", "diff --git a/x b/x", "+++ b/x", "@@ -1,2 +1,2 @@",
        "+added", "-rw-r--r-- 1 u g 12 Jan  1 00:00 f", "12K\t./dir", "Failure:", "1) a test", "FAILED",
    ]
)  # fmt: skip


@given(st.lists(st.tuples(_FRAGMENTS, st.integers(1, 40)), min_size=3, max_size=40), st.sampled_from([0, 1]))
def test_quoted_lines_are_the_originals_and_the_store_gives_all_back(runs, code):
    block = "".join(f"{line}\n" * count for line, count in runs)
    original = block * (1 + 6000 // len(block))
    shown = digest(original, exit_code=code)
    if shown != original:
        assert len(shown.encode()) < len(original.encode())
        assert_faithful(shown, original)
        with open_store() as store:
            assert b"".join(entries.get(store, handle_in(shown)).raw()) == original.encode()


@pytest.mark.parametrize("unit", [" ", "| ", "a.", "a/", "1:", "_", "= ", "(", "'", "0 ", "at x ", "<", "-", "\\", "F"])
def test_long_runs_of_one_thing_do_not_send_a_pattern_backtracking(unit):
    original = "".join(f"{unit * (width // len(unit))}!\n" * 8 for width in (190, 390, 3900)) + "1 failed, 2 passed\n"
    assert "1 failed, 2 passed" in shortened(original, exit_code=1)


def test_a_huge_output_is_digested_from_a_part_of_its_lines(monkeypatch):
    monkeypatch.setattr(sampling, "WHOLE_BYTES", 1000)
    lines = log(60_000).split("\n")
    lines[31_000:31_000] = ["Traceback (most recent call last):", '  File "pay.py", line 9, in f', "KeyError: 'XOF'"]
    lines[45_000] = "2026-03-01 10:00:00 INFO switched to the spare relay"
    original = "\n".join(lines) + "FAILED: the last line\n"
    shown = digest(original, exit_code=1)
    for fact in ('"pay.py", line 9', "KeyError: 'XOF'", "spare relay", "FAILED: the last line"):
        assert fact in shown
    assert_faithful(shown, original)


def test_counts_in_a_huge_output_cover_all_of_it(monkeypatch):
    monkeypatch.setattr(sampling, "WHOLE_BYTES", 1000)
    assert "[×60,000 of this form" in digest(log(60_000))


@pytest.mark.parametrize("size", [60_000, 5_000_000])
def test_one_huge_line_keeps_its_ends_and_its_error(size):
    filler = "lorem ipsum " * (size // 24)
    shown = digest(f"START {filler} FATAL disk is gone {filler} END")
    assert all(word in shown for word in ("START", "FATAL disk is gone", "END"))
    assert len(shown) < 2500


@pytest.mark.parametrize(
    "command",
    [
        "cat src/app.py", "cd src && cat a.go b.go", "sed -n 1,750p app.log", "make 2>&1 | tail -n 400", "head -400 x.log",
        "git show HEAD:README.md", "cat -n notes.md | cut -c1-200", "bash -lc 'cat app.rs'", "awk 'NR<400' x.log",
        "CTX_OFF=1 make", "ctx show ctx:1234567", "for f in *.py; do head -50 $f; done", "cat < main.c",
    ],
)  # fmt: skip
def test_text_that_was_asked_for_is_not_summarised(command):
    assert digest(log(), command) == log()


@pytest.mark.parametrize(
    "command",
    ["cat app.log", "cat out.txt", "head -1 x >y; make", "cat a.py | python", "echo 'head -5'", "make <<E\ntail x\nE"],
)
def test_the_output_of_other_commands_is_summarised(command):
    assert digest(log(), command).startswith("[ctx]")


def test_source_code_and_prose_are_known_by_their_content():
    source = "".join(f"def step_{n}(value):\n    if value > {n}:\n        return work(value)\n\n" for n in range(150))
    assert digest(source, "curl -s example.com/a") == source
    rng = random.Random(1)
    words = "the quick brown fox jumps over lazy dogs while many wise owls watch".split()
    prose = "".join(" ".join(rng.sample(words, 10)) + ".\n" for _ in range(200))
    assert digest(prose, "cat NOTES") == prose


def test_a_selection_that_a_host_would_cut_is_digested():
    original = log(4000) + "2026-03-01 11:00:00 ERROR disk full\n" + log(5000)
    shown = digest(original, "tail -n 9001 app.log")
    assert "ERROR disk full" in shown
    assert_faithful(shown, original)


@pytest.mark.parametrize("small", ['{"a": "%s"}' % ("x" * 790), "".join(f"\x1b[1mfile{n}\r\n" for n in range(10)), ""])
def test_a_small_result_is_byte_identical_and_not_stored(small, data):
    assert digest(small) == small
    assert not data.exists()


def test_a_digest_is_never_digested():
    failures = "".join(f"a{n}.c:1:1: error: {'long message ' * 12} [-W{'x' * (n + 2)}]\n" for n in range(900))
    first = digest(failures, exit_code=1)
    assert len(first) > 4096
    assert digest(first, exit_code=1) == first


def test_a_digest_is_not_digested_again_after_other_lines():
    once = "Running the suite\n" + digest(log()) * 30
    assert digest(once) == once
