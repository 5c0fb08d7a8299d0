"""Entries that do not count, and phases that were passed over."""

import json

import pytest
from rig.hardship import SAVED
from rig.planned import entry

from ctxsieve.blueprint.ledger import entries, phases

DONE = entry("Phase 2 done").rstrip()
PLAN = "".join(f"## Phase {n}\ntext {n}\n" for n in range(4))


def completed(ledger):
    return phases.completed(entries.parse(ledger.split("\n")))


@pytest.mark.parametrize(
    "hidden",
    [
        *["<!-- @ -->", "<!--\n@\n\n@\n-->", "<!-- @\n@ -->", "# Log <!-- wrong:\n@\n-->", "<!-- a --> <!--\n@\n-->"],
        *["~~@~~", "~~ @ ~~", "- ~~@~~ wrong", "~~@\n@\n@~~", "<del>@</del>", "An entry looks like `@`."],
        *["```\n@\n```", "~~~md\n@\n~~~", "````\n```\n@\n```\n````", "- a\n  ```\n  @\n  ```", "> ```\n> @\n> ```"],
        *["<!--\n- (completed) Phase 2\n-->", "```\n<!--\n@\n```"],
        *[entry(summary) for summary in ("~~Phase 2 done~~", "<!-- Phase 2 done -->", "``` Phase 2 done ```")],
        entry("Coupons ~~work; Phase 2 done~~"),
    ],
)
def test_hidden_text_completes_no_phase(hidden):
    assert completed(entry("Phase 0") + hidden.replace("@", DONE) + "\n" + entry("Phase 1")) == {0, 1}


@pytest.mark.parametrize(
    "ledger",
    [
        *["```\n@", "<!--\n@", "~~ old\n@", "<!-- a --> @", "@ <!-- a -->", "<!--\na\n--> @", "Use `<!--`\n@\n-->"],
        entry("strip <!-- from pages", "qa") + "@\n" + entry("a --> b", "qa"),
        entry("좋아요~~", "qa") + "@\n" + entry("끝~~", "qa"),
        *[entry(summary) for summary in ("~~Phase 1~~ Phase 2 done", "`Phase 2` done", "Phase 2 완료~~")],
    ],
)
def test_other_marks_hide_nothing(ledger):
    assert completed(ledger.replace("@", DONE)) == {2}


@pytest.mark.parametrize("way", SAVED)
def test_comments_and_conflicts_however_the_ledger_is_saved(repo, cli, way):
    note = entry("가격은 원 단위로 저장합니다", "decision")
    repo.write(repo.ledger, SAVED[way](f"```\n{DONE}\n```\n{note}<!--\n{DONE}\n-->\n"))
    assert [item.line for item in entries.read(repo.ledger)] == [4]
    conflict = SAVED[way](f"<<<<<<< HEAD\n{note}=======\n{DONE}\n>>>>>>> side\n")
    repo.write(repo.ledger, conflict)
    for command in (["ledger"], ["build", "--auto-phase"], ["append-ledger", "--category", "qa", "--summary", "x"]):
        assert "merge conflict on line 1" in cli(*command, status=1).stderr
    assert repo.ledger.read_bytes() == conflict


def test_an_underline_a_quoted_marker_and_a_committed_example_are_no_errors(repo, cli):
    repo.write(repo.ledger, f"History\n=======\n```\n<<<<<<< HEAD\n{DONE}\n```\n")
    repo.commit()
    assert "0 in all" in cli("ledger").stdout


def test_a_phase_that_was_passed_over_is_named(repo, cli):
    repo.write("Docs/Phase_file.md", PLAN)
    repo.write(repo.ledger, entry("Phase 0"))
    note = "Phase 1 was passed over"
    assert note in cli("append-ledger", "--category", "completed", "--summary", "Phase 2").stderr
    assert note in cli("ledger").stderr
    assert json.loads(cli("ledger", "--json").stdout)["passed_over"] == [1]
    done = cli("build", "--auto-phase")
    assert (done.stdout, note in done.stderr) == ("text 3\n", True)
    repo.write(repo.ledger, entry("Phase 0") + entry("Phase 3"))
    stopped = cli("build", "--auto-phase", status=1).stderr
    assert "Phases 1, 2 were passed over" in stopped
    assert "every phase" not in stopped
    assert not cli("append-ledger", "--category", "completed", "--summary", "Phase 1 done, Phase 2 done").stderr
    assert "every phase" in cli("build", "--auto-phase", status=1).stderr


def test_a_number_that_the_plan_lacks_was_not_passed_over(repo, cli):
    repo.write("Docs/Phase_file.md", "# Phase 1\na\n# Phase 2\nb\n")
    repo.write(repo.ledger, entry("Phase 1"))
    assert cli("build", "--auto-phase").stderr == "Auto-selected: Phase_file.md > Phase 2\n"
