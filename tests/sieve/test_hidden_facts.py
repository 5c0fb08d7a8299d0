"""Outputs in which the one fact that matters is easy to lose."""

import json

import pytest
from support import digest, shortened

from ctxsieve.core.ansi import clean


def lines(usual, odd, odd_index=150, count=600):
    return "".join((odd if n == odd_index else usual).format(n=n, m=n % 40) + "\n" for n in range(count))


def jobs(odd):
    steps = [
        [{"name": "build", "conclusion": "success"}, {"name": "test", **(odd if n == 88 else {})}] for n in range(120)
    ]
    return json.dumps([{"name": f"job{n}", "steps": found} for n, found in enumerate(steps)])


PASSES = lines("ok {n} - case {n} holds", "ok")
RECORDS = json.dumps([{"id": n, "state": "crashed" if n == 70 else "done"} for n in range(400)])
CASES = {
    "one failing suite among many": (
        lines("test result: ok. 20 passed; 0 failed", "test result: FAILED. 17 passed; 3 failed"),
        "3 failed",
    ),
    "a table that starts with numbers": (
        "id\tjob\tstate\n" + lines("{n}\tj{n}\tdone", "{n}\tj{n}\tFAILED"),
        "j150\tFAILED",
    ),
    "an error among sizes": (lines("{m}K\t./a/{n}", "4K\tERROR full"), "ERROR full"),
    "a failure in a nested list": (jobs({"conclusion": "failure"}), "job88"),
    "a false in a nested list": (jobs({"passed": False}), '"passed": false'),
    "JSON that was cut off": (RECORDS[:-30], "crashed"),
    "an exit code": (lines("job {n} finished with exit code 0", "job {n} finished with exit code 137"), "137"),
    "a return code": (lines("host{n} backup rc=0", "host{n} backup rc=1"), "host150 backup rc=1"),
    "errors that differ in a numbered name": (
        lines("ERROR cannot import users_{n}", "ERROR cannot import orders_{n}"),
        "orders_150",
    ),
    "a full disk": (
        "Filesystem   Size  Use% Mounted on\n"
        + lines("/dev/sd{n}   100G  {m}% /mnt/{n}", "/dev/sd{n}   100G  100% /mnt/{n}"),
        "100% /mnt/150",
    ),
    "cells of several lines": (
        "id,name,amount\n" + lines('{n},"a\nb",{m}', "{n},c,-98000.5", count=600) + "600,d,1\n" * 900,
        "-98000.5",
    ),
    "a failure in XML on one line": (
        "<suite>"
        + lines('<case n="{n}"/>', '<case n="x"><failure>got 5</failure></case>').replace("\n", "")
        + "</suite>",
        "got 5",
    ),
    "the difference in a TAP report": (
        PASSES + "not ok 9 - total\n  ---\n  duration_ms: 1.2\n  failureType: 'testCodeFailure'\n  error: |-\n"
        "    Expected values to be equal:\n    + actual - expected\n      {\n        a: 1,\n    +   qty: 2,\n    -   qty: 3,\n",
        "-   qty: 3,",
    ),
    "the user's frame under a Go panic": (
        lines(
            "tick {n} went by as usual",
            "fatal error: deadlock\n\ngoroutine 1 [wait]:\nsync.Lock()\n\t/usr/lib/go-1.22/src/sync/a.go:46\n"
            "main.(*Queue).size()\n\t/app/main.go:18 +0x4b",
        ),
        "main.(*Queue).size()\n\t/app/main.go:18",
    ),
    "what Perl expected": (
        PASSES + "not ok 9\n#   Failed test 'deep'\n#   at p.t line 1.\n#     Structures begin differing at:\n"
        "#          $got->{a} = '2'\n#     $expected->{a} = '3'\n",
        "$expected->{a} = '3'",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_fact_is_in_the_digest(case):
    output, fact = CASES[case]
    assert fact in shortened(output)


@pytest.mark.parametrize(
    "diff",
    [
        lines("{n}c{n}\n< old {n}\n---\n> new {n}", "1a2\n> x"),
        "*** a\n--- b\n" + lines("***************\n*** {n} ****\n! old {n}\n--- {n} ----\n! new {n}", "! x", count=400),
        "diff --git a/x b/x\n--- a/x\n+++ b/x\n" + lines("@@ -{n} +{n} @@\nsome [-old-]{{+new+}} words", "x"),
    ],
    ids=["normal", "context", "by word"],
)
def test_diffs_of_other_forms_arrive_whole(diff):
    assert digest(diff, "diff a b") == diff


def test_records_that_end_in_a_carriage_return_are_not_taken_for_progress():
    assert "account was deleted" in clean("10:00:01 tick\r10:00:02 5% account was deleted\r10:00:03 tick")


def test_a_count_for_each_file_is_not_a_hit_in_each():
    output = "".join(f"./src/shop/part_{n}.py:{3 if n % 40 == 7 else 0}\n" for n in range(2400))
    shown = digest(output, "grep -rc refund .")
    assert "60 of 2,400 files count above 0; 180 in all" in shown
    assert all(f"part_{n}.py:3" in shown for n in range(7, 2400, 40))


@pytest.mark.parametrize("separator", "|,\t;")
def test_rows_with_no_header_are_not_all_alike(separator):
    states = ("refunded" if n == 120 else "pending" if n % 7 == 3 else "paid" for n in range(300))
    rows = "".join(f"{n}|user{n}|{n * 10}|{state}\n" for n, state in enumerate(states))
    shown = shortened(rows.replace("|", separator))
    assert "refunded" in shown
    assert "pending" in shown


def letters(number):
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


def test_errors_that_do_not_fit_are_named_in_a_few_words():
    header = (
        "2026-03-01 10:00:00,123 ERROR [pool-2-thread-17] [req-0123456789abcdef0123456789abcdef] shop.billing.worker "
    )
    errors = [f"{header * 2}the {letters(n)} queue {letters(n * 3)} is {letters(n * 7)} now" for n in range(10, 42)]
    shown = shortened(lines("INFO served {n}", "\n".join(errors), count=2000), "cat app.log")
    assert [error for error in errors if error.removeprefix(header * 2) not in shown] == []
    assert len(shown.encode()) < 6200


def test_consequences_do_not_crowd_out_their_cause():
    skipped = [f"Error: /site/{letters(n)}/file[{letters(n * 3)}]: a dependency has failures" for n in range(200)]
    skipped.insert(150, "E: Package 'fastcgi' has no installation candidate")
    assert "no installation candidate" in shortened("\n".join(skipped) + "\n" + "done\n" * 50, "./apply", 1)


def test_the_root_of_a_chain_of_exceptions_is_kept():
    frames = "".join(f"\tat com.shop.Step{n}.run(Step{n}.java:{n})\n" for n in range(30))
    links = "".join(f"Caused by: com.shop.{letters(n)}Exception: {letters(n) * 90}\n{frames}" for n in range(10, 40))
    root = f"Caused by: java.net.BindException: port 8080 is in use\n{frames}"
    assert "port 8080 is in use" in shortened(
        f"java.lang.IllegalStateException: no context\n{frames}{links}{root}", "./run", 1
    )


def test_a_time_after_a_file_name_is_no_diagnostic():
    shown = shortened(
        lines("api.log.1_13:53:08 INFO served {n}", "api.log.1_13:53:08 WARNING unknown base file"), "cat all.log"
    )
    assert "diagnostics" not in shown
    assert "unknown base file" in shown


def test_records_with_different_text_are_not_said_to_have_the_same_message():
    records = [{"id": n, "severity": "INFO", "payload": f"request {n} was served in good time"} for n in range(200)]
    records[50] |= {"severity": "ERROR", "payload": "the entry point script is not there"}
    records[90] |= {"severity": "ERROR", "payload": "the start-up probe got no answer"}
    shown = shortened(json.dumps(records, indent=1), "gcloud logging read")
    assert "the entry point script is not there" in shown
    assert "the start-up probe got no answer" in shown
