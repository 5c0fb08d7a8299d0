"""Docs and ledgers as people save them, and as they should not."""

import json
import random

import pytest
from rig.hardship import SAVED, nfd, with_room_for
from rig.planned import PHASES, entry
from support import posix_only

from ctxsieve.blueprint import document, slices
from ctxsieve.blueprint.document import MarkdownDocument
from ctxsieve.blueprint.ledger import entries, phases
from ctxsieve.core.errors import CtxError

LEDGER = "# 기록\n" + entry("장바구니를 만들었습니다, phase 0 완료") + entry("가격은 원 단위로 저장합니다", "knowledge")
APPEND = ("append-ledger", "--category", "qa", "--summary")


@pytest.mark.parametrize("way", SAVED)
def test_a_ledger_is_read_and_added_to_as_it_was_saved(repo, cli, way):
    repo.write("Docs/Phase_file.md", SAVED[way](PHASES))
    repo.write(repo.ledger, SAVED[way](LEDGER))
    repo.commit()
    phase = json.loads(cli("build", "--auto-phase", "--json").stdout)
    assert (phase["first_line"], phase["text"]) == (5, "Add totals and coupons.")
    cli(*APPEND, nfd("확인함") if way == "NFD" else "확인함")
    found = json.loads(cli("ledger", "--json").stdout)
    assert [item["line"] for item in found["entries"]] == [2, 3, 4]
    whole = SAVED[way](LEDGER + found["entries"][-1]["text"] + "\n")
    assert repo.ledger.read_bytes() == (whole + b"\n" if way == "no last line end" else whole)
    assert "2 checked" in cli("ledger").stdout


@pytest.mark.parametrize(
    ("saved", "summary", "cause"),
    [
        (LEDGER.encode("cp949"), "done 🎉", "cp949, which has no '🎉'"),
        (LEDGER.encode("utf-16") + b"odd", "x", "would not read back"),
        (b"note\n" * 2000 + entry("Phase 0").encode("utf-16-le"), "x", "NUL bytes on line 2001"),
        (b"", "x" * 20_001, "up to 20,000 characters"),
    ],
    ids=["CP949", "half a character", "mixed", "long"],
)
def test_an_entry_that_cannot_be_kept_is_refused(repo, cli, saved, summary, cause):
    repo.write(repo.ledger, saved)
    assert cause in cli(*APPEND, summary, status=1).stderr
    assert repo.ledger.read_bytes() == saved


@posix_only
def test_a_full_disk_leaves_no_half_entry(repo):
    repo.write(repo.ledger, LEDGER)
    done = with_room_for(len(LEDGER.encode()) + 20, *APPEND, "x")
    assert (done.returncode, "which is unchanged" in done.stderr) == (1, True)
    assert repo.ledger.read_bytes() == LEDGER.encode()


def test_an_entry_that_a_kill_cut_short_spoils_no_other(repo, cli):
    torn = (LEDGER + entry("끝")).encode()[:-2]
    repo.write(repo.ledger, torn)
    cli(*APPEND, "확인함")
    assert repo.ledger.read_bytes().startswith(torn + b"\n")
    assert entries.read(repo.ledger)[-1].summary == "확인함"


def test_names_in_another_case_or_unicode_form(repo, cli):
    (repo.root / "Docs").rename(repo.root / "docs")
    ledger = repo.write("docs/memory_ledger.MD", "- (Completed) PHASE 0\n")
    repo.write(nfd("docs/기획.md"), "# 개요\nText.\n")
    repo.commit()
    assert cli("build", "--auto-phase").stdout == "Add totals and coupons.\n"
    assert cli("build", "--slice", "기획.MD > 개요").stdout == "Text.\n"
    assert cli(*APPEND, "x").stdout == f"Appended [reasoning_only] to {ledger}\n"
    assert "2 in all, 1 checked" in cli("ledger").stdout


def test_the_limits_are_named(repo, cli, monkeypatch):
    assert "up to 2,000 characters" in cli("build", "--slice", "Phase_file.md" + "> a" * 999, status=1).stderr
    monkeypatch.setattr(document, "MAX_BYTES", 50)
    assert "larger than the limit of 50 B" in cli("build", "--auto-phase", status=1).stderr


def test_shapes_that_invite_backtracking():
    """In quadratic time, each of these would take many minutes."""
    assert [s.title for s in MarkdownDocument("", ["- " * 200_000 + "x", "# a"]).sections] == ["a"]
    assert entries.parse([" " * 400_000 + "x", "- 2020-01-01 00:00:00 UTC [" * 40_000]) == []
    assert entries.parse(["<!--" * 100_000, "x " + "<s>`` " * 50_000, *["<!-- x", "~~ x", "``` x"] * 20_000]) == []
    with pytest.raises(CtxError, match="fits 20000 headings"):
        slices.find(MarkdownDocument("", ["# a", "## b", "### c"] * 20_000), "a > c")


def test_every_section_is_found_by_the_path_that_is_listed_for_it():
    rng = random.Random(1)
    words = ["a", "A", "b", ">", "*", "`", " ", "@2", "#", "한", nfd("한")]
    for _ in range(300):
        lines = ["#" * rng.randint(1, 4) + " x" + "".join(rng.choices(words, k=3)) for _ in range(8)]
        doc = MarkdownDocument("", lines)
        for section in doc.sections:
            assert slices.find(doc, f"{section.path} @{section.start + 1}") is section


def test_the_highest_phase_is_the_highest_that_any_entry_completes():
    rng = random.Random(2)
    words = ["Phase", "phase", "1", "2", "10", "2.1", "done", "not", "and", ",", ":", "(", "완료", "[", "]", "٣"]
    for _ in range(500):
        summaries = [" ".join(rng.choices(words, k=6)) for _ in range(4)]
        parsed = entries.parse([entry(summary) for summary in summaries])
        assert [item.summary for item in parsed] == summaries
        numbers = [n for summary in summaries for n in phases.completed_by(summary)]
        assert phases.highest_completed(parsed) == max(numbers, default=None)
