"""A count says no more than is known, and stands on the line that was compared."""

import json
import re

from support import shortened

WORDS = "amber birch cedar delta ember fjord grove heron inlet juniper kelp larch maple nectar onyx".split()
NAMES = [first + second for first in WORDS for second in WORDS]
ROUTINE = "".join(f"copied block {n} to the mirror\n" for n in range(600))


def test_findings_that_do_not_fit_are_not_called_kinds_or_named_twice():
    findings = [
        {"title": f"Open port {n % 2}", "severity": "high", "message": f"{name} " + "accepts any caller " * 20}
        for n, name in enumerate(NAMES[:50])
    ]
    shown = shortened(json.dumps({"findings": findings}, indent=1), "./scan.sh")
    examples = re.search(r"at least \d+ more records that report a problem, such as (.*)", shown)[1].split("; ")
    assert len(examples) == len(set(examples)) and "more kinds" not in shown


def test_failures_that_do_not_fit_are_counted_one_by_one():
    output = "".join(
        f"FAIL: test_{name}_{n}\nAssertionError: expected {name} {'to be ready ' * 15}\n\n"
        for name in NAMES[:60]
        for n in range(3)
    )
    shown = shortened(output + "Tests: 180 failed\n", "./test.sh", 1)
    assert 120 < int(re.search(r"at least (\d+) more failure reports", shown)[1]) <= 180 - shown.count("FAIL: ")


def test_tests_whose_long_names_start_alike_are_all_counted():
    output = "".join(f"  ● {'a long suite › ' * 6}{name}\n\n    TypeError: no such key\n\n" for name in NAMES[:60])
    shown = shortened(output + "Tests: 60 failed\n", "npx jest", 1)
    listed, more = re.search(r"same cause as .*?: (.*) \+(\d+) more", shown).groups()
    assert len(listed.split("; ")) + int(more) == 59


def test_the_words_in_a_path_do_not_split_the_count_of_a_message():
    folders = ["My App", "My App Unit Tests", "My App Slow Net Tests"]
    warnings = "".join(f"/src/{folders[n % 3]}/a.swift:{n}:1: warning: this case is never used\n" for n in range(12))
    assert re.search(r"never used \[×12\b", shortened(ROUTINE + warnings + ROUTINE, "./lint.sh"))


def test_a_line_is_counted_once_however_it_is_indented():
    trace = "{0}shop.CartException: no such cart\n\tat shop.{1}.run({1}.java:7)\n\n"
    traces = trace.format("    ", "Cart") + trace.format("", "Order") * 2 + trace.format("", "Till")
    shown = shortened(ROUTINE + traces + ROUTINE, "./run.sh")
    assert re.findall(r"no such cart \[×(\d+)", shown) == ["4"]


def test_the_count_of_a_diagnostic_stands_on_its_message():
    messages = ["unwrap is not allowed"] * 150 + ["panic is not allowed"] * 10
    output = "".join(f"error: {message}\n  --> src/state.rs:{n}:5\n   |\n\n" for n, message in enumerate(messages, 1))
    shown = shortened(output, "cargo clippy", 1)
    assert "unwrap is not allowed [×150 alike]" in shown and "panic is not allowed [×10 alike]" in shown


def test_errors_with_different_codes_are_not_one_kind():
    errors = "DB-101: error in the storage layer [a]\nDB-102: error in the storage layer [b] [c]\n" * 3
    shown = shortened(ROUTINE + errors + ROUTINE, "./run.sh")
    assert "[a] [×3 alike]" in shown and "[c] [×3 alike]" in shown


def test_a_line_without_letters_has_no_count():
    shown = shortened(ROUTINE + "20.04.4\n" * 200 + ROUTINE, "./run.sh")
    assert "20.04.4" in shown and "20.04.4 [×" not in shown


def test_the_milliseconds_of_a_time_are_not_listed_as_values():
    errors = "".join(f"ERROR 2031-04-02 09:00:0{n},{n}17 peer is down\n" for n in range(1, 4))
    assert "peer is down [×3 alike]" in shortened(ROUTINE + errors + ROUTINE, "./run.sh")


def test_a_count_of_messages_says_that_it_ignores_the_other_fields():
    output = "".join(json.dumps({"level": "info", "msg": f"ended {name}", "ok": True}) + "\n" for name in NAMES)
    assert "may differ in other fields" in shortened(output, "./run.sh")


def test_a_list_of_names_says_how_many_ids_it_leaves_out():
    groups = [
        {"name": word, "tags": [{"name": "shared"}, {"name": f"{n:08x}-1b2c-4d5e-8f90-a1b2c3d4e5f6"}]}
        for n, word in enumerate(NAMES[:80])
    ]
    assert "shared, and 80 more that look like ids" in shortened(json.dumps(groups, indent=1), "./list.sh")
