"""Inputs that would take minutes or gigabytes if any step's cost grew faster than its input."""

import json

import pytest
from support import assert_faithful, digest

from ctxsieve.conversation import overlap
from ctxsieve.conversation.mentions import Mentions
from ctxsieve.sieve.folding.blocks import language_of
from ctxsieve.sieve.folding.fold import folds

OUTPUTS = {
    "deep JSON": lambda: "[" * 100_000 + "]" * 100_000,
    "deep and wide JSON": lambda: '{"level":' * 500 + str(list(map(list, zip(range(20_000))))) + "}" * 500,
    "a long key": lambda: json.dumps([{"k" * 200_000: dict.fromkeys(range(20_000), 1)}, {}, {}]),
    "a huge number": lambda: '{"a":' + "9" * 100_000 + "}",
    "huge cells": lambda: "name,size\n" + "".join(f"x{n},{n}{'9' * 5000}\n" for n in range(30)),
    "open quotes": lambda: "name,size\n" + "".join(f"x{n},{n}\n" for n in range(30)) + 'a","b\n' * 20_000,
    "one test run often": lambda: (
        "=== RUN   TestX\n    a_test.go:3: got 1\n--- FAIL: TestX (0.1s)\n" * 2000 + "1 failed"
    ),
    "padded reports": lambda: f"FAIL: a\n error\n{' ' * 3900}x\n{'Error' * 700} 0\n" * 30 + "1 failed",
    "deep paths": lambda: "a/b.c\n" * 999 + "".join(f"{n}/{'a/' * 1900}\n" for n in range(100)),
    "many short lines": lambda: "a\n" * 300_000,
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_extreme_output_gets_a_small_and_faithful_digest(name):
    original = OUTPUTS[name]() + "\n"
    shown = digest(original, exit_code=1)
    assert len(shown) < 6000
    assert_faithful(shown, original)


def test_a_loop_that_prints_the_same_for_megabytes_is_counted_exactly():
    original = "tick\nERROR: no route\n" * 400_000 + "gave up\n"
    shown = digest(original, exit_code=1)
    assert "ERROR: no route [×400,000 alike]" in shown
    assert_faithful(shown, original)


def test_lines_that_are_all_the_same_are_compared_with_limited_effort():
    hashes = [*range(1, 50), *[7] * 50_000]
    assert all(overlap.seen_lines(hashes, [(1 << 20, hashes)], whole=False)[:40])


@pytest.mark.parametrize("line", ["label:", "`" + "'\\" * 990], ids=["labels", "escaped quotes"])
def test_a_file_of_one_odd_line_has_nothing_to_fold(line):
    lines = [line] * (100_000 // len(line))
    assert folds(lines, language_of("a.js"), Mentions(set(), set(), set())) == []
